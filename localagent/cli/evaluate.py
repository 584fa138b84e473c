"""`eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from localagent.cli import options as shared
from localagent.cli.report import say_report
from localagent.cli.terminal import keeping_stdout_clean, progress_bars, say_json

if TYPE_CHECKING:
    from localagent.experiments.plan import Plan

_SCRIPTS = {
    ("household", "teacher"): "household_teacher:teach_household",
    ("cooking", "teacher"): "cooking_teacher:teach_cooking",
    ("shop", "teacher"): "shop_teacher:teach_shopping",
    ("shop", "first-hit"): "shop_teacher:buy_first_hit",
}
_AS_GIVEN = (
    "generated", "first_seed", "wording", "near_miss", "limit", "context", "gpu_layers", "threads",
    "human_goals",
)  # fmt: skip


@click.command("eval")
@click.argument("benchmark", metavar="alfworld|textworld|webshop|hotpotqa|fever|FILE.py:NAME")
@click.option("--data", metavar="PATH|NAME", help="The benchmark's files, or a name from `pull`.")
@click.option("--out", type=shared.PATH, required=True, metavar="RUN", help="The run's folder.")
@click.option("--limit", type=shared.POSITIVE, help="Take the first N tasks.")
@click.option("--split", help="An ALFWorld split, or a shop's: report, tune or train.")
@click.option(
    "--generated", type=shared.POSITIVE, help="Make N games in place of --data, or N goals."
)
@click.option("--first-seed", type=int, default=0, help="The first generated task's seed.")
@shared.wording_option
@click.option(
    "--policy", type=click.Choice(["model", "random", "teacher", "first-hit"]), default="model",
    help="Who acts. All but model are baselines.",
)  # fmt: skip
@shared.human_goals_option
@shared.corpus_options
@shared.search_options
@shared.worker_options
@shared.agent_options
@shared.common_options
def evaluate(out: Path, workers: int, scheduler: str | None, as_json: bool, **options: Any) -> None:
    """Run a benchmark into a folder. The same command resumes it."""
    from localagent.experiments import runner
    from localagent.experiments.report import build_report
    from localagent.experiments.summary import summarise

    with keeping_stdout_clean(as_json):
        plan = make_plan(options, out)
        with progress_bars() as progress:
            run = runner.evaluate(plan, out, workers, scheduler, progress)
    if as_json:
        say_json(summarise(run))
    else:
        say_report(build_report([run]))


def make_plan(options: dict[str, Any], out: Path) -> "Plan":
    """Checks the data first, so that a mistake shows before a model is downloaded."""
    from dataclasses import replace

    from localagent.envs.own import absolute, is_reference
    from localagent.experiments.datasets import find_data
    from localagent.experiments.plan import OWN, Plan
    from localagent.experiments.tasks import split_folder

    named = options["benchmark"]
    benchmark, maker = (OWN, absolute(named)) if is_reference(named) else (named, None)
    _check_usage(None if maker else named, options)
    with progress_bars() as progress:
        data = options["data"] and find_data(options["data"], progress=progress)
    if data and benchmark == "alfworld":
        data = split_folder(data, options["split"])
    corpus = shared.corpus_path(options["index"], options["corpus"], required=False)
    plan = Plan(
        benchmark,
        maker=maker,
        data=str(data.absolute()) if data else None,
        split=options["split"],
        corpus=str(corpus.absolute()) if corpus else None,
        overrides=shared.overrides(options),
        **{name: options[name] for name in _AS_GIVEN if name in options},
    )
    plan.check()
    if benchmark not in ("alfworld", "textworld"):
        plan.tasks()
    kind, policy = None if maker else plan.briefing().name, options.get("policy", "model")
    if policy != "model":
        return replace(plan, policy=_baseline(kind, policy))
    model, adapter = shared.model_files(options, kind)
    plan = replace(plan, model=str(model), adapter=str(adapter) if adapter else None)
    return plan.with_search_settled(out)


def _check_usage(benchmark: str | None, options: dict[str, Any]) -> None:
    """A benchmark of None is a user's own environment."""
    from localagent.envs.shop.goals import SPLITS
    from localagent.experiments.plan import ENVIRONMENTS, QUESTIONS

    data, generated, shop = options["data"], options["generated"], benchmark == "webshop"
    if benchmark and benchmark not in ENVIRONMENTS:
        raise click.UsageError(f"Choose from {', '.join(ENVIRONMENTS)}, or give FILE.py:NAME.")
    if options["split"] and not (benchmark == "alfworld" or (shop and data)):
        raise click.UsageError("--split is for the --data of alfworld and webshop.")
    if shop and options["split"] not in (None, *SPLITS):
        raise click.UsageError(f"A shop's --split is one of: {', '.join(SPLITS)}.")
    if options.get("human_goals") and not (shop and data):
        raise click.UsageError("--human-goals is for the --data of webshop.")
    if benchmark is None and (data or not generated):
        raise click.UsageError("Your own environment takes --generated N, and no --data.")
    if benchmark in QUESTIONS and (generated or not data):
        raise click.UsageError("Give --data. Questions cannot be generated.")
    if bool(data) == bool(generated) and not (shop and data):
        raise click.UsageError("Give either --data or --generated.")


def _baseline(kind: str | None, policy: str) -> str:
    if policy == "random" and kind not in ("shop", "questions", "claims"):
        return policy
    if (kind, policy) not in _SCRIPTS:
        raise click.UsageError(f"There is no --policy {policy} for {kind or 'your own'} tasks.")
    return f"localagent.teaching.{_SCRIPTS[kind or '', policy]}"
