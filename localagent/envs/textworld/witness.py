"""Which of a TextWorld game's actions have failed, by the printed text."""

import re

from localagent.envs.failures import Failures
from localagent.envs.textworld.memory import KnownWorld
from localagent.envs.textworld.printed import POINTS, REFUSAL, TITLE

_WALL = "You can't go that way."
_LOOKING = re.compile(r"(?:examine|look|inventory)\b")


class HouseWitness:
    """A reply that it does not know counts as a change, so that no action is withheld wrongly.

    `holders` are the names that may follow `take X from`.
    """

    def __init__(self, opening: str, holders: list[str]) -> None:
        self._memory, self._failures, self._holders = KnownWorld(), Failures(), holders
        self._memory.read("", opening)

    def futile_after(self, action: str, text: str) -> tuple[str, ...]:
        event = self._memory.read(action, text)
        room, failures = self._memory.here.name, self._failures
        if text.startswith(_WALL):
            failures.add(room, action, lasting=True)
        elif REFUSAL.match(text) or _LOOKING.match(action):
            for spelling in self._spellings(action, text):
                failures.add(room, spelling)
        elif POINTS.search(text) or not TITLE.search(text):
            failures.something_changed()
            is_put_away = event == "hands" and action.startswith(("put ", "insert "))
            if is_put_away and not POINTS.search(text):
                failures.add(room, action, lasting=True)
        return failures.at(room)

    def _spellings(self, action: str, text: str) -> list[str]:
        """What cannot be taken cannot be taken from anything, unless its name was unclear."""
        is_bare = action.startswith("take ") and " from " not in action
        holders = self._holders if is_bare and not text.startswith("Which") else []
        return [action, *(f"{action} from {holder}" for holder in holders)]
