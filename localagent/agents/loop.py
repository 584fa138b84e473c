"""The one loop: decide, act, observe, record."""

import time
from dataclasses import replace

from localagent.agents import guard
from localagent.agents.acting import act
from localagent.core.approval import Approver, only_harmless
from localagent.core.environment import FINISH, Environment, Observation
from localagent.core.episode import Attempt, Method, StopReason
from localagent.core.policy import Options, Policy, Watcher
from localagent.core.settings import Settings


def run_attempt(
    environment: Environment,
    policy: Policy,
    settings: Settings,
    method: Method = "react",
    watcher: Watcher | None = None,
    approver: Approver = only_harmless,
) -> Attempt:
    watcher = watcher or Watcher()
    seen = environment.reset()
    attempt = begin(seen, method)
    watcher.started(attempt)
    started = time.monotonic()
    while True:
        now = time.monotonic()
        reason = _limit(attempt, settings, now - started)
        finish = finishing(seen)
        last_chance = reason or len(attempt.steps) == settings.max_steps - 1
        forced = bool(last_chance and finish.verbs and settings.force_answer)
        if reason and not (forced and reason != "max_steps"):
            return replace(attempt, stop_reason=reason)

        banned = guard.banned(attempt, settings.repeats) if settings.loop_guard else ()
        options = Options(seen.verbs, seen.admissible, banned)
        decision = policy(attempt, finish if forced or _answers_at_once(method) else options)
        if decision is None:
            return replace(attempt, stop_reason="gave_up")

        step, seen = act(environment, seen, decision, approver)
        step = replace(step, seconds=time.monotonic() - now)
        attempt = replace(
            attempt, steps=(*attempt.steps, step), answer=seen.answer, reward=seen.reward
        )
        watcher.stepped(attempt)
        if forced:
            return replace(attempt, stop_reason=reason or "max_steps")
        if seen.done:
            return replace(attempt, stop_reason="finished")


def begin(opening: Observation, method: Method) -> Attempt:
    verbs = finishing(opening).verbs if _answers_at_once(method) else opening.verbs
    return Attempt(opening.text, method, tuple((verb.usage, verb.description) for verb in verbs))


def finishing(seen: Observation) -> Options:
    return Options(tuple(verb for verb in seen.verbs if verb.name == FINISH))


def _answers_at_once(method: Method) -> bool:
    return method in ("standard", "cot")


def _limit(attempt: Attempt, settings: Settings, seconds: float) -> StopReason | None:
    if len(attempt.steps) >= settings.max_steps:
        return "max_steps"
    if settings.max_tokens and sum(s.tokens_written for s in attempt.steps) >= settings.max_tokens:
        return "max_tokens"
    if settings.max_seconds is not None and seconds >= settings.max_seconds:
        return "max_seconds"
    if settings.loop_guard and guard.is_stuck(attempt):
        return "loop"
    return None
