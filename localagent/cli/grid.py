"""`grid`."""

from pathlib import Path

import click

from localagent.cli import options as shared
from localagent.cli.report import say_report
from localagent.cli.terminal import progress_bars, say_json


@click.command()
@click.argument("file", type=shared.PATH)
@click.option("--out", type=shared.PATH, required=True, metavar="DIR", help="Holds the runs.")
@shared.worker_options
@shared.common_options
def grid(file: Path, out: Path, workers: int, scheduler: str | None, as_json: bool) -> None:
    """Run every model, strategy and seed that a TOML file lists."""
    from localagent.experiments.grid import read_grid
    from localagent.experiments.report import build_report
    from localagent.experiments.runner import evaluate

    asked = read_grid(file)
    with progress_bars() as progress:
        specs = {out / name: spec.resolved(out / name, progress) for name, spec in asked.items()}
        runs = [evaluate(spec, run, workers, scheduler, progress) for run, spec in specs.items()]
    (say_json if as_json else say_report)(build_report(runs))
