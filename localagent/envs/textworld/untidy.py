"""Houses in which things lie out of place, built by TextWorld from a table of where they belong."""

import random
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

from localagent.envs.textworld.making import made_game
from localagent.envs.textworld.printed import OPPOSITE
from localagent.envs.textworld.story import Story
from localagent.system.files import bundled, read_toml

Guesses = dict[str, list[str]]
"""For each thing, the places to try in turn. The first is its usual one, and the last is right."""
_HANDS = "hands"
_ODD = 0.15
"""The chance that a thing belongs in an unusual place, so that a player must try again."""


@dataclass
class _House:
    """`where` gives the room of each piece of furniture, and `lying` the place of each thing."""

    rooms: list[str]
    way: str
    door: str | None
    goal: str
    seed: int
    where: dict[str, str] = field(default_factory=dict)
    closed: list[str] = field(default_factory=list)
    lying: dict[str, str] = field(default_factory=dict)
    guesses: Guesses = field(default_factory=dict)


def untidy_house(rng: random.Random) -> tuple[Story, Guesses]:
    house = _furnished(rng)
    homes = {
        place: things
        for place, room in house.where.items()
        if (things := _table()["rooms"][room][place])
    }
    open_places = [place for place in house.where if place not in house.closed]
    for usual in rng.choices(list(homes), k=rng.choice([1, 2, 3, 3, 5, 6, 7, 7])):
        thing = _worded(rng.choice(homes[usual]), rng)
        if any(_are_confused(thing, name) for name in (*house.lying, *house.where)):
            continue
        others = rng.sample(list(house.where), len(house.where))
        odd = [place for place in others if place != usual and place in homes][
            : rng.choice([1, 1, 1, 2])
        ]
        house.guesses[thing] = guesses = [usual, *(odd if rng.random() < _ODD else ())]
        spots = [_HANDS, *house.rooms, *rng.sample(open_places, min(3, len(open_places)))]
        house.lying[thing] = rng.choice([spot for spot in spots if spot not in guesses])
    if not house.lying:
        return untidy_house(rng)
    return made_game("tidying", (repr(house),), partial(_built, house)), house.guesses


@cache
def _table() -> dict[str, Any]:
    return read_toml(bundled("environments", "textworld/homes.toml"), "table of homes")


def _furnished(rng: random.Random) -> _House:
    table = _table()
    rooms = list(dict.fromkeys(rng.choices([*table["rooms"], "kitchen"], k=rng.choice([1, 1, 2]))))
    door = rng.choice([None, None, "screen door", "plain door"])
    way, goal = rng.choice(list(OPPOSITE)), rng.choice(table["goals"])
    house = _House(rooms, way, door, goal, rng.getrandbits(31))
    places = {place: room for room in rooms for place in table["rooms"][room]}
    house.where = dict(rng.sample(list(places.items()), len(places)))
    shut = rng.choice([0, 0, 0.5, 1])
    house.closed = [p for p in house.where if p in table["containers"] and rng.random() < shut]
    return house


def _worded(pattern: str, rng: random.Random) -> str:
    """`dirty {clothes}` gives `dirty blue shirt`."""
    while "{" in pattern:
        pattern = pattern.format_map({k: rng.choice(v) for k, v in _table()["words"].items()})
    return " ".join(pattern.split())


def _are_confused(one: str, other: str) -> bool:
    """The game's parser cannot tell a name from one that has all its words."""
    first, second = set(one.split()), set(other.split())
    return first <= second or second <= first


def _built(house: _House, options: Any) -> Any:
    from textworld import GameMaker
    from textworld.generator.game import Event, Quest

    options.seeds = house.seed
    maker = GameMaker(options)
    made = {room: maker.new_room(room) for room in house.rooms} | {_HANDS: maker.inventory}
    first, *others = (made[room] for room in house.rooms)
    maker.set_player(first)
    for other in others:
        path = maker.connect(first.exits[house.way], other.exits[OPPOSITE[house.way]])
        if house.door:
            maker.new_door(path, house.door).add_property("closed")
    containers = _table()["containers"]
    for place, room in house.where.items():
        made[place] = maker.new("c" if place in containers else "s", place)
        if place in containers:
            made[place].add_property("closed" if place in house.closed else "open")
        made[room].add(made[place])
    for name, spot in house.lying.items():
        made[spot].add(thing := maker.new("o", name))
        home = house.guesses[name][-1]
        put_away = maker.new_fact("in" if home in containers else "on", thing, made[home])
        maker.quests.append(Quest([Event(conditions={put_away})], reward=1))
    game = maker.build()
    game.objective = house.goal
    return game
