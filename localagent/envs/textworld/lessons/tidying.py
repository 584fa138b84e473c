"""Houses in which things lie out of place, and a teacher who is told where each belongs."""

import random
from functools import cache
from typing import Any

from localagent.core.episode import Attempt
from localagent.core.policy import Decision, Mistake, Options
from localagent.envs.textworld.lessons.building import Builder
from localagent.envs.textworld.lessons.sketch import HANDS, House
from localagent.envs.textworld.searching import Searcher, because
from localagent.envs.textworld.teacher import CHECK_HANDS, has_checked_hands
from localagent.system.files import bundled, read_toml

Guesses = dict[str, list[str]]
"""For each thing, the places that the teacher will try. Only the last is right."""


@cache
def _homes() -> dict[str, Any]:
    return read_toml(bundled("environments", "textworld/homes.toml"), "table of homes")


def untidy(rng: random.Random) -> tuple[House, Guesses]:
    table = _homes()
    names = list(table["rooms"])
    first, *others = dict.fromkeys(rng.choices([*names, "kitchen"], k=rng.choice([1, 1, 1, 2, 2])))
    builder = Builder(rng, first)
    house, belongings = builder.house, dict[str, list[str]]()
    for room in others:
        pair = builder.attach(room)
        if rng.random() < 0.4:
            builder.hang_door(pair, rng.choice(["screen door", "plain door"]), rng.random() < 0.5)
    for room in house.exits:
        for place, things in table["rooms"][room].items():
            if place not in house.kinds:
                kind = "c" if place in table["containers"] else "s"
                house.add(place, kind, room, closed=kind == "c" and rng.random() < 0.5)
                belongings |= {place: things} if things else {}
    surfaces = [name for name, kind in house.kinds.items() if kind == "s"]
    guesses: Guesses = {}
    for home in rng.choices(list(belongings), k=rng.choice([1, 3, 3, 4, 5, 7])):
        thing = _worded(rng.choice(belongings[home]), rng)
        places = [HANDS, *house.exits, *house.exits, *rng.sample(surfaces, min(3, len(surfaces)))]
        if thing not in house.kinds:
            house.add(thing, "o", rng.choice([place for place in places if place != home]))
            wrong = [p for p in (*belongings, *surfaces) if p != home and p in house.kinds]
            guesses[thing] = [
                *rng.sample(wrong, min(len(wrong), rng.choice([0] * 9 + [1, 2]))),
                home,
            ]
            house.rewarded.add(_putting(thing, home, house.kinds[home] == "c"))
    house.goal = rng.choice(table["goals"])
    return builder.shuffled(), guesses


def teach_tidying(guesses: Guesses, attempt: Attempt, options: Options) -> Decision | None:
    """Pick everything up, room by room, and then put each thing away. No point means try again."""
    if not has_checked_hands(attempt):
        return CHECK_HANDS
    searcher = Searcher.offered(options)
    memory = searcher.memory
    left = {thing: list(places) for thing, places in guesses.items()}
    searcher.read("", attempt.task)
    retried = ""
    for step in attempt.steps:
        held = set(memory.carried)
        searcher.read(step.action, step.observation)
        for thing in held - set(memory.carried):
            left[thing].pop(0)
            retried = thing if left[thing] else ""
        for thing in memory.carried:  # A slip may pick up what was put away.
            left[thing] = left[thing] or guesses[thing][-1:]
    if retried in memory.here.loose:
        return Decision("no point, so try another place", f"take {retried}")
    if stray := next((thing for thing in memory.here.loose if left[thing]), None):
        return Decision("gather", f"take {stray}")
    if onward := searcher.explore():
        return because("gather", onward)
    if not memory.carried:
        return None
    thing = retried if retried in memory.carried else memory.carried[0]
    place = left[thing][0]
    room = memory.places[place]
    belief = f"{thing} belongs with {place}, in {room}"
    if room != memory.here.name:
        step_taken = because(belief, searcher.walk(room))
    elif place in searcher.containers and memory.here.holders[place] is None:
        step_taken = Decision(belief, f"open {place}")
    else:
        step_taken = Decision(belief, _putting(thing, place, place in searcher.containers))
    is_wrong = len(left[thing]) > 1
    return Mistake(step_taken.thought, step_taken.action) if step_taken and is_wrong else step_taken


def _putting(thing: str, place: str, is_container: bool) -> str:
    return f"insert {thing} into {place}" if is_container else f"put {thing} on {place}"


def _worded(pattern: str, rng: random.Random) -> str:
    """`dirty {clothes}` gives `dirty blue shirt`."""
    while "{" in pattern:
        pattern = pattern.format_map({k: rng.choice(v) for k, v in _homes()["words"].items()})
    return " ".join(pattern.split())
