"""Running one task of a spec, in whichever process it lands."""

import threading
import time
from dataclasses import asdict
from pathlib import Path

from localagent.agents.agent import Agent
from localagent.agents.job import Job, Script
from localagent.agents.policies import at_random
from localagent.core.benchmark import Task
from localagent.core.episode import Episode
from localagent.core.settings import derive_seed
from localagent.core.world import RANDOM
from localagent.experiments.runfolder import Result
from localagent.experiments.spec import MODEL, RunSpec
from localagent.system.user_code import load_function

_one_at_a_time = threading.Lock()
_loaded: list["_Worker"] = []


def run_task(spec: RunSpec, task: Task) -> Result:
    """A fault in the task becomes its failure. A fault in setting up is raised, to stop the run."""
    with _one_at_a_time:
        if not _loaded or _loaded[0].spec != spec:
            _loaded.clear()
            _loaded.append(_Worker(spec))
        worker, started = _loaded[0], time.monotonic()
        try:
            episode = worker.play(task)
        except Exception as error:
            episode = Episode(task.id, (), error=f"{type(error).__name__}: {error}")
        scores = spec.score(task, episode, worker.settings)
        return Result(task, episode, scores, time.monotonic() - started)


def failed(spec: RunSpec, task: Task, error: str) -> Result:
    episode = Episode(task.id, (), error=error)
    return Result(task, episode, spec.score(task, episode, spec.settings()), 0.0)


class _Worker:
    def __init__(self, spec: RunSpec) -> None:
        self.spec, self.settings = spec, spec.settings()
        self._agent = self._script = None
        if spec.policy == MODEL:
            self._agent = Agent(**asdict(spec.model), offline=True, **spec.overrides)
        elif (baseline := spec.world.policies.get(spec.policy, spec.policy)) != RANDOM:
            self._script = Script(load_function(baseline, Path()))

    def play(self, task: Task) -> Episode:
        environment = self.spec.open(task)
        if self._agent:
            return self._agent.run(environment, task_id=task.id)
        script = self._script or Script(at_random(derive_seed(self.settings.seed, task.id)), "act")
        return Job(environment, script, self.settings, task.id).run()
