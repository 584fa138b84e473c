"""`teach` on a person's own games: rounds of own play, each scored on the games held back.

The work folder has one checkpoint, each round's lessons, and each round's scoring as a run.
"""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from localagent.agents.choices import chosen_settings
from localagent.agents.prompt import PROMPT_FORMAT
from localagent.core.errors import LocalAgentError
from localagent.core.settings import derive_seed, layered
from localagent.experiments.executors import executor, in_this_process
from localagent.experiments.manifest import Taught
from localagent.experiments.runfolder import SUMMARY, Run, read_run
from localagent.experiments.runner import run_tasks
from localagent.llm.adapter import find_adapter
from localagent.llm.catalogue import TINY_MODEL, find_model
from localagent.llm.header import weights_sha256
from localagent.llm.model import LlamaModel
from localagent.llm.spec import ModelSpec
from localagent.system.crew import Crew
from localagent.system.files import atomic, sha256_of
from localagent.teaching.cards import card_for
from localagent.teaching.demonstrations import Demonstration
from localagent.teaching.own_games import own_games
from localagent.teaching.own_play import NO_POINT
from localagent.teaching.playing import Game, Playing, gathered, kept_in, with_earlier
from localagent.teaching.recipe import Recipe, Round
from localagent.teaching.sequences import ordered, sequences
from localagent.teaching.training import OutOfTime, Training, workplace

ROUND = Round(tasks=16, tries=2, epochs=2, learning_rate=1.5e-3)
PERFECT_ROUNDS = 3
"""It stops once every held-back game has been won in this many rounds running."""
_UNTAUGHT = {"strategy": "act", "instructions": "{verbs}", "shots": 0, "labels": "terse"}
"""There is no one to show it true thoughts, so a new student writes none."""


@dataclass(frozen=True)
class Mark:
    """How a round did on the games held back. Round 0 is the student before any teaching."""

    round: int
    minutes: float
    score: float
    won: int
    games: int
    actions: float


def best_of(marks: list[Mark]) -> Mark:
    return max(marks, key=lambda mark: (mark.score, -mark.actions, mark.round))


class Practice:
    """`model` is the base, and `adapter` one to go on from. `marked` hears of each round."""

    def __init__(
        self,
        source: str,
        training: Training,
        crew: Crew,
        model: str | None = None,
        adapter: str | None = None,
        marked: Callable[[Mark], None] = lambda mark: None,
    ) -> None:
        self._games, self._training, self._crew = own_games(source), training, crew
        self._marked, self._briefing = marked, self._games.held_back.world.briefing({})
        self._start = find_adapter(adapter) if adapter not in (None, "none") else None
        taught: dict[str, Any] = {}
        self._carried = _UNTAUGHT | ({"compaction": "notes"} if self._briefing.compact else {})
        if self._start:
            if not (card := self._start.card):
                raise LocalAgentError(f"`teach` did not write {adapter}. Leave out --adapter.")
            self._carried = chosen_settings(self._briefing, self._start, {})
            model = model or card.base.name
            taught = {key: card.recipe[key] for key in ("rank", "layers") if key in card.recipe}
        self._settings = layered(self._briefing.defaults, self._carried)
        start = self._start.path.name if self._start else None
        rounds = [{key: value for key, value in asdict(ROUND).items() if value}]
        self._recipe = Recipe(
            model or TINY_MODEL, rounds, settings=self._carried, start=start, **taught
        )

    def run(self, out: Path) -> list[Mark]:
        """Every round's mark. `out` holds the best round's adapter from the first round on."""
        if self._start and self._start.path.resolve() == out.resolve():
            raise LocalAgentError(f"Teaching starts from {out}, which would be lost. Change --out.")
        marks: list[Mark] = []
        with workplace(out) as work, suppress(OutOfTime):
            self._begin(work.absolute(), out)
            position = self._training.position
            marks += [self._mark(read_run(self._scores(n))) for n in range(position["round"])]
            while True:
                if position["finished"]:
                    marks.append(self._score(position["round"], marks, out))
                    if [mark.score for mark in marks[-PERFECT_ROUNDS:]] == [1] * PERFECT_ROUNDS:
                        break
                    position |= {"round": position["round"] + 1, "step": 0, "finished": False}
                self._train(position["round"])
        if len(marks) < 2:
            raise LocalAgentError("Time ran out in the first round. Run it again to go on.")
        return marks

    def _begin(self, work: Path, out: Path) -> None:
        from localagent.teaching.student import Student

        recipe, training = self._recipe, self._training
        self._base = LlamaModel(find_model(recipe.base, progress=training.progress))
        start = self._start and sha256_of(self._start.path)
        versions = PROMPT_FORMAT, self._briefing.notes_version
        identity = asdict(recipe), self._games.digest, weights_sha256(self._base.path), start
        digest = hashlib.sha256(json.dumps([identity, versions]).encode()).hexdigest()[:12]
        self._work, self._hash = work, digest
        self._checkpoint = work / f"practice-{digest}.pt"
        if out.exists() and not self._checkpoint.exists():
            raise LocalAgentError(
                f"{out} was taught from other games or settings. To go on from it, give it as "
                "--adapter with another --out. To start again, delete it."
            )
        for other in set(work.glob("scores-*")) - {self._scores(0).parent}:
            shutil.rmtree(other)
        self._student = Student(self._base.path, recipe.rank, recipe.seed, None, recipe.layers)
        if self._start:
            self._start.require(self._base.path, self._base.header)
            self._student.start_from(self._start.path)
        training.position |= {"round": 0, "finished": True}
        if self._checkpoint.exists():
            training.position = self._student.learner.restore(self._checkpoint)

    def _score(self, number: int, earlier: list[Mark], out: Path) -> Mark:
        name, training = self._briefing.family or self._briefing.name, self._training
        card = card_for(self._recipe, self._base, name, self._settings, self._carried)
        card.training = training.figures(complete=True) if number else None
        self._student.export(adapter := self._file(number, "gguf"), card.model_dump())
        if (self._scores(number) / SUMMARY).exists():
            run = read_run(self._scores(number))
        else:
            spec = replace(
                self._games.held_back,
                model=ModelSpec(str(self._base.path), str(adapter)),
                taught=Taught(round=number, minutes=round(training.position["seconds"] / 60, 1)),
            )
            crew = self._crew
            execute = in_this_process if crew == Crew() else executor(crew.workers, crew.scheduler)
            run = run_tasks(spec.resolved(), self._scores(number), execute, training.progress)
        mark = self._mark(run)
        if number:
            best = self._file(best_of([*earlier, mark]).round, "gguf")
            with atomic(out) as draft:
                shutil.copyfile(best, draft)
            for spent in set(self._work.glob(f"round-*-{self._hash}.gguf")) - {best, adapter}:
                spent.unlink()
        return mark

    def _mark(self, run: Run) -> Mark:
        episodes = [result.episode for result in run.results]
        assert run.manifest.taught
        mark = Mark(
            **run.manifest.taught.model_dump(),
            score=run.mean_reward,
            won=sum(episode.won for episode in episodes),
            games=len(episodes),
            actions=fmean(len(episode.steps) for episode in episodes),
        )
        self._marked(mark)
        return mark

    def _train(self, number: int) -> None:
        known = {
            self._games.nth(before * ROUND.tasks + place)[0]: lesson
            for before in range(number - 1)
            for place, lessons in enumerate(kept_in(self._file(before + 1, "jsonl")))
            for lesson in lessons
        }
        turns = range((number - 1) * ROUND.tasks, number * ROUND.tasks)
        play, journal = partial(self._played, number, turns, known), self._file(number, "jsonl")
        played = gathered(journal, f"Round {number}: playing", len(turns), play, self._training)
        new = [lesson for lessons in played for lesson in lessons]
        if not new:
            raise LocalAgentError(f"Round {number} has no step to learn. {NO_POINT}")
        again = {self._games.nth(turn)[0] for turn in turns}
        earlier = [lesson for name, lesson in known.items() if name not in again]
        data = [
            sequence
            for lesson in with_earlier(new, earlier, ROUND.earlier_share, number)
            for sequence in sequences(lesson, self._briefing, self._settings, self._base)
        ]
        save = partial(self._student.learner.save, self._checkpoint)
        order, label = ordered(data, ROUND, number), f"Round {number}: training"
        self._training.run(label, order, ROUND.learning_rate, self._student.learn, save)

    def _played(
        self, number: int, turns: range, known: dict[str, Demonstration], done: int
    ) -> Iterator[list[Demonstration]]:
        games = []
        for turn in turns[done:]:
            name, make = self._games.nth(turn)
            steps = known[name].attempt.steps if name in known else ()
            games.append(Game(make, derive_seed(turn), tuple(step.action for step in steps)))
        student = self._file(number - 1, "gguf")
        return Playing(ROUND, self._settings, self._base.path, student).lessons(games, self._crew)

    def _file(self, number: int, suffix: str) -> Path:
        return self._work / f"round-{number}-{self._hash}.{suffix}"

    def _scores(self, number: int) -> Path:
        return self._work / f"scores-{self._hash}" / f"round-{number:03}"
