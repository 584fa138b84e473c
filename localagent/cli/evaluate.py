"""`eval`."""

from pathlib import Path
from typing import Any

import click

from localagent.cli import options as shared
from localagent.cli.help import ShortHelp
from localagent.cli.report import say_report
from localagent.cli.terminal import keeping_stdout_clean, progress_bars, say_json
from localagent.core.dialogue import Calling
from localagent.core.environment import Shortening
from localagent.envs import benchmarks

_OF_A_KIND = 20
_USUAL = (
    "--data --generated --out --limit --sample --split --index --model --adapter --strategy "
    "--workers --json"
)


@click.command("eval", cls=ShortHelp, usual=_USUAL)
@click.argument("benchmark", metavar="|".join([*benchmarks(), "FILE.py:NAME"]))
@click.option("--data", metavar="PATH|NAME", help="The benchmark's files, or a name from `pull`.")
@click.option("--out", type=shared.PATH, required=True, metavar="RUN", help="The run's folder.")
@click.option("--limit", type=shared.POSITIVE, help="Take the first N tasks.")
@shared.sample_option
@click.option("--split", help="An ALFWorld split, or a shop's: report, tune or train.")
@click.option(
    "--generated",
    metavar="N|KIND[:N]",
    help=f"Make N games or goals. A kind of game alone makes {_OF_A_KIND}.",
)
@click.option("--first-seed", type=int, default=0, help="The first generated task's seed.")
@shared.wording_option
@click.option(
    "--policy",
    default="model",
    metavar="NAME",
    help="Who acts: model, or a baseline such as random, teacher or first-hit.",
)
@shared.goal_options
@shared.corpus_options
@shared.worker_options
@shared.agent_options
@shared.question_options
@shared.settings_options(Calling)
@shared.settings_options(Shortening)
@shared.common_options
def evaluate(out: Path, retry_crashed: bool, as_json: bool, **options: Any) -> None:
    """Run a benchmark into a folder. The same command resumes it."""
    from localagent.experiments.executors import executor
    from localagent.experiments.report import build_report
    from localagent.experiments.runner import run_tasks
    from localagent.experiments.spec import RunSpec
    from localagent.experiments.summary import summarise
    from localagent.retrieval.corpus import corpus_path

    options |= _kind_and_count(options["generated"])
    pages = corpus_path(options["index"], options["corpus"], required=False)
    spec = RunSpec(
        options["benchmark"],
        shared.selection(options, corpus=pages),
        shared.asked_model(options),
        shared.overrides(options),
        options["policy"],
        options["limit"],
        options["sample"],
    )
    execute = executor(options["workers"], options["scheduler"])
    with keeping_stdout_clean(as_json), progress_bars() as progress:
        run = run_tasks(spec.resolved(progress), out, execute, progress, retry_crashed)
    if as_json:
        say_json(summarise(run).to_json())
    else:
        say_report(build_report([run]))


def _kind_and_count(generated: str | None) -> dict[str, Any]:
    if generated is None:
        return {}
    kind, _, count = generated.rpartition(":")
    if count[:1].isalpha() and not kind:
        kind, count = count, str(_OF_A_KIND)
    if not count.isdecimal() or not int(count):
        raise click.BadParameter(
            "Give a number from 1, as in 20 or simple:20.", param_hint="--generated"
        )
    return {"generated": int(count), "task": kind or None}
