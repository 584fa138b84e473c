"""The one loop: decide, act, observe, record."""

import time
from dataclasses import replace

from localagent.agents import guard
from localagent.agents.acting import act
from localagent.core.approval import Approver, only_harmless
from localagent.core.environment import FINISH, Environment, Observation
from localagent.core.episode import Attempt, StopReason, acts
from localagent.core.policy import Options, Policy, Watcher
from localagent.core.settings import Settings


def run_attempt(
    environment: Environment,
    policy: Policy,
    settings: Settings,
    method: str = "react",
    watcher: Watcher | None = None,
    approver: Approver = only_harmless,
    note: str = "",
) -> Attempt:
    watcher = watcher or Watcher()
    seen = environment.reset()
    attempt = replace(begin(seen, method), note=note)
    watcher.started(attempt)
    started = time.monotonic()
    while True:
        now = time.monotonic()
        limit, finish = _limit(attempt, settings, now - started), finishing(seen)
        steps_left = settings.max_steps - len(attempt.steps)
        can_force = settings.force_answer and bool(finish.verbs) and steps_left > 0
        forced = can_force and (limit is not None or steps_left == 1)
        if limit and not forced:
            return replace(attempt, stop_reason=limit)

        banned = guard.banned(attempt, settings.repeats, seen.futile) if settings.loop_guard else ()
        options = Options(seen.verbs, seen.admissible, banned, seen.verbs, seen.futile)
        must_finish = forced or not acts(method)
        decision = policy(attempt, finish if must_finish else options)
        if decision is None:
            return replace(attempt, stop_reason="gave_up")

        step, seen = act(environment, seen, decision, approver)
        step = replace(step, seconds=time.monotonic() - now)
        attempt = replace(
            attempt, steps=(*attempt.steps, step), answer=seen.answer, reward=seen.reward
        )
        watcher.stepped(attempt)
        if forced:
            return replace(attempt, stop_reason=limit or "max_steps")
        if seen.done:
            return replace(attempt, stop_reason="finished")


def begin(opening: Observation, method: str) -> Attempt:
    verbs = opening.verbs if acts(method) else finishing(opening).verbs
    return Attempt(opening.text, method, tuple((verb.usage, verb.about) for verb in verbs))


def finishing(seen: Observation) -> Options:
    return Options(tuple(verb for verb in seen.verbs if verb.name == FINISH), listed=seen.verbs)


def _limit(attempt: Attempt, settings: Settings, seconds: float) -> StopReason | None:
    if len(attempt.steps) >= settings.max_steps:
        return "max_steps"
    written = sum(step.tokens_written for step in attempt.steps)
    if settings.max_tokens and written >= settings.max_tokens:
        return "max_tokens"
    if settings.max_seconds is not None and seconds >= settings.max_seconds:
        return "max_seconds"
    if settings.loop_guard and guard.is_stuck(attempt):
        return "loop"
    return None
