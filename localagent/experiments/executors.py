"""Where a run's tasks are played: here, or by a crew of workers. Each yields results in turn."""

from collections.abc import Generator
from dataclasses import replace
from functools import partial

from localagent.core.benchmark import Task
from localagent.experiments.runfolder import Result
from localagent.experiments.runner import Executor
from localagent.experiments.spec import RunSpec
from localagent.experiments.worker import Worker, failed, run_task
from localagent.llm.threads import default_threads
from localagent.system.crew import Crew


def executor(workers: int, scheduler: str | None) -> Executor:
    return partial(_by_crew, crew=Crew(workers, scheduler))


def in_this_process(spec: RunSpec, tasks: list[Task]) -> Generator[Result, None, None]:
    """For a caller in Python, whose functions and objects no other process may be able to load."""
    if tasks:
        yield from map(Worker(spec).run, tasks)


def _by_crew(spec: RunSpec, tasks: list[Task], crew: Crew) -> Generator[Result, None, None]:
    threads = spec.model.threads or crew.threads_each(default_threads())
    spec = replace(spec, model=replace(spec.model, threads=threads))
    died = partial(failed, spec, error="The worker process died.")
    return crew.spread(partial(run_task, spec), tasks, died)
