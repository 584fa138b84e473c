"""A round's games, which workers play. Each gives the lessons that it has for the student."""

import random
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import cast

from localagent.agents.policies import ModelPolicy
from localagent.core.environment import Environment, briefing_of
from localagent.core.errors import LocalAgentError
from localagent.core.lesson import Lesson
from localagent.core.policy import Policy, Watcher
from localagent.core.settings import Settings
from localagent.llm.adapter import Adapter
from localagent.llm.model import LlamaModel
from localagent.llm.threads import default_threads
from localagent.system.crew import Crew
from localagent.system.journal import append_to_journal, read_journal
from localagent.teaching.demonstrations import Demonstration, demonstrate, slipping
from localagent.teaching.own_play import own_lesson
from localagent.teaching.recipe import Round
from localagent.teaching.training import Training

_one_at_a_time = threading.Lock()


@dataclass(frozen=True)
class Game:
    """`make` gives the task. `known` are the actions of an earlier lesson on it."""

    make: Callable[[], Environment]
    seed: int
    known: tuple[str, ...] = ()


@dataclass(frozen=True)
class Playing:
    """`student` is the adapter as it stands, in a file that never holds other weights."""

    round: Round
    settings: Settings
    base: Path
    student: Path | None
    teacher: Policy | None = None
    threads: int | None = None

    def lessons(self, games: Sequence[Game], crew: Crew) -> Iterator[list[Demonstration]]:
        """Each game's, in the order of the games, however many workers play them."""
        if crew == Crew():
            yield from map(self._play, games)
            return
        playing = replace(self, threads=crew.threads_each(default_threads()))
        early, due = dict[int, list[Demonstration]](), 0
        with closing(crew.spread(playing._numbered, list(enumerate(games)), _died)) as played:
            for number, lessons in played:
                early[number] = lessons
                while due in early:
                    yield early.pop(due)
                    due += 1

    def _numbered(self, game: tuple[int, Game]) -> tuple[int, list[Demonstration]]:
        with _one_at_a_time:
            return game[0], self._play(game[1])

    def _play(self, game: Game) -> list[Demonstration]:
        task, one, settings = game.make(), self.round, self.settings

        def student(seed: int, temperature: float) -> Policy:
            model = _loaded(self.base, self.student, self.threads)
            sampling = replace(settings, temperature=temperature)
            return ModelPolicy(model, briefing_of(task), sampling, seed, Watcher())

        if one.tries:
            lesson = own_lesson(task, student, settings, one.tries, game.seed, game.known)
            return [lesson] if lesson else []
        teacher = self.teacher or cast(Lesson, task).teacher
        # A student's urge to repeat itself is a mistake to correct, so the guard must not hide it.
        settings = replace(settings, repeats=True)
        if not one.student_mistakes:
            slips = slipping(teacher, one.slips, game.seed)
            return [demonstrate(task, slips, settings, settings.strategy)]
        erring = student(game.seed, settings.temperature), one.student_mistakes
        corrected = demonstrate(task, teacher, settings, settings.strategy, *erring)
        return [corrected] if corrected.corrections else []


@lru_cache(maxsize=1)
def _loaded(base: Path, adapter: Path | None, threads: int | None) -> LlamaModel:
    return LlamaModel(base, Adapter(adapter) if adapter else None, threads=threads)


def _died(game: tuple[int, Game]) -> tuple[int, list[Demonstration]]:
    raise LocalAgentError(
        f"Task {game[0] + 1} of this round killed its worker twice. Mend or remove that task, "
        "or give fewer --workers if memory ran out."
    )


def gathered(
    journal: Path,
    label: str,
    total: int,
    lessons: Callable[[int], Iterator[list[Demonstration]]],
    training: Training,
) -> list[list[Demonstration]]:
    """Each task's lessons. `lessons` is told how many tasks the journal holds already."""
    done = len(read_journal(journal))
    for count, lesson in enumerate(lessons(done), done + 1):
        append_to_journal(journal, [demonstration.to_json() for demonstration in lesson])
        training.progress(label, count, total)
        training.check_time()
    return kept_in(journal)


def kept_in(journal: Path) -> list[list[Demonstration]]:
    return [list(map(Demonstration.from_json, line)) for line in read_journal(journal)]


def with_earlier(
    new: list[Demonstration], earlier: list[Demonstration], share: float, seed: int
) -> list[Demonstration]:
    """Adds `share` earlier lessons for each new one, so that they are not forgotten."""
    return new + random.Random(seed).sample(earlier, min(len(earlier), round(share * len(new))))
