"""What has been seen to fail in each place of a game, for the loop guard."""

from collections import defaultdict


class Failures:
    def __init__(self) -> None:
        self._lasting: dict[str, list[str]] = defaultdict(list)
        self._for_now: dict[str, list[str]] = defaultdict(list)

    def add(self, place: str, action: str, lasting: bool = False) -> None:
        (self._lasting if lasting else self._for_now)[place].append(action)

    def something_changed(self) -> None:
        """A door that was locked may open now, so all but the lasting failures are forgotten."""
        self._for_now.clear()

    def at(self, place: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self._lasting[place], *self._for_now[place]]))
