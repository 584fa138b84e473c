"""`report`."""

import os
import shutil
import sys
from contextlib import suppress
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
    """Tabulate runs, or a folder of them, and compare each with the first.

    A FILE of - is standard output.
    """
    from localagent.experiments import export
    from localagent.experiments.report import build_report
    from localagent.experiments.runfolder import runs_in

    printed = sum(_is_stdout(file) for file in (html, csv, episodes_csv) if file)
    if printed + as_json > 1:
        raise click.UsageError("Only one output can go to standard output. Give the others files.")
    runs = [run for folder in folders for run in runs_in(folder)]
    built = build_report(runs)
    if html:
        _write(html, export.html(built, runs))
    if csv:
        _write(csv, export.runs_csv(built))
    if episodes_csv:
        _write(episodes_csv, export.episodes_csv(built, runs))
    if printed:
        _warn(built)
    else:
        (say_json if as_json else say_report)(built)


def _is_stdout(file: Path) -> bool:
    with suppress(OSError):
        return str(file) == "-" or os.path.samestat(file.stat(), os.fstat(sys.stdout.fileno()))
    return False


def _write(file: Path, text: str) -> None:
    if not _is_stdout(file):
        write_text(file, text)
    elif sys.stdout.isatty():
        say(text.replace("\r\n", "\n"), nl=False)
    else:
        click.echo(text.encode(errors="replace"), nl=False)


def say_report(built: dict[str, Any]) -> None:
    from localagent.experiments.tables import tables

    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 250
    for table in tables(built):
        for part in table.within(width):
            say_table(part.title, part.header, part.rows)
    _warn(built)


def _warn(built: dict[str, Any]) -> None:
    for warning in built["warnings"]:
        say(f"Warning: {warning}", err=True, fg="yellow")
