"""Carrying out a person's own goal, one part after another."""

from collections.abc import Callable
from dataclasses import dataclass

from localagent.core.environment import Environment, Errands
from localagent.core.episode import Episode


@dataclass(frozen=True)
class Outcome:
    """`done` are the parts that the agent says it has finished. `left` tells of all the others."""

    episode: Episode
    done: list[str]
    left: list[str]
    changes: list[str]

    def to_json(self) -> dict[str, list[str]]:
        return {"changes": self.changes, "done": self.done, "left": self.left}


def run_errands(errands: Errands, run: Callable[[Environment], Episode]) -> Outcome:
    """The episode's result is that of the first part that was not finished, or else of the last."""
    episodes = {words: run(errand) for words, errand in errands.parts.items()}
    done = [words for words, episode in episodes.items() if episode.stop_reason == "finished"]
    undone = {words: episode for words, episode in episodes.items() if words not in done}
    left = [f'The agent did not finish "{words}": {e.stop_reason}.' for words, e in undone.items()]
    changes = [
        change
        for words, errand in errands.parts.items()
        for change in errand.changes(episodes[words].result)
    ]
    attempts = tuple(attempt for episode in episodes.values() for attempt in episode.attempts)
    telling = next(iter(undone.values()), [*episodes.values()][-1])
    whole = Episode("goal", attempts, attempts.index(telling.result))
    return Outcome(whole, done, [*left, *errands.left], changes)
