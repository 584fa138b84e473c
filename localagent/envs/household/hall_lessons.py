"""Lessons in reading a request before any room is seen. It may hold several chores, or none."""

import random
import re
from dataclasses import replace
from functools import cache

from localagent.core.lesson import Lesson
from localagent.core.policy import Commitment, Decision
from localagent.envs.household.alfworld import fits
from localagent.envs.household.annotations import Annotation
from localagent.envs.household.chores import APPLIANCES, READING, Chore
from localagent.envs.household.own_goal import ALSO, BEGIN, REFUSE, Hall
from localagent.system.files import bundled, read_text, read_toml

_JOINERS = (
    " and ", " and ", ", and ", " and then ", ", then ", " then ", ". Then ", ". ", ". Also ",
    ". After that, ", "; ", " and also ", ". Next, ",
)  # fmt: skip


def in_the_hall(
    rng: random.Random, possible: list[Annotation], impossible: list[Annotation]
) -> Lesson:
    """Several chores are several people's goals, joined."""
    count = rng.choices([1, 2, 3], [50, 42, 8])[0]
    goals = [_request(rng, possible, impossible) for _ in range(count)]
    goals.sort(key=lambda goal: goal.chore is None)
    words = goals[0].words
    for goal in goals[1:]:
        joiner, later = rng.choice(_JOINERS), goal.words.removeprefix("To ")
        opening = later[:1].upper() if joiner == ". " else later[:1].lower()
        words = f"{words.rstrip('. ')}{joiner}{opening}{later[1:]}"
    steps = [
        Commitment(READING + goal.chore.sentence, ALSO if number < count else BEGIN)
        if goal.chore
        else Decision("no such chore", REFUSE)
        for number, goal in enumerate(goals, 1)
    ]
    return Lesson(Hall(as_typed(words, rng)), lambda attempt, options: steps[len(attempt.steps)])


def as_typed(words: str, rng: random.Random) -> str:
    return rng.choice([words, words, words.capitalize(), words.lower().rstrip(".")])


def _request(
    rng: random.Random, possible: list[Annotation], impossible: list[Annotation]
) -> Annotation:
    chance = rng.random()
    if chance < 0.28:
        return _with_a_lacking_name(rng, rng.choice([rng.choice(possible), _plain_move(rng)]))
    if chance < 0.4:
        return _plain_move(rng)
    if chance < 0.9:
        return rng.choice(possible)
    if chance < 0.94 and impossible:
        return rng.choice(impossible)
    return Annotation(rng.choice(_other_requests()), None, None)


def _plain_move(rng: random.Random) -> Annotation:
    """In ALFRED, what goes into the fridge is nearly always to be cooled. Here it is not."""
    home = rng.choice(rng.choice([sorted(fits()), [*APPLIANCES.values()]]))
    target = rng.choice(sorted(fits()[home]))
    verb, into = rng.choice([("put", "in"), ("put", "on"), ("move", "to"), ("leave", "in")])
    owner = rng.choice(["the", "my", "an" if target[0] in "aeiou" else "a"])
    words = f"{verb} {owner} {target} {into} the {home.removesuffix('basin')}"
    return Annotation(words, Chore("put", target, home), None)


def _with_a_lacking_name(rng: random.Random, goal: Annotation) -> Annotation:
    """The goal is unchanged if it does not use the game's name."""
    assert goal.chore
    part, kind = rng.choice([("target", "things"), ("target", "things"), ("home", "places")])
    name = rng.choice(_lacking()[kind].split())
    words, swaps = re.subn(rf"(?i)\b{getattr(goal.chore, part)}(?=s?\b)", name, goal.words)
    return Annotation(words, replace(goal.chore, **{part: name}), None) if swaps else goal


@cache
def _lacking() -> dict[str, str]:
    return read_toml(bundled("environments", "household/lacking.toml"), "list")


@cache
def _other_requests() -> list[str]:
    lines = read_text(bundled("environments", "household/beyond.txt"), "list").splitlines()
    return [line for line in lines if line and not line.startswith("#")]
