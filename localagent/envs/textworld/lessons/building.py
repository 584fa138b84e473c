"""Random houses, and names for what is in them, from TextWorld's own word lists."""

import random
import re
from functools import cache
from typing import Any

from localagent.envs.textworld.lessons.sketch import House
from localagent.envs.textworld.printed import OPPOSITE

_STEPS = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
_ROOM_TYPES = ("clean", "cook", "rest", "work", "storage")


@cache
def _rules() -> dict[str, list[str]]:
    from textworld.generator import make_grammar

    rules: dict[str, Any] = make_grammar().grammar
    return {tag: [a.full_form() for a in rule.alternatives] for tag, rule in rules.items()}


class Builder:
    def __init__(self, rng: random.Random, first_room: str | None = None) -> None:
        self.rng = rng
        self._used: set[str] = set()
        self.house = House("")
        self.house.room = first_room or self.name("r")
        self.house.exits[self.house.room] = {}
        self._grid = {(0, 0): self.house.room}

    def expand(self, text: str) -> str:
        """Fill in each `#tag#` by TextWorld's grammar."""
        return re.sub(r"#[^#]+#", lambda tag: self.expand(self.rng.choice(_rules()[tag[0]])), text)

    def name(self, kind: str, label: str = "") -> str:
        """A new name for a room (`r`) or a thing. `label` is what a key shares with its lock."""
        for attempt in range(1, 999):
            tag = f"#({kind})#" if kind in "dk" else f"#{self.rng.choice(_ROOM_TYPES)}_({kind})#"
            adjective, _, noun = (part.strip() for part in self.expand(tag).partition("|"))
            name = f"{label or (adjective if attempt > 6 else '')} {noun}".strip()
            if noun and name not in self._used and name not in self.house.kinds:
                self._used.add(name)
                return name
        raise ValueError(f"The names of kind {kind} have run out")

    def thing(self, kind: str, place: str, closed: bool = False, label: str = "") -> str:
        return self.house.add(self.name(kind, label), kind, place, closed)

    def free_ways(self, room: str) -> list[str]:
        return [way for way in _STEPS if self._spot(room, way) not in self._grid]

    def extend(self, room: str, way: str, name: str | None = None) -> str:
        """A new room, that way from `room`."""
        name = self._grid[self._spot(room, way)] = name or self.name("r")
        self.house.exits[name] = {}
        self._join(room, way)
        return name

    def attach(self, name: str | None = None, to: list[str] | None = None) -> tuple[str, str]:
        """A new room beside one of `to`, or beside any. Returns the old room and the new."""
        rooms = [room for room in to or () if self.free_ways(room)]
        room = self.rng.choice(rooms or [room for room in self.house.exits if self.free_ways(room)])
        return room, self.extend(room, self.rng.choice(self.free_ways(room)), name)

    def add_loops(self, chance: float) -> None:
        for room in self.house.exits:
            for way in ("north", "east"):
                if self._spot(room, way) in self._grid and self.rng.random() < chance:
                    self._join(room, way)

    def hang_door(self, rooms: tuple[str, str], name: str, closed: bool) -> str:
        self.house.doors[frozenset(rooms)] = name
        return self.house.add(name, "d", "", closed)

    def shuffled(self) -> House:
        """The house, with its things in no telling order."""
        places = list(self.house.where.items())
        self.house.where = dict(self.rng.sample(places, len(places)))
        return self.house

    def _join(self, room: str, way: str) -> None:
        other = self._grid[self._spot(room, way)]
        self.house.exits[room][way], self.house.exits[other][OPPOSITE[way]] = other, room

    def _spot(self, room: str, way: str) -> tuple[int, int]:
        x, y = next(spot for spot, name in self._grid.items() if name == room)
        return x + _STEPS[way][0], y + _STEPS[way][1]
