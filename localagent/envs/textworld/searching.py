"""How the teacher gets about: it finds things by looking, and never knows what it has not seen."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Self

from localagent.core.policy import Decision, Options
from localagent.envs.textworld.memory import KnownWorld
from localagent.envs.textworld.orders import APPLIANCES

_LOCKED = re.compile(r"You have to unlock the (.+) with the (.+) first")


@dataclass
class Searcher:
    """`locks` gives the key that the game asked for, for each thing that is still locked.

    `missed` holds what it has reached for in vain, since it last opened anything.
    """

    containers: Collection[str]
    keys: Collection[str]
    memory: KnownWorld = field(default_factory=KnownWorld)
    locks: dict[str, str] = field(default_factory=dict)
    hands_full: bool = False
    missed: set[str] = field(default_factory=set)

    @classmethod
    def offered(cls, options: Options) -> Self:
        names = {slot.name: slot.observed or () for slot in options.verbs[0].parameters}
        return cls(names.get("container", ()), names.get("key", ()))

    def read(self, action: str, text: str) -> bool:
        """Take in one step. Returns whether the action did what it says."""
        event = self.memory.read(action, text)
        if locked := _LOCKED.search(text):
            self.locks[locked[1]] = locked[2]
        if event == "done" and action.startswith("unlock "):
            self.locks.pop(action.removeprefix("unlock ").partition(" with ")[0], None)
        is_full = "carrying too many things" in text
        self.hands_full = is_full or (self.hands_full and event != "hands")
        cooked = re.search(r"You (?:fried|roasted|grilled) |Adding the meal", text)
        worked = event != "other" or bool(cooked)
        verb, _, thing = action.partition(" ")
        if verb == "take":
            (self.missed.discard if worked else self.missed.add)(thing)
        elif verb == "open" and self.memory.here.holders.get(thing):
            self.missed.clear()
        return worked

    def reach(self, name: str, keep: Collection[str]) -> Decision | None:
        """A small model misjudges what is in the room, so it reaches before it searches."""
        if name in self.missed or name in self.memory.here.loose:
            return self.fetch([name], keep)
        return Decision(f"need {name}", f"take {name}")

    def fetch(self, names: list[str], keep: Collection[str] = ()) -> Decision | None:
        """A step toward holding all of `names`. To make room, anything but `keep` is dropped."""
        memory = self.memory
        need = self._need(names)
        if near := next((name for name in names if name in memory.here.loose), None):
            spare = [name for name in memory.carried if name not in keep]
            if self.hands_full and spare:
                return Decision(f"{need}; hands full", f"drop {spare[0]}")
            return Decision(need, f"take {near}")
        return self.find(names)

    def find(self, names: list[str]) -> Decision | None:
        """A step toward any of `names`, none of which is here."""
        memory, need = self.memory, self._need(names)
        rooms = [memory.places.get(name) for name in names]
        if not all(rooms):
            if key := next((name for name in memory.here.loose if name in self.keys), None):
                return Decision(f"{need}; a key may help", f"take {key}")
            for name, things in memory.here.holders.items():
                is_store = name in self.containers and name not in APPLIANCES.values()
                if is_store and things is None and self._can_open(name):
                    return Decision(f"{need}; look in {name}", self.opening(name))
        room = next(filter(None, rooms), None)
        return because(need, self.walk(room) if room else self.explore())

    def explore(self) -> Decision | None:
        """An untried exit here, or else a step toward the nearest room that has one."""
        memory = self.memory
        for room in (memory.here.name, *memory.directions()):
            doors = memory.rooms[room].doors
            ways = [way for way in memory.untried(room) if self._can_open(doors.get(way, ""))]
            if ways and room == memory.here.name:
                return Decision(f"try {ways[0]}", self.leaving(ways[0]))
            if ways:
                return self.walk(room)
        return None

    def walk(self, room: str) -> Decision | None:
        way = self.memory.directions().get(room)
        return Decision(f"{room} is {way}", self.leaving(way)) if way else None

    def leaving(self, way: str) -> str:
        door = self.memory.here.doors.get(way, "")
        return self.opening(door) if door in self.memory.here.closed_doors else f"go {way}"

    def opening(self, name: str) -> str:
        return f"unlock {name} with {self.locks[name]}" if name in self.locks else f"open {name}"

    def _can_open(self, name: str) -> bool:
        return name not in self.locks or self.locks[name] in self.memory.carried

    def _need(self, names: list[str]) -> str:
        here, places = self.memory.here.name, self.memory.places
        return "need " + ", ".join(
            name if places.get(name, here) == here else f"{name} in {places[name]}"
            for name in names
        )


def because(aim: str, step: Decision | None) -> Decision | None:
    return step and Decision(f"{aim}; {step.thought}", step.action)
