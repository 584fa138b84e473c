"""An attempt as a dialogue, for a model that has its own way of calling tools."""

import re
from collections.abc import Callable
from dataclasses import replace

from localagent.agents.prompt import Prompting, clipped, first_kept, room_left
from localagent.core.calls import read_call
from localagent.core.dialogue import DATE, GOAL, TODAY, Calling, Dialogue, ToolCaller, Turn
from localagent.core.environment import FINISH, Briefing
from localagent.core.episode import Attempt, Step
from localagent.core.language import StepForm
from localagent.core.policy import Decision, Options
from localagent.core.settings import Settings

_EARLIER = re.compile(r"(?ms)^Earlier: (.*?) \((.*?)\)$(?=\nEarlier: |\Z)")
_MARKUP = 32
"""At most so many tokens stand around a turn."""


def uses_own_format(
    briefing: Briefing, settings: Settings, calls_tools: Callable[[bool], bool]
) -> bool:
    """A person's own instructions and examples are written for our prompt."""
    prompting = settings.of(Prompting)
    is_ours = prompting.instructions is None and prompting.examples is None
    chosen = settings.of(Calling).own_format
    is_allowed = chosen is not False and settings.grammar != "off"
    return briefing.takes_calls and is_ours and is_allowed and calls_tools(bool(chosen))


def take_turn(
    attempt: Attempt,
    settings: Settings,
    form: StepForm,
    model: ToolCaller,
    seed: int,
) -> Decision:
    """A small model that is told the date reaches for the calendar, whatever it was asked.

    So it is told only once it has written a date, and then it takes that turn again.
    """

    def dialogue(dated: bool) -> Dialogue:
        fixed = _opening(attempt, form.options, dated)
        room = room_left(model.measure(fixed), attempt, settings, model.context_size)
        results = [clipped(step.observation, room // 3, model.count) for step in attempt.steps]
        turns = tuple(map(_turn, attempt.steps, results))
        sizes = [model.count(f"{turn.text} {turn.call} {turn.result}") + _MARKUP for turn in turns]
        return replace(fixed, turns=turns[first_kept(sizes, room) :])

    def guesses_a_date(action: str) -> bool:
        dates = [] if action.startswith(FINISH) else DATE.findall(action)
        return any(day not in TODAY.sub("", attempt.task) for day in dates)

    is_dated = any(guesses_a_date(step.action) for step in attempt.steps)
    first = model.converse(dialogue(is_dated), form, seed)
    if is_dated or not (TODAY.search(attempt.task) and guesses_a_date(first.action)):
        return first
    return model.converse(dialogue(True), form, seed).after(first)


def _opening(attempt: Attempt, options: Options, dated: bool) -> Dialogue:
    before, label, goal = attempt.task.rpartition(f"\n{GOAL}")
    day, earlier = TODAY.search(f"{before}\n"), _EARLIER.findall(before)
    goal = goal if label else goal.removeprefix(GOAL)
    task = "\n".join([attempt.note, goal, f"({day[0].strip()})" if day and dated else ""]).strip()
    tools = tuple(verb for verb in options.listed if verb.name != FINISH)
    return Dialogue(tools, task, earlier=tuple(earlier))


def _turn(step: Step, result: str) -> Turn:
    """An answer that was refused is words with no call."""
    if not (call := read_call(step.action)):
        return Turn(step.action, None, result)
    if call.name == FINISH:
        return Turn(str(call.arguments.get("answer", "")), None, result)
    return Turn(step.thought, call, result)
