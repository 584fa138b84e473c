"""The ReAct paper's seven methods. Each makes an episode out of attempts."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import count
from time import monotonic
from typing import Any

from localagent.agents.loop import begin, finishing, run_attempt
from localagent.agents.planner import follow_plan
from localagent.agents.policies import ModelPolicy, scripted
from localagent.core.answers import normalise
from localagent.core.approval import Approver, only_harmless
from localagent.core.environment import Environment, briefing_of, concluded
from localagent.core.episode import Attempt, Episode, Method
from localagent.core.errors import LocalAgentError
from localagent.core.language import LanguageModel
from localagent.core.policy import Policy, Watcher
from localagent.core.settings import Settings, derive_seed


def run_episode(
    environment: Environment,
    model: LanguageModel,
    settings: Settings,
    task_id: str,
    watcher: Watcher,
    approver: Approver = only_harmless,
    plan: bool = False,
    around: Callable[[Policy], Policy] = lambda policy: policy,
) -> Episode:
    """With `plan`, the task is split into smaller ones. `around` wraps the model's policy."""
    task = _Task(environment, model, settings, task_id, watcher, approver, around)
    if plan:
        return _planned(task)
    if settings.strategy not in ("act", "react") and not finishing(environment.reset()).verbs:
        raise LocalAgentError(
            f"The strategy {settings.strategy} answers questions, and this task has no finish "
            "action. Use react or act."
        )
    return _STRATEGIES[settings.strategy](task)


@dataclass(frozen=True)
class _Task:
    environment: Environment
    model: LanguageModel
    settings: Settings
    id: str
    watcher: Watcher
    approver: Approver
    around: Callable[[Policy], Policy]

    def attempt(self, method: Method, **changes: Any) -> Attempt:
        policy = self._policy(method, replace(self.settings, **changes))
        attempt = run_attempt(
            self.environment,
            self.around(policy),
            policy.settings,
            method,
            self.watcher,
            self.approver,
        )
        return concluded(self.environment, attempt)

    def chains(self, enough: Callable[[list[int], int], bool]) -> list[Attempt]:
        """Sample chains of thought until `enough(votes for each answer, chains to come)`."""
        total, opening = self.settings.samples, self.environment.reset()
        settings = replace(self.settings, temperature=self.settings.sample_temperature, **_ONE_STEP)
        policy = self._policy("cot", settings)
        prompt, form = policy.request(begin(opening, "cot"), finishing(opening))
        seeds = [derive_seed(policy.seed, "sample", number) for number in range(total)]
        attempts: dict[int, Attempt] = {}
        clock = started = monotonic()
        with closing(self.model.sample(prompt, form, seeds)) as samples:
            for number, decision in samples:
                chain = run_attempt(
                    self.environment,
                    scripted([decision]),
                    settings,
                    "cot",
                    self.watcher,
                    self.approver,
                )
                step = replace(chain.steps[0], seconds=monotonic() - clock)
                attempts[number], clock = replace(chain, steps=(step,)), monotonic()
                counts = sorted(_votes(list(attempts.values())).values(), reverse=True)
                late = (limit := self.settings.max_seconds) is not None and clock - started >= limit
                if late or enough([*counts, 0, 0], total - len(attempts)):
                    break
        return [attempts[number] for number in sorted(attempts)]

    def _policy(self, method: Method, settings: Settings) -> ModelPolicy:
        seed = derive_seed(settings.seed, self.id, method)
        return ModelPolicy(self.model, briefing_of(self.environment), settings, seed, self.watcher)


_ONE_STEP: dict[str, Any] = {"max_steps": 1, "force_answer": False, "max_seconds": None}


def _votes(chains: Sequence[Attempt]) -> Counter[str]:
    return Counter(normalise(chain.answer) for chain in chains if chain.answer is not None)


def _winner(chains: Sequence[Attempt]) -> tuple[int, int]:
    """The first chain with the commonest answer, and its votes. The earliest answer wins a tie."""
    for answer, votes in _votes(chains).most_common(1):
        given = [chain.answer is not None and normalise(chain.answer) == answer for chain in chains]
        return given.index(True), votes
    return 0, 0


def _settled(counts: list[int], remaining: int) -> bool:
    return counts[0] > counts[1] + remaining


def _cot_sc(task: _Task, earlier: tuple[Attempt, ...] = ()) -> Episode:
    chains = task.chains(_settled)
    return Episode(task.id, (*earlier, *chains), len(earlier) + _winner(chains)[0])


def _react_then_cot_sc(task: _Task) -> Episode:
    # A forced answer would use up the last step and hide the switch.
    react = task.attempt("react", force_answer=False)
    return Episode(task.id, (react,)) if react.answer is not None else _cot_sc(task, (react,))


def _cot_sc_then_react(task: _Task) -> Episode:
    half = task.settings.samples / 2

    def enough(counts: list[int], remaining: int) -> bool:
        return counts[0] + remaining < half or (counts[0] >= half and _settled(counts, remaining))

    chains = task.chains(enough)
    chosen, votes = _winner(chains)
    if votes >= half:
        return Episode(task.id, tuple(chains), chosen)
    return Episode(task.id, (*chains, task.attempt("react")))


def _planned(task: _Task) -> Episode:
    method = task.settings.strategy
    if method not in ("act", "react") or not finishing(task.environment.reset()).verbs:
        raise LocalAgentError("A plan needs a task with a finish action, and react or act.")
    numbers = count()

    def run(part: Environment, settings: Settings) -> Attempt:
        one = replace(task, environment=part, settings=settings, id=f"{task.id} {next(numbers)}")
        return one.attempt("act" if method == "act" else "react")

    return Episode(task.id, tuple(follow_plan(task.environment, run, task.settings)))


_STRATEGIES: dict[str, Callable[[_Task], Episode]] = {
    "standard": lambda task: Episode(task.id, (task.attempt("standard", **_ONE_STEP),)),
    "cot": lambda task: Episode(task.id, (task.attempt("cot", **_ONE_STEP),)),
    "cot-sc": _cot_sc,
    "act": lambda task: Episode(task.id, (task.attempt("act"),)),
    "react": lambda task: Episode(task.id, (task.attempt("react"),)),
    "react-then-cot-sc": _react_then_cot_sc,
    "cot-sc-then-react": _cot_sc_then_react,
}
