"""Running a plan into a run folder."""

import logging
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from localagent.core.download import Progress, quietly
from localagent.core.files import write_json
from localagent.experiments.plan import Plan
from localagent.experiments.pools import on_cluster, on_processes
from localagent.experiments.runfolder import SUMMARY, Run, open_run
from localagent.experiments.scoring import HEADLINES
from localagent.experiments.summary import summarise
from localagent.llm.threads import default_threads

log = logging.getLogger("localagent")


def evaluate(
    plan: Plan,
    out: Path,
    workers: int = 1,
    scheduler: str | None = None,
    progress: Progress = quietly,
) -> Run:
    """Run the plan's tasks that `out` doesn't hold yet."""
    plan.check()
    tasks, data_hash = plan.tasks()
    with open_run(out, plan.manifest(len(tasks), data_hash)) as run:
        done = {result.task.id for result in run.results}
        left = [task for task in tasks if task.id not in done]
        if left:
            (out / SUMMARY).unlink(missing_ok=True)
        if scheduler and left:
            results = on_cluster(plan, left, scheduler)
        else:
            threads = plan.threads or max(1, default_threads() // workers)
            results = on_processes(replace(plan, threads=threads), left, workers)
        total, metric = len(done) + len(left), HEADLINES[plan.benchmark]
        progress(out.name, len(done), total)
        with closing(results):
            for result in results:
                run.add(result)
                if result.episode.error:
                    log.warning("Task %s failed: %s", result.task.id, result.episode.error)
                share = sum(result.correct for result in run.results) / len(run.results)
                progress(f"{out.name} | {metric} {share:.1%}", len(run.results), total)
        write_json(out / SUMMARY, summarise(run))
        return run
