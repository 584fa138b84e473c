"""A second look at a call or an answer, which the model may then have to write again."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from localagent.agents.figures import figures_in
from localagent.agents.grounding import narrowed, objection
from localagent.core.actions import Verb
from localagent.core.calls import Call, leaves, read_call
from localagent.core.dialogue import GOAL, tools_among
from localagent.core.environment import FINISH
from localagent.core.episode import Attempt, Step
from localagent.core.policy import Decision, Options, Policy

CALCULATOR = "calculate"
_A_FIGURE = re.compile(r"\D{0,4}\d[\d.,]*(?: ?[^\W\d]+)?")


@dataclass(frozen=True)
class Afterthought:
    """A small model answers too soon. So it first writes a call for this `tool`, or for any.

    That call is made only if it `helps`.
    """

    tool: str | None
    helps: Callable[[Call], bool]


def reviewed(
    decision: Decision, verb: Verb, attempt: Attempt, options: Options, again: Policy | None
) -> Decision:
    """`again` has the model write the step anew. It is None if no grammar holds the model."""

    def among(*verbs: Verb) -> Decision:
        return (again and again(attempt, replace(options, verbs=verbs))) or decision

    call = read_call(decision.action)
    if not call or decision.made_up or options.listed == (verb,):  # With no tool, it cannot check.
        return decision
    if again and (narrower := narrowed(call, verb, attempt)) != verb:
        return among(narrower).after(decision)
    decision = replace(decision, made_up=objection(call, verb, attempt))
    first = _afterthought(attempt, bool(decision.made_up)) if verb.name == FINISH else None
    tools = [tool for tool in tools_among(options) if first and first.tool in (tool.name, None)]
    if not (again and first and tools):
        return decision
    other = among(*tools)
    extra = None if other.made_up else read_call(other.action)
    helps = extra and extra.name != FINISH and first.helps(extra)
    return other.after(decision) if helps else decision.after(other)


def _afterthought(attempt: Attempt, has_new_figures: bool) -> Afterthought | None:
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
