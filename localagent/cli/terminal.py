"""Printing. Whatever a model or a page wrote is shown as text, never obeyed."""

import json
import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

import click

from localagent.system.progress import Progress, quietly

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BLANK = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
"""Python calls these printable, yet they leave no mark."""
_LOG_EVERY = 10


def inert(text: str) -> str:
    """Escape sequences and direction overrides would let text rewrite the screen."""
    return _CONTROL.sub("\ufffd", text)


def visible(text: str) -> str:
    """What cannot be seen is spelt as JSON spells it, so that a call keeps its meaning."""
    return "".join(
        c if c.isprintable() and not _BLANK.match(c) else json.dumps(c)[1:-1] for c in text
    )


def say(text: str = "", *, err: bool = False, nl: bool = True, **style: Any) -> None:
    text = click.style(inert(text), **style) if style else inert(text)
    click.echo(text, file=sys.stderr if err else None, nl=nl)


def say_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


@contextmanager
def keeping_stdout_clean(wanted: bool) -> Iterator[None]:
    """Send to standard error whatever a user's code prints, or a process that it starts."""
    if not wanted:
        yield
        return
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


def say_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in header:
        table.add_column(Text(inert(name)), overflow="fold")
    for row in rows:
        table.add_row(*(Text(inert(cell)) for cell in row))
    say(title, bold=True)
    Console(width=None if sys.stdout.isatty() else 250).print(table)
    say()


@contextmanager
def progress_bars(also: Progress = quietly) -> Iterator[Progress]:
    """`also` hears whatever is shown."""
    with _bars() as shown:

        def both(label: str, done: int, total: int | None) -> None:
            shown(label, done, total)
            also(label, done, total)

        yield both


@contextmanager
def _bars() -> Iterator[Progress]:
    """Bars on a terminal, and a line now and then in a log. A label's text after ` | ` may vary."""
    if not sys.stderr.isatty():
        yield _Lines()
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(text_format_no_percentage="{task.completed:,.0f}"),
        bars.TimeRemainingColumn(elapsed_when_finished=True),
    )
    console = Console(stderr=True)
    display = bars.Progress(
        *columns, console=console, speed_estimate_period=300, redirect_stdout=False
    )
    tasks = {}

    def show(label: str, done: int, total: int | None) -> None:
        name = label.partition(" | ")[0]
        if name not in tasks:
            display.start()
            tasks[name] = display.add_task("", total=total, completed=done)
        display.update(tasks[name], description=inert(label), completed=done)

    try:
        yield show
    finally:
        if tasks:
            display.stop()


class _Lines:
    def __init__(self) -> None:
        self._starts: dict[str, tuple[float, int]] = {}
        self._shown = time.monotonic()

    def __call__(self, label: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        began, first = self._starts.setdefault(label.partition(" | ")[0], (now, done))
        if done > first and (done == total or now - self._shown >= _LOG_EVERY):
            self._shown, line = now, f"{label}: {done:,}"
            if total:
                minutes, seconds = divmod(
                    round((now - began) / (done - first) * (total - done)), 60
                )
                line += f" of {total:,}, {minutes}:{seconds:02} left"
            say(line, err=True)
