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
from localagent.envs.household.gamefile import TASK_KINDS, WORDINGS, Game
from localagent.system.files import bundled, read_toml

APPLIANCES = {"clean": "sinkbasin", "heat": "microwave", "cool": "fridge"}
LAMP = "desklamp"
LAMP_STANDS = ("desk", "sidetable", "dresser", "diningtable", "coffeetable", "shelf")
_RESULTS = {"clean": "isClean", "heat": "isHot", "cool": "isCool"}
_ROOMS = {
    "examine": ["bedroom", "bedroom", "livingroom"],
    "clean": ["kitchen", "kitchen", "bathroom"],
    "heat": ["kitchen"],
    "cool": ["kitchen"],
}
# The sentences that official games set their tasks with.
_SENTENCES = {
    "put": ("put a {0} in {1}", "put some {0} on {1}"),
    "examine": ("look at {0} under the {1}", "examine the {0} with the {1}"),
    "clean": ("put a clean {0} in {1}", "clean some {0} and put it in {1}"),
    "heat": ("put a hot {0} in {1}", "heat some {0} and put it in {1}"),
    "cool": ("put a cool {0} in {1}", "cool some {0} and put it in {1}"),
    "put-two": ("put two {0} in {1}", "find two {0} and put them in {1}"),
}
_OLD_WORDING = {
    "move {o} to {r}": "put {o} in/on {r}",
    "You move the {o.name} to the {r.name}": "You put the {o.name} in/on the {r.name}",
    "You arrive at {r.name}": "You arrive at {lend.name}",
}


@dataclass(frozen=True)
class _Thing:
    kind: str
    serial: int

    @property
    def id(self) -> str:
        # ALFWorld's naming adds "basin" to the name of any id that holds the word.
        return f"{self.kind.removesuffix('basin')}_bar_{self.serial:03}_bar_{self.kind}"


@dataclass(frozen=True)
class GeneratedTask:
    game: Game
    kind: str
    room: str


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
    domain, grammar = rules()
    grammar = grammar.replace("UNKNOWN GOAL", rng.choice(_SENTENCES[kind]).format(*goal))
    for new, old in _OLD_WORDING.items() if wording == "put" else ():
        grammar = grammar.replace(new, old)
    problem = _problem(rng, places, contents, _goal_formula(kind, *goal), crowding)
    return GeneratedTask(Game(f"{kind}-{seed}", domain, grammar, problem), kind, room)


@cache
def _plans() -> dict[str, Any]:
    return read_toml(bundled("environments", "household/rooms.toml"), "room plan")


def _furnish(
    rng: random.Random, plan: dict[str, Any], lamp: bool
) -> tuple[list[_Thing], dict[_Thing, _Thing]]:
    """A room's places, and the place of each object."""
    places = [
        _Thing(kind, serial)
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
                    contents[_Thing(kind, serial)] = home
    stands = [place for place in places if place.kind in LAMP_STANDS]
    if stands and (lamp or ("bed" in plan["places"] and rng.random() < 0.8)):
        weights = [0.2 if place.kind == "shelf" else 2 for place in stands]
        contents[_Thing(LAMP, 0)] = rng.choices(stands, weights)[0]
    return places, contents


def _choose_goal(
    rng: random.Random, kind: str, places: list[_Thing], contents: dict[_Thing, _Thing]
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
    rng: random.Random, places: list[_Thing], contents: dict[_Thing, _Thing], target: str, home: str
) -> None:
    anywhere = rng.random() < 0.2  # Official games, too, leave some objects where they don't fit.
    spots = [p for p in places if p.kind != home and (anywhere or target in fits()[p.kind])]
    for thing in contents:
        if thing.kind == target and spots:
            contents[thing] = rng.choice(spots)


def _hide_by_kind(
    rng: random.Random, places: list[_Thing], contents: dict[_Thing, _Thing], target: str, home: str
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


def _goal_formula(kind: str, target: str, home: str) -> str:
    placed = f"(objectType ?o {target}Type) (receptacleType ?r {home}Type) (inReceptacle ?o ?r)"
    if kind == "examine":
        return (
            "(exists (?o - object ?lamp - object ?r - receptacle ?l - location) (and "
            f"(objectType ?o {target}Type) (holds agent1 ?o) (objectType ?lamp {home}Type) "
            "(isToggled ?lamp) (inReceptacle ?lamp ?r) (receptacleAtLocation ?r ?l) "
            "(atLocation agent1 ?l)))"
        )
    if kind == "put-two":
        return (
            f"(exists (?o - object ?p - object ?r - receptacle) (and {placed} "
            f"(objectType ?p {target}Type) (inReceptacle ?p ?r) (not (= ?o ?p))))"
        )
    treated = f"({_RESULTS[kind]} ?o)" if kind in _RESULTS else ""
    return f"(exists (?o - object ?r - receptacle) (and {placed} {treated}))"


def _problem(
    rng: random.Random,
    places: list[_Thing],
    contents: dict[_Thing, _Thing],
    goal: str,
    crowding: float,
) -> str:
    spots: dict[_Thing, str] = {}
    for number, place in enumerate(places, 1):
        # As in official rooms, some places share a spot, and going between them does nothing.
        neighbour = places[number - 2] if rng.random() < 0.7 else rng.choice(places)
        shared = neighbour in spots and rng.random() < crowding * (
            0.15 if neighbour.kind == place.kind else 0.05
        )
        spots[place] = spots[neighbour] if shared else f"loc_bar_{number:03}"
    place_kinds = sorted({place.kind for place in places} | set(APPLIANCES.values()))
    object_kinds = sorted({thing.kind for thing in contents} | {"knife", "butterknife"})
    declared = [
        "agent1 - agent",
        *(f"{spot} - location" for spot in sorted({"loc_bar_000", *spots.values()})),
        *(f"{kind}Type - rtype" for kind in place_kinds),
        *(f"{kind}Type - otype" for kind in object_kinds),
        *(f"{place.id} - receptacle" for place in places),
        *(f"{thing.id} - object" for thing in contents),
    ]
    facts = ["atLocation agent1 loc_bar_000"]
    for home in place_kinds:
        facts += [
            f"canContain {home}Type {kind}Type" for kind in object_kinds if kind in fits()[home]
        ]
    for place, spot in spots.items():
        facts += [
            f"receptacleType {place.id} {place.kind}Type",
            f"receptacleAtLocation {place.id} {spot}",
        ]
        doorless = place.kind in ("cabinet", "drawer") and rng.random() < 0.2
        if place.kind in abilities()["openable"] and not doorless:
            facts.append(f"openable {place.id}")
    for thing, place in contents.items():
        facts += [
            f"objectType {thing.id} {thing.kind}Type",
            f"inReceptacle {thing.id} {place.id}",
            f"objectAtLocation {thing.id} {spots[place]}",
            f"{'toggleable' if thing.kind == LAMP else 'pickupable'} {thing.id}",
        ]
        facts += [
            f"{verb}able {thing.id}"
            for verb in APPLIANCES
            if thing.kind in abilities()[f"{verb}able"]
        ]
    return "\n".join(
        [
            "(define (problem generated) (:domain alfred)",
            "(:objects",
            *declared,
            ")",
            "(:init",
            *(f"({fact})" for fact in facts),
            ")",
            f"(:goal (and {goal})))",
        ]
    )
