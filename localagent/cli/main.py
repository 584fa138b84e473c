"""The `localagent` command, and the one place where errors become messages."""

import errno
import io
import logging
import os
import sys

import click

from localagent.cli import (
    ask,
    chat,
    completion,
    demo,
    do,
    doctor,
    evaluate,
    grid,
    index,
    indexes,
    play,
    pull,
    replay,
    report,
    search,
    serve,
    teach,
)
from localagent.cli.interrupts import hear_every_interrupt
from localagent.cli.options import offline_option
from localagent.cli.terminal import say
from localagent.core.errors import LocalAgentError, UsageError
from localagent.retrieval.kept import under_a_run

_REMEDIES = {
    errno.ENOSPC: "Free some space, and run the same command again.",
    errno.EACCES: "Choose a place you may use. LOCALAGENT_HOME moves the downloads.",
    errno.EROFS: "Choose a place you may write to. LOCALAGENT_HOME moves the downloads.",
}


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="localagent")
@offline_option
@click.pass_context
def cli(context: click.Context) -> None:
    """ReAct agents on a laptop with no network. Start with `localagent demo`."""
    if context.invoked_subcommand in ("eval", "grid", "replay", "teach"):
        context.with_resource(under_a_run())


_COMMANDS = (
    ask.ask, ask.check, chat.chat, completion.completion, demo.demo, do.do, doctor.doctor,
    evaluate.evaluate, grid.grid, index.index, indexes.indexes, play.play, pull.pull, replay.replay,
    report.report, search.search, serve.mcp, serve.serve, teach.teach,
)  # fmt: skip
for _command in _COMMANDS:
    cli.add_command(_command)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), err=True, fg="yellow")


def main() -> None:
    hear_every_interrupt()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    log = logging.getLogger("localagent")
    log.handlers, log.propagate = [_Notices()], False
    try:
        cli(prog_name="localagent")
    except LocalAgentError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        where = f": {os.fsdecode(error.filename)}" if isinstance(error.filename, str) else ""
        remedy = _REMEDIES.get(error.errno or 0, "Check the path and the disk.")
        _fail(f"{error.strerror or error}{where}. {remedy}")


def _fail(message: str, status: int = 1) -> None:
    say(f"Error: {message}", err=True, fg="red")
    sys.exit(status)
