"""`grid`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from localagent.cli import options as shared
from localagent.cli.evaluate import make_plan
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

    described = read_grid(file)
    plans = {
        name: make_plan(
            _beside(file.parent, asdict(described) | settings | {"model": model}), out / name
        )
        for name, (model, settings) in described.cells().items()
    }
    with progress_bars() as progress:
        runs = [
            evaluate(plan, out / name, workers, scheduler, progress) for name, plan in plans.items()
        ]
    (say_json if as_json else say_report)(build_report(runs))


def _beside(folder: Path, options: dict[str, Any]) -> dict[str, Any]:
    """A value that names a file beside the grid is that file. Any other is a name, or absolute."""
    for key in ("index", "corpus"):
        options[key] = options[key] and folder / options[key]
    for key in ("data", "model", "adapter", "instructions", "examples"):
        if options.get(key) and (folder / options[key]).exists():
            options[key] = str(folder / options[key])
    return options
