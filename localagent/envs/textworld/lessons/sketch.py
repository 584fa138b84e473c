"""A small imitation of TextWorld's engine, for lessons alone.

A real game takes three seconds to compile, which is longer than it takes to learn from. A sketch
prints plainer sentences, of which the notes make the same text. It never ends by itself.
"""

import re
from copy import deepcopy
from dataclasses import dataclass, field

from localagent.envs.textworld.orders import APPLIANCES, CUTS
from localagent.envs.textworld.printed import OPPOSITE

HANDS = "hands"
_COOKED = dict(zip(APPLIANCES.values(), ("fried", "roasted", "grilled"), strict=True))
_COMMAND = re.compile(r"(\w+) ?(.*?)(?: (?:with|on|into) (.+))?$")
UNSEEN = "You can't see any such thing."


@dataclass
class House:
    """`kinds` uses TextWorld's letters: container, door, food, key, object and supporter.

    `where` gives the room or the fixture that holds each thing, or `HANDS`. `keys` gives the key
    of each lock, and `rewarded` the commands that earn a point the first time.
    """

    room: str
    goal: str = ""
    exits: dict[str, dict[str, str]] = field(default_factory=dict)
    doors: dict[frozenset[str], str] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)
    where: dict[str, str] = field(default_factory=dict)
    closed: set[str] = field(default_factory=set)
    locked: set[str] = field(default_factory=set)
    keys: dict[str, str] = field(default_factory=dict)
    writing: dict[str, str] = field(default_factory=dict)
    rewarded: set[str] = field(default_factory=set)
    capacity: int = 99

    def add(self, name: str, kind: str, place: str, closed: bool = False) -> str:
        self.kinds[name], self.where[name] = kind, place
        self.closed |= {name} if closed else set()
        return name

    def held_by(self, place: str, kinds: str = "fko") -> list[str]:
        return [n for n, at in self.where.items() if at == place and self.kinds[n] in kinds]

    def door(self, way: str) -> str | None:
        return self.doors.get(frozenset((self.room, self.exits[self.room][way])))

    def in_sight(self) -> list[str]:
        fixtures = self.held_by(self.room, "cs")
        places = [HANDS, self.room, *(name for name in fixtures if name not in self.closed)]
        doors = filter(None, map(self.door, self.exits[self.room]))
        return [*fixtures, *doors, *(name for place in places for name in self.held_by(place))]


class Sketch:
    over, score = False, 0.0

    def __init__(self, house: House) -> None:
        self._start = self._house = house
        verbs = ("take", "drop", "open", "close", "examine", "eat")
        pairs = (
            *(f"{verb} {{o}} with" for verb in ("lock", "unlock", "cook", *CUTS)),
            "put {o} on",
        )
        self.templates = [
            *(f"go {way}" for way in OPPOSITE),
            *(f"{verb} {{o}}" for verb in verbs),
            *(f"{pair} {{k}}" for pair in pairs),
            *("insert {o} into {c}", "inventory", "prepare meal"),
        ]

    def names_of(self, kind: str) -> list[str]:
        return [name for name, own in self._start.kinds.items() if kind in (own, "o")]

    @property
    def commands(self) -> list[str]:
        """The slips that a student might make, valid or not."""
        house = self._house
        loose = [n for n, kind in house.kinds.items() if kind in "fko" and house.where[n] != HANDS]
        return [
            *(f"go {way}" for way in (*OPPOSITE, *house.exits[house.room])),
            *(f"take {name}" for name in loose[:2]),
            *(f"take {name}" for name in house.in_sight() if name in loose),
        ]

    def reset(self) -> str:
        self._house = deepcopy(self._start)
        return f"{self._house.goal}\n{self._room()}"

    def step(self, command: str) -> str:
        house = self._house
        verb, thing, other = _COMMAND.findall(command)[0]
        if verb == "go":
            reply = self._go(thing)
        elif verb == "inventory":
            held = house.held_by(HANDS)
            reply = f"You are carrying: {_listed(held)}." if held else "You are carrying nothing."
        elif verb == "prepare":
            reply = f"Adding the {house.add('meal', 'f', HANDS)} to your inventory."
        elif not {thing, other or thing} <= set(house.in_sight()):
            reply = UNSEEN
        elif verb in ("open", "close", "lock", "unlock"):
            reply = self._work_lock(verb, thing, other)
        else:
            reply = self._handle(verb, thing, other)
        if command in house.rewarded and not re.search("can't|too many|have|need to", reply):
            house.rewarded.remove(command)
            reply += "\nYour score has just gone up by one point."
        return f"{reply}\nScore: {len(self._start.rewarded - house.rewarded)} of 99."

    def _go(self, way: str) -> str:
        house = self._house
        if way not in house.exits[house.room]:
            return "You can't go that way."
        if (door := house.door(way)) in house.closed:
            return f"You have to open the {door} first."
        house.room = house.exits[house.room][way]
        return self._room()

    def _work_lock(self, verb: str, thing: str, key: str) -> str:
        house = self._house
        if verb == "open" and thing in house.locked:
            return f"You have to unlock the {thing} with the {house.keys[thing]} first."
        if verb == "open" and thing not in house.closed:
            return "That's already open."
        if key and house.keys.get(thing) != key:
            return "That doesn't seem to fit the lock."
        changed = house.locked if key else house.closed
        (changed.add if verb in ("close", "lock") else changed.discard)(thing)
        inside = house.held_by(thing) if verb == "open" else []
        return f"You {verb} the {thing}" + (f", revealing {_listed(inside)}." if inside else ".")

    def _handle(self, verb: str, thing: str, other: str) -> str:
        house = self._house
        if verb == "examine":
            return house.writing.get(thing, f"The {thing} is unremarkable.")
        if verb == "take" and house.where[thing] == HANDS:
            return "You already have that."
        needed = [thing, other] if verb in CUTS else [thing] if verb == "cook" else []
        if lacking := [name for name in needed if house.where[name] != HANDS]:
            return f"You need to take the {lacking[0]} first."
        if verb == "cook":
            return f"You {_COOKED[other]} the {thing}."
        if verb == "take" and len(house.held_by(HANDS)) >= house.capacity:
            return "You're carrying too many things already."
        if verb in CUTS:
            return f"You {verb} the {thing}."
        place, reply = {
            "take": (HANDS, f"You take the {thing} from the {house.where[thing]}."),
            "drop": (house.room, f"You drop the {thing} on the ground."),
            "eat": ("", f"You eat the {thing}. Not bad."),
        }.get(verb, (other, f"You put the {thing} on the {other}."))
        del house.where[thing]  # The newest is listed last.
        house.where[thing] = place
        return reply

    def _room(self) -> str:
        house = self._house
        lines = [f"-= {house.room} =-", "You look around."]
        for name in house.held_by(house.room, "cs"):
            lines.append(f"You see a {name}.")
            if name in house.closed:
                continue
            if things := house.held_by(name):
                lines.append(f"The {name} contains {_listed(things)}.")
            elif house.kinds[name] == "c":
                lines.append(f"The {name} is empty!")
        for way in house.exits[house.room]:
            door = house.door(way)
            state = "a closed" if door in house.closed else "an open"
            lines.append(f"There is {state} {door} leading {way}." if door else f"Try going {way}.")
        if things := house.held_by(house.room):
            lines.append(f"There is {_listed(things)} on the floor.")
        return "\n".join(lines)


def _listed(names: list[str]) -> str:
    return ", ".join(f"a {name}" for name in names)
