"""Running tasks into a run folder."""

import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from localagent.experiments.executors import on_cluster, on_processes
from localagent.experiments.manifest import Manifest
from localagent.experiments.runfolder import SUMMARY, Run, open_run
from localagent.experiments.spec import RunSpec
from localagent.experiments.summary import summarise
from localagent.llm.threads import default_threads
from localagent.system.files import write_json
from localagent.system.progress import Progress, quietly

log = logging.getLogger("localagent")


@contextmanager
def recording(out: Path, manifest: Manifest) -> Iterator[Run]:
    """The one way to store episodes: `add` each to the run. The summary is written at the end."""
    with open_run(out, manifest) as run:
        yield run
        write_json(out / SUMMARY, summarise(run).to_json())


def evaluate(
    spec: RunSpec,
    out: Path,
    workers: int = 1,
    scheduler: str | None = None,
    progress: Progress = quietly,
) -> Run:
    """Run the tasks that `out` doesn't hold yet. The spec must be `resolved`."""
    tasks, data_hash = spec.tasks()
    with recording(out, spec.manifest(len(tasks), data_hash)) as run:
        done = {result.task.id for result in run.results}
        left = [task for task in tasks if task.id not in done]
        if scheduler and left:
            results = on_cluster(spec, left, scheduler)
        else:
            threads = spec.model.threads or max(1, default_threads() // workers)
            model = replace(spec.model, threads=threads)
            results = on_processes(replace(spec, model=model), left, workers)
        total, metric = len(done) + len(left), spec.benchmark.headline
        progress(out.name, len(done), total)
        with closing(results):
            for result in results:
                run.add(result)
                if result.episode.error:
                    log.warning("Task %s failed: %s", result.task.id, result.episode.error)
                share = sum(map(run.is_correct, run.results)) / len(run.results)
                progress(f"{out.name} | {metric} {share:.1%}", len(run.results), total)
    return run
