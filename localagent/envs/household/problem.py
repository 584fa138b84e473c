"""A furnished room and its chore, written as a PDDL problem."""

import random
from dataclasses import dataclass

from localagent.envs.household.alfworld import abilities, fits
from localagent.envs.household.chores import APPLIANCES, LAMP, Chore

_RESULTS = {"clean": "isClean", "heat": "isHot", "cool": "isCool"}


@dataclass(frozen=True)
class Thing:
    kind: str
    serial: int

    @property
    def id(self) -> str:
        # ALFWorld's naming adds "basin" to the name of any id that holds the word.
        return f"{self.kind.removesuffix('basin')}_bar_{self.serial:03}_bar_{self.kind}"


def _goal_formula(chore: Chore) -> str:
    kind, target, home = chore.kind, chore.target, chore.home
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


def write_problem(
    rng: random.Random,
    places: list[Thing],
    contents: dict[Thing, Thing],
    chore: Chore,
    crowding: float,
) -> str:
    spots: dict[Thing, str] = {}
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
            f"(:goal (and {_goal_formula(chore)})))",
        ]
    )
