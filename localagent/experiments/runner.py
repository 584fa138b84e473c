"""Running tasks into a run folder."""

import logging
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from localagent.core.benchmark import Task
from localagent.experiments.manifest import Manifest
from localagent.experiments.runfolder import SUMMARY, HashOfFirst, Result, Run, open_run
from localagent.experiments.spec import RunSpec
from localagent.experiments.summary import summarise
from localagent.system.files import write_json
from localagent.system.progress import Progress, quietly

Executor = Callable[[RunSpec, list[Task]], Generator[Result, None, None]]
log = logging.getLogger("localagent")


@contextmanager
def recording(
    out: Path, manifest: Manifest, hash_of_first: HashOfFirst = lambda count: None
) -> Iterator[Run]:
    """The one way to store episodes: `add` each to the run. The summary is written at the end."""
    with open_run(out, manifest, hash_of_first) as run:
        yield run
        write_json(out / SUMMARY, summarise(run).to_json())


def run_tasks(
    spec: RunSpec,
    out: Path,
    execute: Executor,
    progress: Progress = quietly,
    retry_crashed: bool = False,
) -> Run:
    """Run the tasks that `out` doesn't hold yet. The spec must be `resolved`."""
    tasks, data_hash = spec.tasks()
    with recording(out, spec.manifest(len(tasks), data_hash), spec.hash_of_first) as run:
        if retry_crashed:
            asked = {task.id for task in tasks}
            run.results[:] = [
                r for r in run.results if not (r.episode.error and r.task.id in asked)
            ]
        done = {result.task.id for result in run.results}
        left = [task for task in tasks if task.id not in done]
        total, metric = len(done) + len(left), spec.benchmark.headline
        correct = sum(map(run.is_correct, run.results))
        progress(out.name, len(done), total)
        with closing(execute(spec, left)) as results:
            for result in results:
                run.add(result)
                if result.episode.error:
                    log.warning("Task %s failed: %s", result.task.id, result.episode.error)
                correct += run.is_correct(result)
                share = correct / len(run.results)
                progress(f"{out.name} | {metric} {share:.1%}", len(run.results), total)
    if crashed := sum(bool(result.episode.error) for result in run.results):
        log.warning("%d crashed, and count as failures. --retry-crashed runs them again.", crashed)
    return run
