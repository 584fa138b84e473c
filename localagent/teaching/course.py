"""Following a recipe, round by round, from demonstrations to an adapter.

A round's files in the work folder are named by a hash of all that led to them. So a killed run
resumes, and a recipe with a changed or added round keeps the rounds before it.
"""

import hashlib
import json
import math
import random
import time
from dataclasses import asdict, replace
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any, cast

from filelock import FileLock, Timeout

from localagent.agents.policies import ModelPolicy
from localagent.agents.prompt import PROMPT_FORMAT
from localagent.core.download import Progress, quietly
from localagent.core.environment import Briefing, briefing_of
from localagent.core.episode import Method
from localagent.core.errors import LocalAgentError
from localagent.core.files import sha256_of
from localagent.core.journal import append_to_journal, read_journal
from localagent.core.policy import Watcher
from localagent.core.references import load_function
from localagent.core.settings import derive_seed, layered
from localagent.llm.adapter import ADAPTER_FORMAT, Adapter
from localagent.llm.catalogue import catalogue, find_model
from localagent.llm.model import LlamaModel
from localagent.teaching.demonstrations import Demonstration, demonstrate, from_run, slipping
from localagent.teaching.recipe import Round, read_recipe
from localagent.teaching.sequences import batches, sequences

CHECKPOINT_SECONDS = 60
_WARM_UP = 20


class _OutOfTime(Exception):
    pass


def teach(
    recipe: str,
    out: Path,
    minutes: float | None = None,
    offline: bool = False,
    progress: Progress = quietly,
) -> dict[str, Any]:
    """Write the adapter to `out`, and return its card. `minutes` overrides the recipe's budget."""
    if not all(find_spec(name) for name in ("torch", "transformers", "peft")):
        raise LocalAgentError("Teaching needs torch. In the checkout, run: pip install '.[teach]'")
    if out.is_dir():
        raise LocalAgentError(f"{out} is a folder. Give --out a file name, such as my.gguf.")
    course = _Course(recipe, out, minutes, offline, progress)
    course.work.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(course.work / "lock", timeout=0):
            return course.follow()
    except Timeout:
        raise LocalAgentError(
            f"Another process is teaching {out}. Wait, or change --out."
        ) from None


class _Course:
    def __init__(
        self, name: str, out: Path, minutes: float | None, offline: bool, progress: Progress
    ) -> None:
        self.started = time.monotonic()
        self.recipe, self.rounds, self.folder = read_recipe(name)
        recipe, self.out, self.progress = self.recipe, out, progress
        self.work = out.with_name(out.name + ".work")
        minutes = recipe.minutes if minutes is None else minutes
        self.deadline = math.inf if minutes is None else self.started + 60 * minutes
        self.method = cast(Method, layered(recipe.settings).strategy)
        if recipe.environment and recipe.teacher:
            names = {one.environment or recipe.environment for one in self.rounds}
            self.makers = {n: load_function(n, self.folder) for n in {recipe.environment, *names}}
            self.teacher = load_function(recipe.teacher, self.folder)
        self.recorded = {
            run: from_run(self.folder / run, self.method) for one in self.rounds for run in one.runs
        }
        self.briefing = self._briefing()
        self.carried = dict(recipe.settings)
        self.settings = layered(self.briefing.settings, self.carried)
        beside = self.folder / recipe.base
        local = recipe.base not in catalogue() and beside.exists()
        self.base = LlamaModel(find_model(beside if local else recipe.base, offline, progress))

        from localagent.teaching.student import Student

        self.student = Student(self.base.path, recipe.rank, recipe.seed)
        self.position: dict[str, Any] = {
            "step": 0,
            "sequences": 0,
            "tokens": 0,
            "seconds": 0.0,
            "loss": None,
        }

    def follow(self) -> dict[str, Any]:
        try:
            for number, one in enumerate(self.rounds):
                self.carried |= one.settings or {}
                self.settings = layered(self.briefing.settings, self.carried)
                checkpoint = self._file(number, "pt")
                self.position["step"] = 0
                if checkpoint.exists():
                    self.position = self.student.restore(checkpoint)
                self._train(number, one, self._gather(number, one))
            complete = True
        except _OutOfTime:
            complete = False
        if not self.position["sequences"]:
            raise LocalAgentError("Time ran out before any training. Run it again to go on.")
        card = self._card() | {"training": self._figures() | {"complete": complete}}
        self.student.export(self.out, card)
        return card

    def _gather(self, number: int, one: Round) -> list[Demonstration]:
        journal = self._file(number, "jsonl")
        done = len(read_journal(journal))
        model = self._student_as_it_runs() if one.student_mistakes and done < one.tasks else None
        for task in range(done, one.tasks):
            if time.monotonic() > self.deadline:
                raise _OutOfTime
            shown = self._show(derive_seed(self.recipe.seed, number, task), one, model)
            append_to_journal(journal, [demonstration.to_json() for demonstration in shown])
            self.progress(f"Round {number + 1}: demonstrating", task + 1, one.tasks)
        shown = [
            Demonstration.from_json(record) for line in read_journal(journal) for record in line
        ]
        return shown + [d for run in one.runs for d in self.recorded[run][1]]

    def _show(self, seed: int, one: Round, model: LlamaModel | None) -> list[Demonstration]:
        task = self.makers[one.environment or self.recipe.environment or ""](seed)
        # A student's urge to repeat itself is a mistake to correct, so the guard must not hide it.
        lesson = (task, self.teacher, replace(self.settings, repeats=True), self.method)
        if model is None:
            return [
                demonstrate(
                    *lesson, slipping(self.teacher, one.slips, seed), self.settings.max_steps
                )
            ]
        student = ModelPolicy(model, briefing_of(task), self.settings, seed, Watcher())
        corrected = demonstrate(*lesson, student, one.student_mistakes)
        # The teacher's own game shows what was right at the point of the first mistake.
        return [corrected] if all(corrected.taught) else [corrected, demonstrate(*lesson)]

    def _train(self, number: int, one: Round, demonstrations: list[Demonstration]) -> None:
        data = [
            s for d in demonstrations for s in sequences(d, self.briefing, self.settings, self.base)
        ]
        if not data:
            raise LocalAgentError(
                f"Round {number + 1} has no step to learn. The teacher must give actions that "
                "match the environment's verbs."
            )
        rng = random.Random(derive_seed(self.recipe.seed, number, "order"))
        order = [batch for _ in range(one.epochs) for batch in batches(data, rng)]
        position, saved = self.position, time.monotonic()
        for step in range(position["step"], len(order)):
            warm = min(1.0, (step + 1) / min(_WARM_UP, len(order) / 4))
            rate = one.learning_rate * warm * min(1.0, 1.5 * (1 - step / len(order)))
            loss = self.student.learn(order[step], rate)
            mean = loss if position["loss"] is None else 0.95 * position["loss"] + 0.05 * loss
            position |= {"step": step + 1, "loss": mean}
            position["sequences"] += len(order[step])
            position["tokens"] += sum(len(sequence.tokens) for sequence in order[step])
            self.progress(f"Round {number + 1}: training | loss {mean:.4f}", step + 1, len(order))
            now, last = time.monotonic(), step + 1 == len(order)
            if last or now > min(saved + CHECKPOINT_SECONDS, self.deadline):
                position["seconds"] += now - self.started
                self.started = saved = now
                self.student.save(self._file(number, "pt"), position)
                if now > self.deadline and not last:
                    raise _OutOfTime

    def _student_as_it_runs(self) -> LlamaModel:
        path = self.work / "student.gguf"
        self.student.export(path, self._card())
        return LlamaModel(self.base.path, Adapter(path))

    def _briefing(self) -> Briefing:
        from localagent.envs.briefings import BRIEFINGS

        names = {name for name, _ in self.recorded.values()}
        own = (
            briefing_of(self.makers[self.recipe.environment](0))
            if self.recipe.environment and self.recipe.teacher
            else None
        )
        names |= {own.name} if own else set()
        if len(names) > 1:
            raise LocalAgentError(
                f"The recipe mixes {' and '.join(sorted(names))} tasks. Keep one kind."
            )
        return own or BRIEFINGS[names.pop()]()

    def _file(self, number: int, suffix: str) -> Path:
        """Round `number`'s file. The user's own code and runs are part of its hash."""
        rounds = self.rounds[: number + 1]
        named = [self.recipe.environment, self.recipe.teacher, *(r.environment for r in rounds)]
        code = [name.rpartition(":")[0] for name in named if name]
        inputs = [self.folder / name for name in code if name.endswith(".py")]
        inputs += [self.folder / run / "episodes.jsonl" for one in rounds for run in one.runs]
        tables = [{k: v for k, v in asdict(one).items() if v is not None} for one in rounds]
        history = asdict(self.recipe) | {"rounds": tables, "minutes": None}
        identity = [history, self.base.header.fingerprint, [sha256_of(path) for path in inputs]]
        digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:12]
        return self.work / f"round-{number + 1}-{digest}.{suffix}"

    def _card(self) -> dict[str, Any]:
        prompt = ("compaction", "labels", "strategy")
        return {
            "format": ADAPTER_FORMAT,
            "base": {"name": self.recipe.base, "fingerprint": self.base.header.fingerprint},
            "prompt_format": PROMPT_FORMAT,
            "environment": self.briefing.name,
            "settings": {name: getattr(self.settings, name) for name in prompt} | self.carried,
            "recipe": asdict(self.recipe),
        }

    def _figures(self) -> dict[str, Any]:
        figures = {key: self.position[key] for key in ("sequences", "tokens", "seconds", "loss")}
        libraries = {
            name: version(name) for name in ("localagent", "torch", "transformers", "peft")
        }
        return figures | {"device": self.student.device.type, "libraries": libraries}
