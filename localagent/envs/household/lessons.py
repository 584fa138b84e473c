"""Lessons in reading a goal as a person wrote it, and in acting on that reading.

The teacher is told what each goal means. All else it works out from the printed text.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

from localagent.core.actions import Action, Verb
from localagent.core.environment import Observation
from localagent.core.lesson import Lesson
from localagent.envs.household.annotations import Annotation, training_goals
from localagent.envs.household.chores import Chore
from localagent.envs.household.environment import Household, household_briefing
from localagent.envs.household.gamefile import TASK_KINDS, WORDINGS
from localagent.envs.household.generator import GeneratedTask, generate, generate_for
from localagent.envs.household.goal_teacher import GoalTeacher
from localagent.envs.household.hall_lessons import as_typed, in_the_hall
from localagent.envs.household.misreading import Guesser
from localagent.envs.household.own_goal import Errand
from localagent.envs.household.state import TASK_LABEL

_MOST_DRAWS = 200
_Shares = dict[Callable[[random.Random, Path], Lesson], int]


def reading(seed: int, data: Path) -> Lesson:
    """Mostly one step: reading a goal in the hall or in a room. One in fifty is a whole game."""
    return _drawn({_in_the_hall: 49, _first_step: 49, _whole_game: 2}, seed, data)


def playing(seed: int, data: Path) -> Lesson:
    """Whole games, among enough first steps that reading is not forgotten."""
    lessons: _Shares = {
        _first_step: 58,
        _in_the_hall: 15,
        _whole_game: 12,
        _misread: 10,
        _errand: 5,
    }
    return _drawn(lessons, seed, data)


def drilling(seed: int, data: Path) -> Lesson:
    """Mostly what is still lost after `playing`: a pair's second object, and a skipped place."""
    lessons: _Shares = {
        _first_step: 35, _in_the_hall: 10, _pair: 23, _easily_skipped: 12, _whole_game: 8,
        _misread: 9, _errand: 3,
    }  # fmt: skip
    return _drawn(lessons, seed, data)


def rereading(seed: int, data: Path) -> Lesson:
    """Goals of several chores and wrong readings, among all that must not be forgotten."""
    lessons: _Shares = {
        _first_step: 45, _in_the_hall: 28, _misread: 13, _persons_game: 5, _whole_game: 4,
        _pair: 3, _easily_skipped: 1, _errand: 1,
    }  # fmt: skip
    return _drawn(lessons, seed, data)


def whole_games(seed: int, data: Path) -> Lesson:
    """For the student to play. Most have goals that are easy to misread."""
    lessons: _Shares = {_ambiguous: 55, _persons_game: 15, _whole_game: 20, _pair: 10}
    return _drawn(lessons, seed, data)


def _drawn(shares: _Shares, seed: int, data: Path) -> Lesson:
    rng = random.Random(seed)
    [kind] = rng.choices(list(shares), list(shares.values()))
    return kind(rng, data)


def _pair(rng: random.Random, data: Path) -> Lesson:
    """With one object of two in place, a game that is not won is no reason to read again."""
    made = generate("put-two", rng.getrandbits(63), rng.choice(WORDINGS), "teach")
    if rng.random() >= 0.25:
        made = _from_a_person(rng, data, "put-two")
    return Lesson(Household(made.game), GoalTeacher(made.chore))


def _easily_skipped(rng: random.Random, data: Path) -> Lesson:
    place = rng.choice(["stoveburner", "stoveburner", "sinkbasin"])
    while True:
        kind, seed = rng.choice(["put", "clean", "cool"]), rng.getrandbits(63)
        made = generate(kind, seed, rng.choice(WORDINGS), "teach", "by kind")
        target = made.chore.target
        if {at.kind for thing, at in made.objects.items() if thing.kind == target} == {place}:
            return Lesson(Household(made.game), GoalTeacher(made.chore))


def _in_the_hall(rng: random.Random, data: Path) -> Lesson:
    return in_the_hall(rng, _goals(data).possible, _goals(data).impossible)


def _first_step(rng: random.Random, data: Path) -> Lesson:
    made = _from_a_template(rng) if rng.random() < 0.12 else _from_a_person(rng, data)
    return Lesson(_Doorway(made), GoalTeacher(made.chore))


def _whole_game(rng: random.Random, data: Path) -> Lesson:
    made = _from_a_template(rng) if rng.random() < 0.6 else _from_a_person(rng, data)
    return Lesson(Household(made.game), GoalTeacher(made.chore))


def _persons_game(rng: random.Random, data: Path) -> Lesson:
    made = _from_a_person(rng, data)
    return Lesson(Household(made.game), GoalTeacher(made.chore))


def _ambiguous(rng: random.Random, data: Path) -> Lesson:
    made, _ = _with_misreadings(rng, data)
    return Lesson(Household(made.game), GoalTeacher(made.chore))


def _misread(rng: random.Random, data: Path) -> Lesson:
    made, wrong = _with_misreadings(rng, data)
    teacher = GoalTeacher(made.chore, wrong, stubborn=rng.choice([0, 0, 0, 5, 10]))
    return Lesson(Household(made.game), teacher)


def _with_misreadings(rng: random.Random, data: Path) -> tuple[GeneratedTask, tuple[Chore, ...]]:
    """A goal whose words suggest what was meant, but mostly suggest something else first."""
    for _ in range(_MOST_DRAWS):
        made = _from_a_person(rng, data)
        guesses = _goals(data).guesser.guesses(made.game.words or "", made)
        if made.chore in guesses[1:]:
            return made, tuple(guesses[: guesses.index(made.chore)][:2])
        if made.chore in guesses and rng.random() < 0.04:
            return made, tuple(guesses[1:2])
    return made, ()


def _errand(rng: random.Random, data: Path) -> Lesson:
    made = _from_a_person(rng, data)
    return Lesson(Errand(replace(made.game, words=made.chore.sentence)), GoalTeacher(made.chore))


def _from_a_person(rng: random.Random, data: Path, kind: str | None = None) -> GeneratedTask:
    goals = _goals(data).possible
    goal = rng.choice([g for g in goals if g.chore and g.chore.kind == kind] if kind else goals)
    assert goal.chore
    made = generate_for(goal.chore, rng.getrandbits(63), rng.choice(WORDINGS), goal.room)
    return replace(made, game=replace(made.game, words=as_typed(goal.words, rng)))


def _from_a_template(rng: random.Random) -> GeneratedTask:
    """Lamps and pairs come oftener, and objects lie in odd places, since those are lost most."""
    kind, seed = rng.choice([*TASK_KINDS, "examine", "put-two"]), rng.getrandbits(63)
    if rng.random() < 0.6:
        return generate(kind, seed, rng.choice(WORDINGS), "teach", "by kind")
    return generate(kind, seed, rng.choice(WORDINGS), "teach", crowding=3)


class _Doorway:
    """A game's first step alone. It needs no engine, which is slow to start."""

    def __init__(self, made: GeneratedTask) -> None:
        self._made, self.briefing = made, household_briefing()

    def reset(self) -> Observation:
        game, places = self._made.game, sorted(self._made.places, key=lambda place: place.id)
        room = ", ".join(f"a {place.kind} {place.serial + 1}" for place in places)
        words = game.words or (game.goal or "").removeprefix(TASK_LABEL)
        return Observation(f"You see {room}.\n\n{TASK_LABEL}{words}", _verbs(game.wording))

    def step(self, action: Action) -> Observation:
        return Observation("", done=True)


@cache
def _verbs(wording: str) -> tuple[Verb, ...]:
    return Household.generated(wording=wording).reset().verbs


@dataclass(frozen=True)
class _Goals:
    """The `impossible` ones need slicing, or one object put inside another."""

    possible: list[Annotation]
    impossible: list[Annotation]
    guesser: Guesser


@lru_cache(maxsize=1)
def _goals(data: Path) -> _Goals:
    goals = training_goals(data)
    possible = [goal for goal in goals if goal.chore and not goal.chore.obstacle]
    return _Goals(possible, [goal for goal in goals if not goal.chore], Guesser(possible))
