"""Following a recipe, round by round, from demonstrations to an adapter.

A round's files in the work folder are named by a hash of all that led to them. So a killed run
resumes, and a recipe with a changed or added round keeps the rounds before it.
"""

import hashlib
import json
import random
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import cached_property, partial
from pathlib import Path

from localagent.agents.policies import ModelPolicy
from localagent.agents.prompt import PROMPT_FORMAT, Prompting
from localagent.core.environment import Briefing, Environment, Shortening, briefing_of
from localagent.core.errors import LocalAgentError
from localagent.core.policy import Policy, Watcher
from localagent.core.settings import Chosen, derive_seed, layered
from localagent.envs import WORLDS, world_named
from localagent.llm.adapter import Adapter, Base, Card, Figures, find_adapter, shipped
from localagent.llm.catalogue import catalogue, find_model
from localagent.llm.header import weights_sha256
from localagent.llm.model import LlamaModel
from localagent.questions.environment import CLAIM
from localagent.system.files import sha256_of, stamp
from localagent.system.journal import append_to_journal, read_journal
from localagent.system.progress import Progress, quietly
from localagent.system.user_code import code_hash, load_function
from localagent.teaching.answering import answering
from localagent.teaching.demonstrations import Demonstration, demonstrate, from_run, slipping
from localagent.teaching.questions import (
    data_files,
    drawn_tasks,
    holds_claims,
    limited_files,
    pooled_corpus,
)
from localagent.teaching.recipe import Round, read_recipe, recipe_table, shipped_recipes
from localagent.teaching.sequences import batches, packed, sequences
from localagent.teaching.threads import one_a_thread
from localagent.teaching.training import OutOfTime, Training, workplace

Lessons = tuple[int, Iterator[list[Demonstration]]]
"""How many a round has, and those of them that are still to be gathered."""


def teach(
    recipe: str,
    out: Path,
    minutes: float | None = None,
    data: Path | None = None,
    progress: Progress = quietly,
) -> Card:
    """Write the adapter to `out`, and return its card.

    `minutes` overrides the recipe's budget, and `data` the folder of its data files.
    """
    table, path = recipe_table(recipe)
    settings = table.get("settings")
    strategy = layered(settings).strategy if isinstance(settings, dict) else None
    if strategy == "aiso":
        from localagent.teaching.aiso.course import teach_aiso

        return teach_aiso(table, path, data or path.parent, out, minutes, progress)
    course = _Course(recipe, minutes, data, progress)
    if course.start and course.start.path.resolve() == out.resolve():
        raise LocalAgentError(f"The recipe starts from {out}, which would be lost. Change --out.")
    with workplace(out) as work:
        return course.follow(work, out)


class _Course:
    def __init__(
        self, name: str, minutes: float | None, data: Path | None, progress: Progress
    ) -> None:
        self.recipe, self.rounds, self.folder = read_recipe(name)
        recipe, self.data, self.progress = self.recipe, data or self.folder, progress
        self._minutes = minutes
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
                name: partial(load_function(name, self.folder), **given)
                for name in {recipe.environment, *names}
            }
            own = briefing_of(first := self.makers[recipe.environment](0))
            plays = any(one.tasks and not one.questions for one in self.rounds)
            if plays and not (recipe.teacher or hasattr(first, "teacher")):
                raise LocalAgentError(f"{name} has `tasks` to play, so name a `teacher`.")
        self.teacher = load_function(recipe.teacher, self.folder) if recipe.teacher else None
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
                card = teach(stage, made, self._minutes, self.data, self.progress)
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
        journal = self._file(number, "jsonl")
        done = len(read_journal(journal))
        total, lessons = (self._asked if one.questions else self._played)(number, one, done)
        for count, lesson in enumerate(lessons, done + 1):
            append_to_journal(journal, [demonstration.to_json() for demonstration in lesson])
            self.progress(f"Round {number + 1}: demonstrating", count, total)
            self.training.check_time()
        shown = [
            Demonstration.from_json(record) for line in read_journal(journal) for record in line
        ]
        if one.questions and one.environment:  # Its tasks cost little, so they are not kept.
            rehearsal = replace(one, student_mistakes=0)
            shown += [d for lesson in self._played(number, rehearsal, 0)[1] for d in lesson]
        return shown + [d for run in one.runs for d in self.recorded[run].demonstrations]

    def _asked(self, number: int, one: Round, done: int) -> Lessons:
        files = limited_files(one.questions or [], one.limits or {}, self.data)
        pages = data_files(one.pages or [], self.data)
        corpus = pooled_corpus([*files], pages, self.work, self.progress)
        seed = derive_seed(self.recipe.seed, number)
        tasks = drawn_tasks(files, corpus, seed, one.misled or 0)
        tasks = tasks if one.environment else tasks[: one.tasks or None]
        adapter = self._exported() if one.student_mistakes and done < len(tasks) else None
        model = one_a_thread(lambda: LlamaModel(self.base.path, adapter, threads=1))

        def student(task: Environment) -> Policy | None:
            if adapter is None:
                return None
            return ModelPolicy(model(), briefing_of(task), self.settings, seed, Watcher())

        return len(tasks), answering(
            tasks[done:], corpus, self.settings, student, one.student_mistakes
        )

    def _played(self, number: int, one: Round, done: int) -> Lessons:
        errs = one.student_mistakes and done < one.tasks
        model = LlamaModel(self.base.path, self._exported()) if errs else None
        seeds = (derive_seed(self.recipe.seed, number, task) for task in range(done, one.tasks))
        return one.tasks, (self._show(seed, one, model) for seed in seeds)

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

    def _show(self, seed: int, one: Round, model: LlamaModel | None) -> list[Demonstration]:
        task = self.makers[one.environment or self.recipe.environment or ""](seed)
        teacher: Policy = self.teacher or task.teacher
        # A student's urge to repeat itself is a mistake to correct, so the guard must not hide it.
        lesson = (task, teacher, replace(self.settings, repeats=True), self.method)
        if model is None:
            slips = slipping(teacher, one.slips, seed)
            return [demonstrate(*lesson, slips, self.settings.max_steps)]
        student = ModelPolicy(model, briefing_of(task), self.settings, seed, Watcher())
        corrected = demonstrate(*lesson, student, one.student_mistakes)
        # The teacher's own game shows what was right at the point of the first mistake.
        return [corrected] if all(corrected.taught) else [corrected, demonstrate(*lesson)]

    def _train(self, number: int, one: Round, demonstrations: list[Demonstration]) -> None:
        data = []
        for shown in demonstrations:
            briefing = self.briefing
            if briefing.name == "questions" and shown.attempt.task.startswith(CLAIM):
                briefing = world_named("claims").briefing(self.carried)
            data += sequences(shown, briefing, self.settings, self.base)
        if not data:
            raise LocalAgentError(
                f"Round {number + 1} has no step to learn. The teacher must give actions that "
                "match the environment's verbs."
            )
        rng = random.Random(derive_seed(self.recipe.seed, number, "order"))
        data = packed(data, one.pack, rng) if one.pack else data
        order = [batch for _ in range(one.epochs) for batch in batches(data, rng)]
        save = partial(self.student.learner.save, self._file(number, "pt"))
        label = f"Round {number + 1}: training"
        self.training.run(label, order, one.learning_rate, self.student.learn, save)

    def _exported(self) -> Adapter:
        path = self.work / "student.gguf"
        self.student.export(path, self._card().model_dump())
        return Adapter(path)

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
        named = self.settings.by_name(Prompting, Shortening)
        asked = [self.data / name for one in self.rounds for name in one.questions or []]
        known = self.start.card.also if self.start and self.start.card else []
        return Card(
            base=Base(name=self.recipe.base, fingerprint=self.base.header.fingerprint),
            prompt_format=PROMPT_FORMAT,
            environment=self.briefing.name,
            also=["claims"] if any(map(holds_claims, asked)) else known,
            notes_version=named["notes_version"],
            settings={name: named[name] for name in ("compaction", "labels", "strategy")}
            | self.carried,
            recipe=asdict(self.recipe),
            training=training,
        )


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
