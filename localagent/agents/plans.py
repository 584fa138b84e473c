"""A long goal as small tasks. Planning, each task and the conclusion are attempts of the one loop.

No attempt sees another's transcript. A short note on each task is all that is carried forward.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from localagent.core.actions import Action, call_verb, keyword_arguments
from localagent.core.environment import (
    FINISH,
    GIVE_UP,
    Briefing,
    Environment,
    Observation,
    briefing_of,
)
from localagent.core.episode import Attempt, StopReason
from localagent.core.settings import Settings
from localagent.system.files import bundled, read_text

PLAN_STEPS, TASK_STEPS, MOST_TASKS, NOTE_LENGTH, NOTES_SHOWN = 30, 6, 5, 200, 12
_GIVE_UP = call_verb(
    GIVE_UP,
    "says why this task cannot be done",
    {"properties": {"reason": {"type": "string"}}, "required": ["reason"]},
)

Run = Callable[[Environment, Settings], Attempt]


def follow_plan(environment: Environment, run: Run, settings: Settings) -> list[Attempt]:
    """The limits in `settings` are for all the attempts together. The last gives the answer."""
    goal = environment.reset()
    attempts: list[Attempt] = []
    notes: list[str] = []
    # The user's own prompts are written for the tools.
    once = settings.changed(
        max_steps=1,
        max_tokens=None,
        max_seconds=None,
        force_answer=False,
        instructions=None,
        examples=None,
    )

    def text(request: str) -> str:
        return "\n".join([goal.text, *notes[-NOTES_SHOWN:], request])

    tasks: list[str] | None = None  # None calls for a plan.
    while tasks != [] and not isinstance(left := _left(settings, attempts), str):
        if tasks is None:
            names = ", ".join(verb.name for verb in goal.verbs if verb.name != FINISH)
            request = f"Tools: {names}\n{'Plan what is left.' if notes else 'Plan it.'}"
            planning = _Planning(text(request), least=0 if notes else 1)
            attempts.append(run(planning, once))
            tasks = planning.tasks
            continue
        task = tasks.pop(0)
        attempts.append(tried := run(_Part(environment, text(f"Now do only this: {task}")), left))
        if tried.stop_reason == "finished" and tried.answer is not None:
            notes.append(f"Done: {task} Result: {tried.answer[:NOTE_LENGTH]}")
        else:
            last = tried.answer or (tried.steps[-1].observation if tried.steps else "")
            notes.append(f"Failed: {task} Last seen: {last[:NOTE_LENGTH]}")
            tasks = None

    ending = run(_Part(environment, text("Give the final answer."), concluding=True), once)
    cut_short = _left(settings, attempts) if tasks != [] else None
    return [
        *attempts,
        replace(ending, stop_reason=cut_short) if isinstance(cut_short, str) else ending,
    ]


def _left(settings: Settings, attempts: list[Attempt]) -> Settings | StopReason:
    """The next task's limits, or the limit that was reached. One step is kept for the answer."""
    steps = [step for attempt in attempts for step in attempt.steps]
    moves = settings.max_steps - 1 - len(steps)
    tokens = settings.max_tokens and settings.max_tokens - sum(s.tokens_written for s in steps)
    seconds = settings.max_seconds and settings.max_seconds - sum(s.seconds for s in steps)
    if moves < 1:
        return "max_steps"
    if tokens is not None and tokens < 1:
        return "max_tokens"
    if seconds is not None and seconds <= 0:
        return "max_seconds"
    return replace(
        settings, max_steps=min(moves, TASK_STEPS), max_tokens=tokens, max_seconds=seconds
    )


class _Planning:
    def __init__(self, text: str, least: int) -> None:
        task = {"type": "string", "minLength": 1, "maxLength": NOTE_LENGTH}
        tasks = {"type": "array", "items": task, "minItems": least, "maxItems": MOST_TASKS}
        schema = {"properties": {"tasks": tasks}, "required": ["tasks"]}
        self._verb = call_verb("plan", "lists the tasks, in order", schema)
        self._text, self.briefing = text, _briefing("plan")
        self.tasks: list[str] | None = None

    def reset(self) -> Observation:
        return Observation(self._text, (self._verb,))

    def step(self, action: Action) -> Observation:
        given = keyword_arguments(action, self._verb)["tasks"]
        listed = given if isinstance(given, list) else [given]
        self.tasks = list(dict.fromkeys(str(task) for task in listed))[:MOST_TASKS]
        return Observation("", done=True)


class _Part:
    """The environment under another task."""

    def __init__(self, environment: Environment, text: str, concluding: bool = False) -> None:
        self._environment, self._text, self._concluding = environment, text, concluding
        self.briefing = briefing_of(environment)
        if concluding:
            self.briefing = replace(_briefing("conclude"), takes_calls=self.briefing.takes_calls)

    def reset(self) -> Observation:
        return self._offering(replace(self._environment.reset(), text=self._text))

    def step(self, action: Action) -> Observation:
        if action.verb == _GIVE_UP.name:
            return Observation(str(keyword_arguments(action, _GIVE_UP)["reason"]), done=True)
        return self._offering(self._environment.step(action))

    def _offering(self, seen: Observation) -> Observation:
        finish = tuple(verb for verb in seen.verbs if verb.name == FINISH)
        verbs = (*(verb for verb in seen.verbs if verb.name != GIVE_UP), _GIVE_UP)
        return replace(seen, verbs=finish if self._concluding else verbs)


@cache
def _briefing(name: str) -> Briefing:
    instructions, examples = (
        read_text(bundled("environments", f"plans/{name}.{suffix}"), "prompt")
        for suffix in ("txt", "toml")
    )
    return Briefing(name, instructions, examples=examples)
