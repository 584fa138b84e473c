"""The loop guard. It reads only what the agent has seen, so it works in any environment."""

from itertools import pairwise

from localagent.core.episode import Attempt, Step

PATIENCE = 8


def banned(attempt: Attempt, repeats: bool, futile: tuple[str, ...]) -> tuple[str, ...]:
    """The actions that already followed the step just taken. Taking one again closes a cycle.

    The `futile` ones are among them, and without `repeats` so is the action just taken.
    """
    actions = [
        after.action
        for before, after in pairwise(attempt.steps)
        if _exchange(before) == _exchange(attempt.steps[-1])
    ]
    if attempt.steps and not repeats:
        actions.append(attempt.steps[-1].action)
    return tuple(dict.fromkeys([*actions, *futile]))


def is_stuck(attempt: Attempt) -> bool:
    """Whether one step came three times running, or `PATIENCE` steps brought nothing new."""
    exchanges = [_exchange(step) for step in attempt.steps]
    if len(exchanges) >= 3 and len(set(exchanges[-3:])) == 1:
        return True
    return len(exchanges) > PATIENCE and set(exchanges) == set(exchanges[:-PATIENCE])


def _exchange(step: Step) -> tuple[str, str]:
    return step.action, step.observation
