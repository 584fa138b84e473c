"""A lesson from the student's own play. It needs only the environment's reward.

The student plays, and where it stops gaining points, blind exploring goes on from its best attempt.
Whatever scores best is cleared of needless steps, and becomes the lesson.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace

from localagent.agents.loop import run_attempt
from localagent.core.actions import Action, parse_action
from localagent.core.environment import Environment
from localagent.core.episode import Attempt, thinks
from localagent.core.policy import Decision, Options, Policy
from localagent.core.settings import Settings
from localagent.teaching.clearing import Scored, cleared
from localagent.teaching.demonstrations import Demonstration
from localagent.teaching.exploring import explorer

TEMPERATURE = 0.7
PATIENCE = 25
"""An attempt ends after this many steps without a point."""
WALKS = 40
"""Exploring ends after this many attempts in a row that are no better."""
UNREASONED = "worth a try"
"""The thought for a step that the student did not think of. A reason would be made up."""
NO_POINT = (
    "No try scored. Own play needs a reward that chance can reach, so add easier games, or points "
    "on the way, or write a teacher."
)


def own_lesson(
    task: Environment,
    student: Callable[[int, float], Policy],
    settings: Settings,
    tries: int,
    seed: int,
    known: Sequence[str] = (),
) -> Demonstration | None:
    """None if no try scored. `student` takes a seed and a temperature.

    `known` are the actions of an earlier lesson on this task, which a try must better.
    """
    rng, game = random.Random(seed), _Game(task, settings)
    best = game.play(known)

    def going_on(policy: Policy, start: Sequence[Action]) -> Scored:
        tried = game.play([action.text for action in start], policy)
        if not tried.gains or tried.rank[:2] < best.rank[:2]:
            return best
        return max(best, cleared(tried, game.replay, len(start)), key=lambda one: one.rank)

    for number in range(tries):
        start = _way_on(best, rng) if number else ()
        best, walks = going_on(student(rng.getrandbits(63), TEMPERATURE), start), 0
        while walks < WALKS and not _is_solved(best):
            before = best
            best = going_on(_until_better(explorer(rng), best.reward), _way_on(best, rng))
            walks = 0 if best.rank[:2] > before.rank[:2] else walks + 1
        if _is_solved(best):
            break
    if best.gains and thinks(settings.strategy):
        best = game.play((), _with_thoughts(best.actions, student(seed, 0.0)), patient=True)
    return Demonstration(best.attempt, (True,) * len(best.actions)) if best.gains else None


def _is_solved(best: Scored) -> bool:
    return best.reward == 1 and not best.guesses


def _way_on(best: Scored, rng: random.Random) -> Sequence[Action]:
    """Mostly all of the best attempt. Its last points may lead nowhere, so at times only a part."""
    if best.ended or rng.random() < 0.15:
        return best.actions[: rng.randrange(len(best.actions) or 1)]
    return best.actions


def _until_better(policy: Policy, reward: float) -> Policy:
    return lambda attempt, options: (
        None if (attempt.reward or 0) > reward else policy(attempt, options)
    )


def _with_thoughts(actions: Sequence[Action], student: Policy) -> Policy:
    """The student thinks again, since its first thoughts may tell of steps that were cleared."""

    def decide(attempt: Attempt, options: Options) -> Decision | None:
        if len(attempt.steps) == len(actions):
            return None
        own, action = student(attempt, options), actions[len(attempt.steps)].text
        return own if own and own.action == action else Decision(UNREASONED, action)

    return decide


class _Game:
    def __init__(self, task: Environment, settings: Settings) -> None:
        self._task, self._settings = task, replace(settings, force_answer=False)

    def replay(self, actions: Sequence[Action]) -> Scored:
        return self.play([action.text for action in actions])

    def play(
        self, start: Sequence[str], policy: Policy | None = None, patient: bool = False
    ) -> Scored:
        """Takes the actions of `start`, and lets the policy go on. A malformed step ends it."""
        actions: list[Action] = []
        best = Scored(Attempt(""))

        def keep(attempt: Attempt) -> None:
            nonlocal best
            if (attempt.reward or 0) > best.reward:
                best = Scored(attempt, tuple(actions), (*best.gains, len(actions) - 1))

        def decide(attempt: Attempt, options: Options) -> Decision | None:
            keep(attempt)
            fruitless = len(actions) - max(len(start), len(best.actions))
            if fruitless < 0:
                decision: Decision | None = Decision("", start[len(actions)])
            elif policy and (patient or fruitless < PATIENCE):
                decision = policy(attempt, replace(options, admissible=None))
            else:
                return None
            if not (action := decision and parse_action(decision.action, options.verbs)):
                return None
            actions.append(action)
            return decision

        whole = run_attempt(self._task, decide, self._settings, self._settings.strategy)
        keep(whole)
        is_whole = len(best.actions) == len(actions)
        return replace(best, ended=is_whole and whole.stop_reason == "finished")
