"""`eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from localagent.cli import options as shared
from localagent.cli.report import say_report
from localagent.cli.terminal import keeping_stdout_clean, progress_bars, say_json

if TYPE_CHECKING:
    from localagent.experiments.plan import Plan

_TEACHER = "localagent.teaching.household_teacher:teach_household"
_AS_GIVEN = (
    "generated",
    "first_seed",
    "wording",
    "near_miss",
    "limit",
    "context",
    "gpu_layers",
    "threads",
)


@click.command("eval")
@click.argument("benchmark", metavar="alfworld|hotpotqa|fever|FILE.py:NAME")
@click.option("--data", metavar="PATH|NAME", help="The games or questions, or a name from `pull`.")
@click.option("--out", type=shared.PATH, required=True, metavar="RUN", help="The run's folder.")
@click.option("--limit", type=shared.POSITIVE, help="Take the first N tasks.")
@click.option("--split", help="Which ALFWorld split, where --data holds several.")
@click.option(
    "--generated", type=shared.POSITIVE, help="Play N generated games in place of --data."
)
@click.option("--first-seed", type=int, default=0, help="The first generated game's seed.")
@shared.wording_option
@click.option(
    "--policy", type=click.Choice(["model", "random", "teacher"]), default="model",
    help="Who plays the games. random and teacher are baselines.",
)  # fmt: skip
@shared.corpus_options
@shared.near_miss_option
@shared.worker_options
@shared.agent_options
@shared.common_options
def evaluate(out: Path, workers: int, scheduler: str | None, as_json: bool, **options: Any) -> None:
    """Run a benchmark into a folder. The same command resumes it."""
    from localagent.experiments import runner
    from localagent.experiments.report import build_report
    from localagent.experiments.summary import summarise

    with keeping_stdout_clean(as_json):
        plan = make_plan(options)
        with progress_bars() as progress:
            run = runner.evaluate(plan, out, workers, scheduler, progress)
    if as_json:
        say_json(summarise(run))
    else:
        say_report(build_report([run]))


def make_plan(options: dict[str, Any]) -> "Plan":
    """Checks the data first, so that a mistake shows before a model is downloaded."""
    from dataclasses import replace

    from localagent.envs.own import absolute, is_reference
    from localagent.experiments.datasets import find_data
    from localagent.experiments.plan import ENVIRONMENTS, OWN, Plan
    from localagent.experiments.tasks import split_folder

    benchmark, policy = options["benchmark"], options.get("policy", "model")
    game, maker = benchmark == "alfworld", absolute(benchmark) if is_reference(benchmark) else None
    if maker and (policy == "teacher" or options["split"] or not options["generated"]):
        raise click.UsageError("Your own environment takes --generated N, and no teacher or split.")
    if not (maker or benchmark in ENVIRONMENTS):
        raise click.UsageError(f"Choose from {', '.join(ENVIRONMENTS)}, or give FILE.py:NAME.")
    if not (game or maker) and (policy != "model" or options["generated"] or options["split"]):
        raise click.UsageError("--policy, --generated and --split are for alfworld.")
    if (options["data"] is None) == (options["generated"] is None):
        raise click.UsageError(
            "Give either --data or --generated." if game or maker else "Give --data."
        )
    with progress_bars() as progress:
        data = options["data"] and find_data(options["data"], progress=progress)
    if data and game:
        data = split_folder(data, options["split"])
    corpus = shared.corpus_path(options["index"], options["corpus"], required=False)
    plan = Plan(
        OWN if maker else benchmark,
        maker=maker,
        data=str(data.absolute()) if data else None,
        corpus=str(corpus.absolute()) if corpus else None,
        policy=_TEACHER if policy == "teacher" else policy,
        overrides=shared.overrides(options),
        **{name: options[name] for name in _AS_GIVEN if name in options},
    )
    plan.check()
    if data and not game:
        plan.tasks()
    if policy != "model":
        return plan
    model, adapter = shared.model_files(options, game)
    return replace(plan, model=str(model), adapter=str(adapter) if adapter else None)
