"""Clearing an attempt of the steps that changed nothing, by playing it again without them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from localagent.core.actions import Action
from localagent.core.episode import Attempt
from localagent.teaching.exploring import sentences, words


@dataclass(frozen=True)
class Scored:
    """An attempt, up to its best score. `gains` numbers the steps at which the score rose."""

    attempt: Attempt
    actions: tuple[Action, ...] = ()
    gains: tuple[int, ...] = ()
    ended: bool = False

    @property
    def reward(self) -> float:
        return self.attempt.reward or 0.0

    @property
    def guesses(self) -> int:
        """How many values it used before they were printed. A student cannot learn such luck."""
        printed, count = set(words(self.attempt.task)), 0
        for action, step in zip(self.actions, self.attempt.steps, strict=True):
            count += sum(not set(words(value)) <= printed for value in action.arguments)
            printed.update(words(step.observation))
        return count

    @property
    def rank(self) -> tuple[float, int, int]:
        return self.reward, -self.guesses, -len(self.actions)


def cleared(whole: Scored, replay: Callable[[Sequence[Action]], Scored], settled: int) -> Scored:
    """A step stays if the score needs it, or if it first told of what a later action does.

    The first `settled` steps have been cleared already.
    """
    stretches = zip((-1, *whole.gains), whole.gains, strict=False)
    for last_gain, end in reversed(list(stretches)):
        start = max(last_gain + 1, settled)
        for size in _sizes(end - start):
            first = end - size
            while first >= start:
                dropped = range(first, first + size)
                kept = [a for n, a in enumerate(whole.actions) if n not in dropped]
                shorter = None if _is_a_source(whole, dropped) else replay(kept)
                if shorter and shorter.reward >= whole.reward and len(shorter.actions) == len(kept):
                    whole, end = shorter, end - size
                first = min(first - (size if size > 2 else 1), end - size)
    return whole


def _sizes(length: int) -> Iterator[int]:
    """Long runs of steps go first. Pairs, such as there and back, are tried again at the end."""
    while length > 2:
        yield length
        length //= 2
    yield from (2, 1, 2)


def _is_a_source(whole: Scored, dropped: range) -> bool:
    """Whether a later action rests on a sentence that only these steps printed, as on a recipe."""
    attempt = whole.attempt
    lost: list[set[str]] = []
    kept = _told(attempt.task)
    for number, (action, step) in enumerate(zip(whole.actions, attempt.steps, strict=True)):
        if number in dropped:
            echo = set(words(" ".join(action.arguments) or action.text))
            lost += [told - echo for told in _told(step.observation)]
            continue
        for clue in _clues(action):
            if any(map(clue.issubset, lost)) and not any(map(clue.issubset, kept)):
                return True
        kept += _told(step.observation)
    return False


def _told(text: str) -> list[set[str]]:
    return [set(words(sentence)) for sentence in sentences(text)]


def _clues(action: Action) -> list[set[str]]:
    """Each value, and the verb together with its first value."""
    values = [set(words(value)) for value in action.arguments]
    return [*values, set(words(action.verb)).union(*values[:1])]
