"""What a player knows of a room, worked out from the printed text and nothing else."""

import re
from dataclasses import dataclass, field

from localagent.core.episode import Attempt

NOTHING_HAPPENS = "Nothing happens."
TASK_LABEL = "Your task is to: "
LAMP_LIT = "You turn on the "
NAME = r"[a-z]+ [0-9]{1,3}"
_LISTED = re.compile(rf"\ba ({NAME})\b")
_CONTENTS = re.compile(rf"(?:On the ({NAME}),|The ({NAME}) is open\. In it,) you see (.*)")
_CLOSED = re.compile(rf"The ({NAME}) is closed|You close the ({NAME})")
_TAKEN = re.compile(rf"You pick up the ({NAME}) from the ({NAME})")
_PUT = re.compile(rf"You (?:put|move) the ({NAME}) (?:in/on|to) the ({NAME})")
_TREATED = re.compile(rf"You (clean|heat|cool) the ({NAME}) using the ({NAME})")


def names_in(text: str) -> list[str]:
    """The places or objects that a sentence lists, such as `a mug 1, and a pen 2`."""
    return _LISTED.findall(text)


def kind_of(name: str) -> str:
    return name.rpartition(" ")[0]


def number_of(name: str) -> int:
    return int(name.rpartition(" ")[2])


@dataclass
class RoomState:
    places: list[str]
    task: str
    at: str | None = None
    holding: str | None = None
    contents: dict[str, list[str]] = field(default_factory=dict)
    closed: set[str] = field(default_factory=set)
    treated: set[tuple[str, str]] = field(default_factory=set)

    @classmethod
    def of(cls, opening: str) -> "RoomState":
        room, _, task = opening.partition(TASK_LABEL)
        return cls(names_in(room), task.strip())

    @classmethod
    def after(cls, attempt: Attempt) -> "RoomState":
        state = cls.of(attempt.task)
        for step in attempt.steps:
            state.read(step.action, step.observation)
        return state

    def read(self, action: str, text: str) -> str:
        """Take in one step. Returns what happened: a treatment's verb, or `seen`, `closed`,
        `taken`, `put` or `other`."""
        if match := _CONTENTS.search(text):
            self.at = match[1] or match[2]
            self.contents[self.at] = names_in(match[3])
            self.closed.discard(self.at)
            return "seen"
        if match := _CLOSED.search(text):
            self.at = match[1] or match[2]
            self.closed.add(self.at)
            return "closed"
        if match := _TAKEN.match(text):
            self.holding, self.at = match[1], match[2]
            for names in self.contents.values():  # An object can be listed in two places.
                if self.holding in names:
                    names.remove(self.holding)
            return "taken"
        if match := _PUT.match(text):
            self.holding, self.at = None, match[2]
            self.contents.setdefault(match[2], []).append(match[1])
            return "put"
        if match := _TREATED.match(text):
            self.at = match[3]
            if opposite := {"heat": "cool", "cool": "heat"}.get(match[1]):
                self.treated.discard((opposite, match[2]))
            self.treated.add((match[1], match[2]))
            return match[1]
        if text == NOTHING_HAPPENS and action.removeprefix("go to ") in self.places:
            self.at = action.removeprefix("go to ")  # It shares the spot that we stand on.
        return "other"

    def alike(self, place: str, kind: str) -> list[str]:
        """The objects of one kind that are known to be in a place."""
        return [name for name in self.contents.get(place, ()) if kind_of(name) == kind]

    @property
    def unsearched(self) -> list[str]:
        return [place for place in self.places if place not in self.contents]
