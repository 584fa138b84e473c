"""Running one task of a plan, in whichever process it lands."""

import threading
import time
from pathlib import Path

from localagent.agents.agent import Agent
from localagent.agents.loop import run_attempt
from localagent.agents.policies import at_random
from localagent.core.episode import Episode
from localagent.core.references import load_function
from localagent.core.settings import derive_seed
from localagent.experiments.plan import Plan
from localagent.experiments.runfolder import Result
from localagent.experiments.scoring import score
from localagent.experiments.tasks import Task
from localagent.retrieval.corpus import Corpus

_one_at_a_time = threading.Lock()
_loaded: list["_Worker"] = []


def run_task(plan: Plan, task: Task) -> Result:
    """A fault in the task becomes its failure. A fault in setting up is raised, to stop the run."""
    with _one_at_a_time:
        if not _loaded or _loaded[0].plan != plan:
            _loaded.clear()
            _loaded.append(_Worker(plan))
        started = time.monotonic()
        try:
            episode = _loaded[0].play(task)
        except Exception as error:
            return failed(
                plan, task, f"{type(error).__name__}: {error}", time.monotonic() - started
            )
        scores = score(plan.benchmark, task, episode, _loaded[0].settings)
        return Result(task, episode, scores, time.monotonic() - started)


def failed(plan: Plan, task: Task, error: str, seconds: float = 0.0) -> Result:
    episode = Episode(task.id, (), error=error)
    return Result(task, episode, score(plan.benchmark, task, episode, plan.settings()), seconds)


class _Worker:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.settings, self.corpus = plan, plan.settings(), Corpus(plan.corpus)
        self.agent = self.script = None
        if plan.model:
            self.agent = Agent(
                plan.model, plan.adapter, threads=plan.threads, context=plan.context,
                gpu_layers=plan.gpu_layers, offline=True, **plan.overrides,
            )  # fmt: skip
        elif plan.policy != "random":
            self.script = load_function(plan.policy, Path())

    def play(self, task: Task) -> Episode:
        environment = self.plan.environment(task, self.corpus)
        if self.agent:
            return self.agent.run(environment, task_id=task.id)
        policy = self.script or at_random(derive_seed(self.settings.seed, task.id))
        attempt = run_attempt(environment, policy, self.settings, "react" if self.script else "act")
        return Episode(task.id, (attempt,))
