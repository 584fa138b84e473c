"""A small model answers too soon. In a few cases it is first made to write one more call."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from localagent.agents.figures import figures_in
from localagent.core.calls import Call, leaves, read_call
from localagent.core.dialogue import GOAL
from localagent.core.episode import Attempt, Step

CALCULATOR = "calculate"
_A_FIGURE = re.compile(r"\D{0,4}\d[\d.,]*(?: ?[^\W\d]+)?")


@dataclass(frozen=True)
class Afterthought:
    """The model writes a call for this `tool`, or for any. It is made only if it `helps`."""

    tool: str | None
    helps: Callable[[Call], bool]


def afterthought(attempt: Attempt, has_new_figures: bool) -> Afterthought | None:
    """`has_new_figures` says that the answer holds a number which no result gave."""
    if has_new_figures and not attempt.steps:  # It copies the form of an earlier answer.
        return Afterthought(None, lambda call: True)
    made = [step for step in attempt.steps if step.well_formed and step.refusal is None]
    if not (made and made[-1] is attempt.steps[-1] and (last := read_call(made[-1].action))):
        return None
    if failed := [step for step in made if step.observation.startswith("Error")]:
        return _mending(last, made[-1].observation) if failed == made[-1:] else None
    return _working_out(attempt, made, has_new_figures) if last.name != CALCULATOR else None


def _mending(failed: Call, error: str) -> Afterthought:
    """The model apologises for an error, even one that names the value to use."""
    named, old = re.findall(r"[\w-]+(?:[./][\w-]+)*", error), [*leaves(failed.arguments)]

    def helps(call: Call) -> bool:
        return any(value not in old and str(value) in named for value in leaves(call.arguments))

    return Afterthought(failed.name, helps)


def _working_out(attempt: Attempt, made: list[Step], has_new_figures: bool) -> Afterthought | None:
    """It does sums in its head, or gives the price of one apple for that of three."""
    results = figures_in(" ".join(step.observation for step in made))
    asked = figures_in(attempt.task.rpartition(GOAL)[2])
    unused = asked - results - figures_in(" ".join(step.action for step in made)) - {1}
    if not (has_new_figures or (unused and _A_FIGURE.fullmatch(made[-1].observation))):
        return None

    def helps(call: Call) -> bool:
        operands = figures_in(str(call.arguments))
        uses_the_goal = any(one in operands or one / 100 in operands for one in unused)
        return bool(operands & results) and len(operands) > 1 and (has_new_figures or uses_the_goal)

    return Afterthought(CALCULATOR, helps)
