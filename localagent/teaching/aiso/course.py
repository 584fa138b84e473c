"""Following an AISO recipe: the filter, the arguments, the policy, the sentences, the reader.

Each part learns in the states that the parts before it produce.
"""

import hashlib
import json
import random
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from localagent.agents.aiso.heads import FEATURES_FORMAT, Head
from localagent.agents.aiso.reader import REPLIES, UNANSWERABLE, prompt, spellable, to_read
from localagent.agents.aiso.seeker import Seeker
from localagent.agents.choices import checked
from localagent.agents.prompt import PROMPT_FORMAT
from localagent.core.answers import normalise
from localagent.core.episode import Support
from localagent.core.errors import LocalAgentError
from localagent.core.settings import derive_seed
from localagent.core.validate import from_table
from localagent.envs.wikipedia.environment import VERDICTS
from localagent.llm.adapter import Base, Card
from localagent.llm.catalogue import find_model
from localagent.retrieval.formats.rows import fever_text
from localagent.system.files import parse_json, sha256_of, write_json
from localagent.system.progress import Progress
from localagent.system.rows import read_records
from localagent.teaching.questions import data_files, pooled_questions
from localagent.teaching.recipe import RECIPE_FORMAT
from localagent.teaching.training import OutOfTime, Training, workplace

_BATCH = 8
Reading = tuple[str, str]
"""A prompt for the reader, and the right reply."""


@dataclass(frozen=True)
class AisoRecipe:
    """docs/aiso.md explains each key."""

    base: str
    questions: list[str]
    settings: dict[str, Any]
    format: int = RECIPE_FORMAT
    claims: list[str] = field(default_factory=list)
    dense: bool = False
    seed: int = 0
    caution: float = 0.0
    rank: int = 8
    reader_questions: int = 1000
    reader_claims: int = 200
    misled: float = 0.1
    learning_rate: float = 1e-3
    minutes: float | None = None


def teach_aiso(
    table: dict[str, Any],
    path: Path,
    data: Path,
    out: Path,
    minutes: float | None,
    progress: Progress,
) -> Card:
    recipe = from_table(AisoRecipe, table, path)
    checked(recipe.settings)
    if not (recipe.questions and recipe.reader_questions > 0 and 1 <= recipe.rank <= 256):
        raise LocalAgentError(f"{path} needs questions, reader_questions, and a rank up to 256.")
    questions, claims = data_files(recipe.questions, data), data_files(recipe.claims, data)
    training = Training(recipe.minutes if minutes is None else minutes, progress)
    with workplace(out) as work:
        from localagent.llm.encoders import T5
        from localagent.teaching.aiso.reading import Example, ReadingStudent

        base = T5(find_model(recipe.base, progress=progress), None)
        seeking = [recipe.dense, recipe.seed, recipe.misled, *map(sha256_of, questions)]
        learnt = work / f"heads-{_digest(seeking)}.json"
        if not learnt.exists():
            write_json(learnt, teach_heads(recipe, questions, work, progress))
        heads, readings = parse_json(learnt.read_text(), learnt)

        rng = random.Random(derive_seed(recipe.seed, "reader"))
        readings = rng.sample(readings, min(recipe.reader_questions, len(readings)))
        readings += _claim_readings(claims, recipe.reader_claims, rng)
        examples = [Example(base.tokenise(text), base.tokenise(reply)) for text, reply in readings]
        rng.shuffle(examples)
        batches = [examples[start : start + _BATCH] for start in range(0, len(examples), _BATCH)]
        student = ReadingStudent(base.path, recipe.rank, recipe.seed)
        identity = [readings, recipe.rank, recipe.learning_rate, base.header.fingerprint]
        checkpoint = work / f"reader-{_digest(identity)}.pt"
        if checkpoint.exists():
            training.position = student.learner.restore(checkpoint)
        complete = True
        try:
            training.run(
                "The reader",
                batches,
                recipe.learning_rate,
                student.learn,
                lambda position: student.learner.save(checkpoint, position),
            )
        except OutOfTime:
            complete = False
        card = Card(
            base=Base(name=recipe.base, fingerprint=base.header.fingerprint),
            prompt_format=PROMPT_FORMAT,
            environment="questions",
            settings=recipe.settings,
            recipe=asdict(recipe),
            training=training.figures(complete),
        ).model_copy(update={"features_format": FEATURES_FORMAT})
        student.export(out, card.model_dump() | {"heads": heads})
        return card


def teach_heads(
    recipe: AisoRecipe, files: Sequence[Path], work: Path, progress: Progress
) -> tuple[dict[str, Any], list[Reading]]:
    """The heads' layers, and what the reader would be given for each question."""
    from localagent.teaching.aiso import fitting
    from localagent.teaching.aiso.oracle import Lesson

    tasks, corpus = pooled_questions(files, work, progress, recipe.dense)
    layers: dict[str, Any] = {}
    heads: dict[str, Head] = {}

    def each(label: str, items: Sequence[Any]) -> Iterable[Any]:
        for number, item in enumerate(items, 1):
            yield item
            progress(label, number, len(items))

    def learn(name: str, groups: Sequence[fitting.Group], loss: fitting.Loss, epochs: int) -> None:
        if not any(len(labels) for _, labels in groups):
            raise LocalAgentError(f"The questions give the {name} nothing to learn from. Add more.")
        layers[name] = fitting.fit(groups, loss, epochs, derive_seed(recipe.seed, name))
        heads[name] = Head(layers[name])

    lessons = [Lesson(t, corpus, derive_seed(recipe.seed, t.id)) for t in each("Searching", tasks)]
    mixes = [group for lesson in each("The filter", lessons) for group in lesson.for_the_filter()]
    learn("filter", mixes, fitting.partner_less_rival, 3)
    pairs = [
        pair for one in each("The arguments", lessons) for pair in one.for_the_arguments(heads)
    ]
    learn("link", [link for link, _ in pairs], fitting.each_row, 6)
    learn("query", [query for _, query in pairs], fitting.each_row, 6)
    walks = [(lesson, *lesson.for_the_policy(heads)) for lesson in each("The policy", lessons)]
    learn("policy", [state for _, states, _ in walks for state in states], fitting.any_right_one, 4)
    learn("sentence", [one.for_the_sentences(end) for one, _, end in walks], fitting.each_row, 10)

    rng, readings = random.Random(derive_seed(recipe.seed, "misled")), []
    for lesson, _, end in walks:
        seeker = lesson.misled(heads) if rng.random() < recipe.misled else end
        readings.append(_reading(seeker, lesson.task.gold or "", lesson.gold))
    return layers, readings


def _reading(seeker: Seeker, answer: str, gold: list[str]) -> Reading:
    sentences = to_read(seeker, seeker.sentences())
    shown = normalise(" ".join(f"{sentence.title} {sentence.text}" for sentence in sentences))
    quoted = answer in REPLIES or normalise(answer) in shown
    answerable = quoted and any(sentence.title in gold for sentence in sentences)
    text = prompt(seeker.features.question, sentences, claim=False)
    return text, spellable(answer) if answerable else UNANSWERABLE


def _claim_readings(files: Sequence[Path], count: int, rng: random.Random) -> list[Reading]:
    """Equally many of each verdict. With another claim's evidence, a claim cannot be judged."""
    rows: dict[str, list[tuple[str, list[Support]]]] = {verdict: [] for verdict in VERDICTS[:2]}
    for where, row in (
        entry for file in files for entry in read_records(file, "claims", ["claim"])
    ):
        try:
            sentences = [Support("Text", 0, fever_text(text)) for text in row["evidence"][:3]]
            rows[row["label"]].append((str(row["claim"]), sentences))
        except (KeyError, TypeError):
            raise LocalAgentError(
                f"{where} needs a `claim`, a `label` of SUPPORTS or REFUTES, and `evidence` as a "
                "list of sentences."
            ) from None
    readings = []
    for reply, claims in zip(REPLIES, [*rows.values(), sum(rows.values(), [])], strict=True):  # noqa: RUF017
        for claim, sentences in rng.sample(claims, min(max(0, count) // 3, len(claims))):
            sentences = rng.choice(claims)[1] if reply == UNANSWERABLE else sentences
            readings.append((prompt(claim, sentences, claim=True), reply))
    return readings


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]
