"""Seeded household tasks under ALFWorld's rules, so that playing needs no download.

A task is solvable by construction: its objects are in the room, every place can be reached, the
goal's place accepts the object, and the room has the appliance or lamp that the task needs.
"""

import random
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from localagent.core.errors import LocalAgentError
from localagent.core.settings import derive_seed
from localagent.envs.household.alfworld import abilities, fits, rules
from localagent.envs.household.chores import APPLIANCES, LAMP, SENTENCES, Chore
from localagent.envs.household.gamefile import TASK_KINDS, WORDINGS, Game
from localagent.envs.household.problem import Thing, write_problem
from localagent.system.files import bundled, read_toml

LAMP_STANDS = ("desk", "sidetable", "dresser", "diningtable", "coffeetable", "shelf")
_ROOMS = {
    "examine": ["bedroom", "bedroom", "livingroom"],
    "clean": ["kitchen", "kitchen", "bathroom"],
    "heat": ["kitchen"],
    "cool": ["kitchen"],
}
_OLD_WORDING = {
    "move {o} to {r}": "put {o} in/on {r}",
    "You move the {o.name} to the {r.name}": "You put the {o.name} in/on the {r.name}",
    "You arrive at {r.name}": "You arrive at {lend.name}",
}


@dataclass(frozen=True)
class GeneratedTask:
    """`places` and `objects` are what the room holds. Each object has its place."""

    game: Game
    chore: Chore
    room: str
    places: list[Thing]
    objects: dict[Thing, Thing]

    @property
    def kind(self) -> str:
        return self.chore.kind


def generate(
    kind: str | None = None,
    seed: int = 0,
    wording: str = "move",
    series: str = "play",
    hiding: Literal["by place", "by kind"] | None = None,
    crowding: float = 1,
) -> GeneratedTask:
    """The task for these arguments. With no `kind`, the seed takes each kind in turn.

    Each `series` is its own stream of tasks, which keeps teaching apart from testing.
    `hiding` moves the wanted objects off their likely places. Evenly `by place`, they mostly end
    in a cabinet or a drawer, and the search is long. Evenly `by kind`, it turns on where to look.
    `crowding` multiplies the chance that two places share a spot.
    """
    kind = kind or TASK_KINDS[seed % len(TASK_KINDS)]
    if kind not in TASK_KINDS:
        raise LocalAgentError(f"No task kind {kind!r}. Choose from: {', '.join(TASK_KINDS)}.")
    if wording not in WORDINGS:
        raise LocalAgentError(f"No wording {wording!r}. Choose from: {', '.join(WORDINGS)}.")
    rng = random.Random(derive_seed(series, kind, seed))
    goal = None
    while goal is None:
        room = rng.choice(_ROOMS.get(kind) or sorted(_plans()["rooms"]))
        places, contents = _furnish(rng, _plans()["rooms"][room], lamp=kind == "examine")
        goal = _choose_goal(rng, kind, places, contents)
    if hiding:
        (_hide_by_place if hiding == "by place" else _hide_by_kind)(rng, places, contents, *goal)
    chore, sentence = Chore(kind, *goal), rng.choice(SENTENCES[kind]).format(*goal)
    problem = write_problem(rng, places, contents, chore, crowding)
    game = _game(f"{kind}-{seed}", sentence, wording, problem)
    return GeneratedTask(game, chore, room, places, contents)


def generate_for(
    chore: Chore, seed: int, wording: str = "move", room: str | None = None
) -> GeneratedTask:
    """A room with all that a chore needs, and in which it is not yet done.

    The chore must have no obstacle. With no `room`, it is of the kind that suits the chore best.
    """
    rng, plans = random.Random(derive_seed("for", chore.sentence, seed)), _plans()["rooms"]
    needed = ["sidetable" if kind == LAMP else kind for kind in chore.needs]

    def suitability(name: str) -> float:
        plan = plans[name]
        has_target = chore.target in plan["common"] + plan["rare"]
        return float(has_target + sum(plan["places"].get(kind, [0])[0] for kind in needed))

    room = room or max(sorted(plans), key=suitability)
    plan = plans[room]
    certain = {kind: [1, *plan["places"].get(kind, [1, 1, 1])[1:]] for kind in needed}
    plan = plan | {"places": plan["places"] | certain}
    places, contents = _furnish(rng, plan, lamp=chore.home == LAMP)
    contents = {thing: place for thing, place in contents.items() if thing.kind != chore.target}
    elsewhere = [place for place in places if chore.treatment or place.kind != chore.home]
    spots = [place for place in elsewhere if chore.target in fits()[place.kind]] or elsewhere
    weights = [_plans()["weights"].get(place.kind, 1) for place in spots]
    for serial, spot in enumerate(rng.choices(spots, weights, k=rng.randint(chore.copies, 3))):
        contents[Thing(chore.target, serial)] = spot
    problem = write_problem(rng, places, contents, chore, crowding=1)
    game = _game(f"{chore.kind}-{seed}", chore.sentence, wording, problem)
    return GeneratedTask(game, chore, room, places, contents)


def _game(name: str, sentence: str, wording: str, problem: str) -> Game:
    domain, grammar = rules()
    grammar = grammar.replace("UNKNOWN GOAL", sentence)
    for new, old in _OLD_WORDING.items() if wording == "put" else ():
        grammar = grammar.replace(new, old)
    return Game(name, domain, grammar, problem)


@cache
def _plans() -> dict[str, Any]:
    return read_toml(bundled("environments", "household/rooms.toml"), "room plan")


def _furnish(
    rng: random.Random, plan: dict[str, Any], lamp: bool
) -> tuple[list[Thing], dict[Thing, Thing]]:
    """A room's places, and the place of each object."""
    places = [
        Thing(kind, serial)
        for kind, (chance, fewest, most) in plan["places"].items()
        if rng.random() < chance
        for serial in range(int(rng.triangular(fewest, most + 1, fewest)))
    ]
    contents = {}
    for kinds, chance, copies in (
        (plan["common"], 0.9, (1, 2, 3)),
        (plan["rare"], 0.33, (1, 1, 2)),
    ):
        for kind in kinds:
            homes = [place for place in places if kind in fits()[place.kind]]
            if homes and rng.random() < chance:
                weights = [_plans()["weights"].get(place.kind, 1) for place in homes]
                for serial, home in enumerate(rng.choices(homes, weights, k=rng.choice(copies))):
                    contents[Thing(kind, serial)] = home
    stands = [place for place in places if place.kind in LAMP_STANDS]
    if stands and (lamp or ("bed" in plan["places"] and rng.random() < 0.8)):
        weights = [0.2 if place.kind == "shelf" else 2 for place in stands]
        contents[Thing(LAMP, 0)] = rng.choices(stands, weights)[0]
    return places, contents


def _choose_goal(
    rng: random.Random, kind: str, places: list[Thing], contents: dict[Thing, Thing]
) -> tuple[str, str] | None:
    """The kind of object and the kind of place (or the lamp), if this room allows the task."""
    present = [thing.kind for thing in contents]
    candidates = sorted(set(present) - {LAMP})
    if kind == "examine":
        return (rng.choice(candidates), LAMP) if LAMP in present else None
    if kind in APPLIANCES:
        candidates = [name for name in candidates if name in abilities()[f"{kind}able"]]
    if kind == "put-two":
        candidates = [name for name in candidates if present.count(name) > 1]
    if not candidates:
        return None
    target = rng.choice(candidates)
    homes = {place.kind for place in places if target in fits()[place.kind]}
    if kind in APPLIANCES:
        homes.discard(APPLIANCES[kind])
    else:
        homes -= {place.kind for thing, place in contents.items() if thing.kind == target}
    return (target, rng.choice(sorted(homes))) if homes else None


def _hide_by_place(
    rng: random.Random, places: list[Thing], contents: dict[Thing, Thing], target: str, home: str
) -> None:
    anywhere = rng.random() < 0.2  # Official games, too, leave some objects where they don't fit.
    spots = [p for p in places if p.kind != home and (anywhere or target in fits()[p.kind])]
    for thing in contents:
        if thing.kind == target and spots:
            contents[thing] = rng.choice(spots)


def _hide_by_kind(
    rng: random.Random, places: list[Thing], contents: dict[Thing, Thing], target: str, home: str
) -> None:
    copies = [thing for thing in contents if thing.kind == target]
    held = {contents[thing].kind for thing in copies}
    kinds = sorted({p.kind for p in places if target in fits()[p.kind]} - ({home} - held))
    spot = None
    for thing in copies:
        if spot is None or rng.random() < 0.3:  # Copies mostly lie together, to be come back for.
            kind = rng.choice(kinds)
            spot = rng.choice([place for place in places if place.kind == kind])
        contents[thing] = spot
