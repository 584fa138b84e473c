"""What a player remembers of any TextWorld game, from the printed text and nothing else."""

import re
from collections import deque
from dataclasses import dataclass, field
from typing import Literal

from localagent.envs.textworld.printed import (
    FLOOR,
    OPPOSITE,
    POINTS,
    REQUIRED,
    SHORT,
    Room,
    bare,
    names_in,
    read_room,
)

Event = Literal["room", "hands", "opened", "done", "other"]

_CARRYING = re.compile(r"(?s)You are carrying:?\s+([^.]+)")
_TAKEN = re.compile(r"You (?:take|pick up) (.+) from the |first taking ([^)]+)|Adding (.+) to your")
_PUT = re.compile(r"You (?:put|drop) (.+) (?:on|into) the (.+?)\.|You eat (.+?)\.")
_OPENED = re.compile(r"You open [^,.]+(?:, revealing ([^.]+))?\.|That's already open")
_PREPARED = re.compile(r"(?:(?:sliced|diced|chopped|fried|roasted|grilled|burned|raw) )+")
_PREPARING = re.compile(r"You (slice|dice|chop|fried|roasted|grilled|burned) the (.+?)[.!]")
CUT = {"chop": "chopped", "slice": "sliced", "dice": "diced"}


@dataclass
class KnownWorld:
    """`beyond` gives the room behind each exit that has been tried.

    `conditions` gives how each thing is known to be cut or cooked, such as `sliced` and `fried`.
    `settled` holds what earned a point by being put down, and `dropped` is the last thing put down.
    `left` holds all that was put down and not taken again, the latest first.
    """

    here: Room = field(default_factory=lambda: Room(""))
    rooms: dict[str, Room] = field(default_factory=dict)
    beyond: dict[tuple[str, str], str] = field(default_factory=dict)
    carried: list[str] = field(default_factory=list)
    conditions: dict[str, list[str]] = field(default_factory=dict)
    settled: set[str] = field(default_factory=set)
    dropped: str = ""
    left: list[str] = field(default_factory=list)

    def read(self, action: str, text: str) -> Event:
        """Take in one step, and say what kind it was."""
        event = self._event(action, text)
        for adjectives in _PREPARED.finditer(REQUIRED.sub("", text)):
            named = text[adjectives.end() :]
            if name := max(filter(named.startswith, [*self.carried, *self.here.loose]), default=""):
                self.conditions[name] = [word for word in adjectives[0].split() if word != "raw"]
        if done := _PREPARING.search(text):
            self.conditions.setdefault(done[2], []).append(CUT.get(done[1], done[1]))
        return event

    def _event(self, action: str, text: str) -> Event:
        verb, _, target = action.partition(" ")
        if room := read_room(text):
            if verb == "go" and target in OPPOSITE:
                self.beyond[self.here.name, target] = room.name
                self.beyond[room.name, OPPOSITE[target]] = self.here.name
            self.here = self.rooms[room.name] = room
            return "room"
        if listed := _CARRYING.match(text):
            self.carried = [] if listed[1] == "nothing" else names_in(listed[1])
            return "hands"
        if verb == "open" and (opened := _OPENED.search(text)):
            if target in self.here.doors.values():
                self.here.closed_doors.discard(target)
                return "done"
            known = self.here.holders.get(target) or []
            self.here.holders[target] = names_in(opened[1]) if opened[1] else known
            return "opened"
        moved = self._move(text)
        if not re.search(rf"(?m)^You {re.escape(verb)} ", text):
            return "hands" if moved and verb in ("take", "insert") else "other"
        if verb == "close" and target in self.here.doors.values():
            self.here.closed_doors.add(target)
        elif verb == "close":
            self.here.holders[target] = None
        return "hands" if moved else "done"

    def _move(self, text: str) -> bool:
        """Follow a thing into or out of the hands, if the text tells of one."""
        if taken := _TAKEN.search(text):
            name = bare(taken[taken.lastindex or 0])
            for names in filter(None, self.here.holders.values()):
                names[:] = [other for other in names if other != name]
            self.carried.append(name)
            self.left = [other for other in self.left if other != name]
        if put := _PUT.search(text):
            name = bare(put[1] or put[3])
            self.carried = [other for other in self.carried if other != name]
            self.dropped = name
            self.settled |= {name} if POINTS.search(text) else set()
            if holder := FLOOR if put[2] == "ground" else put[2]:
                self.left.insert(0, name)
                self.here.holders[holder] = [*(self.here.holders.get(holder) or ()), name]
        return bool(taken or put)

    def finds_short(self, text: str) -> bool:
        """Whether the game asks for something that is not carried."""
        required = REQUIRED.match(text)
        return text.startswith(SHORT) or bool(required and bare(required[1]) not in self.carried)

    @property
    def places(self) -> dict[str, str]:
        """The room in which each thing that is not carried was last seen."""
        rooms = [*self.rooms.values(), self.here]
        named = ((room, (*room.holders, *room.doors.values(), *room.loose)) for room in rooms)
        return {name: room.name for room, names in named for name in names if name != FLOOR}

    @property
    def lying(self) -> list[str]:
        """What lies here and is not settled, with the last thing put down first."""
        unsettled = (name for name in self.here.loose if name not in self.settled)
        return sorted(unsettled, key=lambda name: name != self.dropped)

    def untried(self, room: str) -> list[str]:
        exits = self.rooms[room].exits if room in self.rooms else ()
        return [way for way in exits if (room, way) not in self.beyond]

    def directions(self) -> dict[str, str]:
        """For each other room, nearest first, the exit from here that leads toward it."""
        found, queue = {self.here.name: ""}, deque([self.here.name])
        while queue:
            room = queue.popleft()
            for way in OPPOSITE:
                if (next_door := self.beyond.get((room, way))) and next_door not in found:
                    found[next_door] = found[room] or way
                    queue.append(next_door)
        return {room: way for room, way in found.items() if way}
