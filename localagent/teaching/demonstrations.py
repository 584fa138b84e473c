"""Demonstrations: attempts in which some or all of the steps are worth imitating."""

import random
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from localagent.agents.loop import run_attempt
from localagent.core.answers import is_false_match
from localagent.core.environment import Environment
from localagent.core.episode import METHODS, Attempt, Step, acts, thinks
from localagent.core.errors import LocalAgentError
from localagent.core.policy import Commitment, Decision, Mistake, Options, Policy
from localagent.core.settings import Settings
from localagent.core.validate import from_stored


@dataclass(frozen=True)
class Demonstration:
    """A step that is not `taught` is a mistake: the student reads it, and learns what follows.

    `corrections` gives the teacher's own step for each number at which the student chose another.
    """

    attempt: Attempt
    taught: tuple[bool, ...]
    corrections: tuple[tuple[int, Step], ...] = ()

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> "Demonstration":
        return from_stored(cls, record, "A demonstration", "Delete the adapter's work folder.")


def demonstrate(
    environment: Environment,
    teacher: Policy,
    settings: Settings,
    method: str,
    student: Policy | None = None,
    mistakes: int = 0,
) -> Demonstration:
    """The teacher plays. The `student` may overrule it `mistakes` times, and the teacher recovers.

    After two mistakes running, the teacher takes the next step, so that the game moves on.
    """
    taught: list[bool] = []
    corrections: list[tuple[int, Step]] = []

    def decide(attempt: Attempt, options: Options) -> Decision | None:
        right = teacher(attempt, options)
        if right is None:
            return None
        may_err = len(corrections) < mistakes and taught[-2:] != [False, False]
        tried = student(attempt, options) if student and may_err else None
        if tried is None or _agrees(tried, right):
            taught.append(not isinstance(right, Mistake))
            return right
        if not isinstance(right, Mistake):
            corrections.append((len(taught), Step(right.thought, right.action, "")))
        taught.append(False)
        return tried

    attempt = run_attempt(environment, decide, replace(settings, force_answer=False), method)
    kept = (wanted and step.well_formed for wanted, step in zip(taught, attempt.steps, strict=True))
    return Demonstration(attempt, tuple(kept), tuple(corrections))


def _agrees(tried: Decision, right: Decision) -> bool:
    same_course = tried.thought == right.thought or not isinstance(right, Commitment)
    return tried.action == right.action and same_course


def slipping(teacher: Policy, chance: float, seed: int) -> Policy:
    """A teacher that now and then follows the right thought with a random valid action."""
    rng = random.Random(seed)

    def decide(attempt: Attempt, options: Options) -> Decision | None:
        right = teacher(attempt, options)
        if right is None or not options.admissible or rng.random() >= chance:
            return right
        action = rng.choice(options.admissible)
        return right if action == right.action else Mistake(right.thought, action)

    return decide


@dataclass(frozen=True)
class Recording:
    """A run's successful episodes, with the names of its environment and its kind of search."""

    environment: str
    search: str
    demonstrations: list[Demonstration]


def from_run(folder: Path, method: str) -> Recording:
    from localagent.experiments.runfolder import read_run

    run = read_run(folder)
    attempts = [
        result.episode.result
        for result in run.results
        if run.is_correct(result) and not is_false_match(result.episode.answer, result.task.labels)
    ]
    if not attempts:
        raise LocalAgentError(f"The run {folder} has no successful episode. Give another run.")
    for attempt in attempts:
        has_thoughts = all(step.thought for step in attempt.steps if step.well_formed)
        same_actions = attempt.method in METHODS and acts(attempt.method) == acts(method)
        if same_actions and (has_thoughts or not thinks(method)):
            continue
        fitting = "act" if acts(attempt.method) else "standard"
        raise LocalAgentError(
            f"The episodes in {folder} cannot teach {method}: they lack its thoughts or actions. "
            f'Set strategy = "{fitting}" under [settings].'
        )
    demonstrations = [
        Demonstration(replace(attempt, method=method), tuple(s.well_formed for s in attempt.steps))
        for attempt in attempts
    ]
    search = run.manifest.settings.get("search", "plain")
    return Recording(run.manifest.environment, search, demonstrations)
