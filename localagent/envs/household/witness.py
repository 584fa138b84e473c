"""Which of a household's actions have failed, by the printed text."""

from localagent.envs.failures import Failures
from localagent.envs.household.state import NOTHING_HAPPENS, RoomState

_CHANGES_NOTHING = ("go to ", "examine ", "look", "inventory", "help")


class RoomWitness:
    def __init__(self, opening: str) -> None:
        self._state, self._failures = RoomState.of(opening), Failures()

    def futile_after(self, action: str, text: str) -> tuple[str, ...]:
        self._state.read(action, text)
        place = self._state.at or ""
        if text == NOTHING_HAPPENS:
            self._failures.add(place, action)
        elif not action.startswith(_CHANGES_NOTHING):
            self._failures.something_changed()
        return self._failures.at(place)
