"""Following a recipe, round by round, from demonstrations to an adapter.

A round's files in the work folder are named by a hash of all that led to them. So a killed run
resumes, and a recipe with a changed or added round keeps the rounds before it.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

from localagent.agents.policies import ModelPolicy
from localagent.agents.prompt import PROMPT_FORMAT
from localagent.core.benchmark import Task
from localagent.core.environment import Briefing, Environment, briefing_of
from localagent.core.errors import LocalAgentError
from localagent.core.policy import Policy, Watcher
from localagent.core.settings import Chosen, derive_seed, layered
from localagent.envs import WORLDS, world_named
from localagent.llm.adapter import Adapter, Card, Figures, find_adapter, shipped
from localagent.llm.catalogue import catalogue, find_model
from localagent.llm.header import weights_sha256
from localagent.llm.model import LlamaModel
from localagent.questions.environment import CLAIM
from localagent.retrieval.corpus import Corpus
from localagent.system.crew import Crew
from localagent.system.files import sha256_of, stamp
from localagent.system.progress import Progress, quietly
from localagent.system.user_code import code_hash, portable
from localagent.teaching.answering import answering
from localagent.teaching.cards import card_for
from localagent.teaching.demonstrations import Demonstration, from_run
from localagent.teaching.own_play import NO_POINT
from localagent.teaching.playing import Game, Playing, gathered, kept_in, with_earlier
from localagent.teaching.questions import (
    data_files,
    drawn_tasks,
    holds_claims,
    limited_files,
    pooled_corpus,
)
from localagent.teaching.recipe import Round, read_recipe, recipe_table, shipped_recipes
from localagent.teaching.sequences import ordered, sequences
from localagent.teaching.threads import one_a_thread
from localagent.teaching.training import OutOfTime, Training, workplace

_ALONE = Crew()


def teach(
    recipe: str,
    out: Path,
    minutes: float | None = None,
    data: Path | None = None,
    progress: Progress = quietly,
    crew: Crew = _ALONE,
) -> Card:
    """Write the adapter to `out`, and return its card.

    `minutes` overrides the recipe's budget, and `data` the folder of its data files. The
    `crew` plays the rounds' tasks.
    """
    table, path = recipe_table(recipe)
    settings = table.get("settings")
    strategy = layered(settings).strategy if isinstance(settings, dict) else None
    if strategy == "aiso":
        from localagent.teaching.aiso.course import teach_aiso

        return teach_aiso(table, path, data or path.parent, out, minutes, progress)
    course = _Course(recipe, minutes, data, progress, crew)
    if course.start and course.start.path.resolve() == out.resolve():
        raise LocalAgentError(f"The recipe starts from {out}, which would be lost. Change --out.")
    with workplace(out) as work:
        return course.follow(work, out)


class _Course:
    def __init__(
        self, name: str, minutes: float | None, data: Path | None, progress: Progress, crew: Crew
    ) -> None:
        self.recipe, self.rounds, self.folder = read_recipe(name)
        recipe, self.data, self.progress = self.recipe, data or self.folder, progress
        self._minutes, self.crew = minutes, crew
        self.training = Training(recipe.minutes if minutes is None else minutes, progress)
        self.start = None
        if (start := recipe.start) and not self._first_stage:
            self.start = find_adapter(start if start in shipped() else self.folder / start)
        self.method = layered(recipe.settings).strategy
        self.recorded = {
            run: from_run(self.folder / run, self.method) for one in self.rounds for run in one.runs
        }
        kinds = {recording.environment for recording in self.recorded.values()}
        searches = {recording.search for recording in self.recorded.values()}
        if [file for one in self.rounds for file in self._question_files(one)]:
            kinds.add("questions")
            searches.add("reader")
        own = None
        if recipe.environment:
            names = {one.environment or recipe.environment for one in self.rounds}
            given = {"data": self._data_folder(recipe.data)} if recipe.data else {}
            self.makers = {
                name: partial(portable(name, self.folder), **given)
                for name in {recipe.environment, *names}
            }
            own = briefing_of(first := self.makers[recipe.environment](0))
            plays = any(one.tasks and not (one.questions or one.tries) for one in self.rounds)
            if plays and not (recipe.teacher or hasattr(first, "teacher")):
                raise LocalAgentError(
                    f"{name} has `tasks` to play, so name a `teacher`, or give the rounds `tries`."
                )
        self.teacher = portable(recipe.teacher, self.folder) if recipe.teacher else None
        named = [recipe.environment, recipe.teacher, *(one.environment for one in self.rounds)]
        self.code = {name: code_hash(name, self.folder) for name in named if name}
        self.carried = dict(recipe.settings)
        if {*kinds, own and own.name} & {"questions", "claims"}:
            self.carried["search"] = _only_search(searches, recipe.settings.get("search"))
        self.briefing = _only_briefing(kinds, own, self.carried)
        self.settings = layered(self.briefing.defaults, self.carried)

    @property
    def _first_stage(self) -> str | None:
        """A shipped recipe to follow first, if the start is one whose adapter does not ship."""
        start = self.recipe.start
        return start if start in shipped_recipes() and start not in shipped() else None

    def follow(self, work: Path, out: Path) -> Card:
        from localagent.teaching.student import Student

        recipe, self.work, training = self.recipe, work, self.training
        if stage := self._first_stage:
            made = work / f"{stage}.gguf"
            card = find_adapter(made).card if made.exists() else None
            if not (card and card.training and card.training.complete):
                card = teach(stage, made, self._minutes, self.data, self.progress, self.crew)
            if not (card.training and card.training.complete):
                raise LocalAgentError(f"Time ran out in the stage {stage}. Run it again to go on.")
            self.start = find_adapter(made)
        beside = self.folder / recipe.base
        base = beside if recipe.base not in catalogue() and beside.exists() else recipe.base
        self.base = LlamaModel(find_model(base, progress=self.progress))
        self.student = Student(
            self.base.path, recipe.rank, recipe.seed, recipe.bfloat16, recipe.layers
        )
        if self.start:
            self.start.require(self.base.path, self.base.header)
            self.student.start_from(self.start.path)
        try:
            for number, one in enumerate(self.rounds):
                self.carried |= one.settings or {}
                self.settings = layered(self.briefing.defaults, self.carried)
                training.position |= {"step": 0, "finished": False}
                if (checkpoint := self._file(number, "pt")).exists():
                    training.position = self.student.learner.restore(checkpoint)
                if not training.position.get("finished"):
                    self._train(number, one, self._gather(number, one))
            complete = True
        except OutOfTime:
            complete = False
        card = self._card(training.figures(complete))
        self.student.export(out, card.model_dump())
        return card

    def _gather(self, number: int, one: Round) -> list[Demonstration]:
        journal, label = self._file(number, "jsonl"), f"Round {number + 1}: playing"
        asked = self._questions(number, one) if one.questions else None
        total = one.tasks if asked is None else len(asked[0])
        lessons = partial(self._played, number, one)
        if asked:
            lessons = partial(self._answered, number, one, *asked)
        shown = [*chain(*gathered(journal, label, total, lessons, self.training))]
        self._file(number, "gguf").unlink(missing_ok=True)
        if one.questions and one.environment:  # Its tasks cost little, so they are not kept.
            shown += chain(*self._played(number, replace(one, student_mistakes=0), 0))
        shown += [d for run in one.runs for d in self.recorded[run].demonstrations]
        journals = [self._file(n, "jsonl") for n in range(number) if one.earlier_share]
        earlier = [d for journal in journals for d in chain(*kept_in(journal))]
        seed = derive_seed(self.recipe.seed, number, "earlier")
        return with_earlier(shown, earlier, one.earlier_share, seed)

    def _questions(self, number: int, one: Round) -> tuple[list[Task], Corpus]:
        files = limited_files(one.questions or [], one.limits or {}, self.data)
        pages = data_files(one.pages or [], self.data)
        corpus = pooled_corpus([*files], pages, self.work, self.progress)
        tasks = drawn_tasks(files, corpus, derive_seed(self.recipe.seed, number), one.misled or 0)
        return tasks if one.environment else tasks[: one.tasks or None], corpus

    def _answered(
        self, number: int, one: Round, tasks: list[Task], corpus: Corpus, done: int
    ) -> Iterator[list[Demonstration]]:
        seed, errs = derive_seed(self.recipe.seed, number), one.needs_student and tasks[done:]
        adapter = Adapter(self._exported(number)) if errs else None
        model = one_a_thread(lambda: LlamaModel(self.base.path, adapter, threads=1))

        def student(task: Environment) -> Policy | None:
            if adapter is None:
                return None
            return ModelPolicy(model(), briefing_of(task), self.settings, seed, Watcher())

        return answering(tasks[done:], corpus, self.settings, student, one.student_mistakes)

    def _played(self, number: int, one: Round, done: int) -> Iterator[list[Demonstration]]:
        seeds = [derive_seed(self.recipe.seed, number, task) for task in range(done, one.tasks)]
        name = one.environment or self.recipe.environment or ""
        games = [Game(partial(self.makers[name], seed), seed) for seed in seeds]
        student = self._exported(number) if one.needs_student and games else None
        playing = Playing(one, self.settings, self.base.path, student, self.teacher)
        return playing.lessons(games, self.crew)

    def _data_folder(self, name: str) -> Path:
        if self.data.name == name:
            return self.data
        if not (self.data / name).is_dir():
            raise LocalAgentError(
                f"The recipe learns from the folder {name}, which is not in {self.data}. "
                "Give the folder that holds it with --data."
            )
        return self.data / name

    def _question_files(self, one: Round) -> list[Path]:
        return data_files([*(one.questions or []), *(one.pages or [])], self.data)

    def _train(self, number: int, one: Round, demonstrations: list[Demonstration]) -> None:
        data = []
        for shown in demonstrations:
            briefing = self.briefing
            if briefing.name == "questions" and shown.attempt.task.startswith(CLAIM):
                briefing = world_named("claims").briefing(self.carried)
            data += sequences(shown, briefing, self.settings, self.base)
        if not data and one.student_mistakes:
            return  # It made no mistake.
        if not data:
            remedy = "The teacher must give actions that match the environment's verbs."
            raise LocalAgentError(
                f"Round {number + 1} has no step to learn. {NO_POINT if one.tries else remedy}"
            )
        order = ordered(data, one, derive_seed(self.recipe.seed, number, "order"))
        save = partial(self.student.learner.save, self._file(number, "pt"))
        label = f"Round {number + 1}: training"
        self.training.run(label, order, one.learning_rate, self.student.learn, save)

    def _exported(self, number: int) -> Path:
        path = self._file(number, "gguf").absolute()
        self.student.export(path, self._card().model_dump())
        return path

    def _file(self, number: int, suffix: str) -> Path:
        """Round `number`'s file. The user's own code and runs are part of its hash."""
        rounds = self.rounds[: number + 1]
        named = [self.recipe.environment, self.recipe.teacher, *(r.environment for r in rounds)]
        inputs = [self.folder / run / "episodes.jsonl" for one in rounds for run in one.runs]
        inputs += [file for one in rounds for file in self._question_files(one)]
        inputs += [self.start.path] if self.start else []
        tables = [{k: v for k, v in asdict(one).items() if v is not None} for one in rounds]
        history = asdict(self.recipe) | {"rounds": tables, "minutes": None}
        code = [self.code[name] for name in named if name]
        identity = [history, code, self._shared_inputs, [sha256_of(path) for path in inputs]]
        digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:12]
        return self.work / f"round-{number + 1}-{digest}.{suffix}"

    @cached_property
    def _shared_inputs(self) -> list[object]:
        """What every round rests on. A data folder may be too large to read, so it is stamped."""
        name, briefing = self.recipe.data, self.briefing
        data = sorted(self._data_folder(name).rglob("*")) if name else []
        ours = self.work.resolve(), self.work.with_suffix("").resolve()
        files = [f for f in data if f.is_file() and not any(map(f.resolve().is_relative_to, ours))]
        prompts = PROMPT_FORMAT, briefing.instructions, briefing.direct_instructions
        return [weights_sha256(self.base.path), prompts, [stamp(file)[1:] for file in files]]

    def _card(self, training: Figures | None = None) -> Card:
        asked = [self.data / name for one in self.rounds for name in one.questions or []]
        known = self.start.card.also if self.start and self.start.card else []
        card = card_for(self.recipe, self.base, self.briefing.name, self.settings, self.carried)
        also = ["claims"] if any(map(holds_claims, asked)) else known
        return card.model_copy(update={"also": also, "training": training})


def _only_search(shown: set[str], named: str | None) -> str:
    """An adapter must run with the kind of search that it was shown."""
    kinds = shown | ({named} if named else set())
    if len(kinds) > 1:
        raise LocalAgentError(
            f"The recipe mixes the searches {' and '.join(sorted(kinds))}. Keep to one. "
            "Files of `questions` teach a planner, whose search is reader."
        )
    return kinds.pop() if kinds else "plain"


def _only_briefing(kinds: set[str], own: Briefing | None, chosen: Chosen) -> Briefing:
    kinds = kinds | ({own.name} if own else set())
    if len(kinds) > 1:
        raise LocalAgentError(
            f"The recipe mixes {' and '.join(sorted(kinds))} tasks. Keep one kind."
        )
    if not (own or kinds <= WORLDS.keys()):
        raise LocalAgentError("These runs are of your own environment. Name it as `environment`.")
    return own or world_named(kinds.pop()).briefing(chosen)
