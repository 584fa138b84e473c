"""`report`."""

from pathlib import Path
from typing import Any

import click

from localagent.cli import options as shared
from localagent.cli.terminal import say, say_json, say_table
from localagent.system.files import write_text


@click.command()
@click.argument("folders", type=shared.PATH, nargs=-1, required=True, metavar="RUN...")
@click.option("--html", type=shared.PATH, metavar="FILE", help="Write charts and every episode.")
@click.option("--csv", type=shared.PATH, metavar="FILE", help="Write a row for each run.")
@click.option("--episodes-csv", type=shared.PATH, metavar="FILE", help="Write a row for each task.")
@shared.common_options
def report(
    folders: tuple[Path, ...],
    html: Path | None,
    csv: Path | None,
    episodes_csv: Path | None,
    as_json: bool,
) -> None:
    """Tabulate runs, and compare each with the first."""
    from localagent.experiments import export
    from localagent.experiments.report import build_report
    from localagent.experiments.runfolder import read_run

    runs = [read_run(folder) for folder in folders]
    built = build_report(runs)
    if html:
        write_text(html, export.html(built, runs))
    if csv:
        write_text(csv, export.runs_csv(built))
    if episodes_csv:
        write_text(episodes_csv, export.episodes_csv(built, runs))
    (say_json if as_json else say_report)(built)


def say_report(built: dict[str, Any]) -> None:
    from localagent.experiments.report import tables

    for table in tables(built):
        say_table(table.title, table.header, table.rows)
    for warning in built["warnings"]:
        say(f"Warning: {warning}", err=True, fg="yellow")
