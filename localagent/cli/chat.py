"""`chat`."""

import io
import sys
from collections.abc import Iterator
from typing import Any

import click

from localagent.cli import options as shared
from localagent.cli.answers import answer_json
from localagent.cli.ask import answer, open_corpus
from localagent.cli.editing import edited_line
from localagent.cli.terminal import say, say_json
from localagent.core.errors import LocalAgentError
from localagent.system.files import as_text

_GOODBYES = ("quit", "exit", "/quit", "/exit")


@click.command()
@shared.answering_options
def chat(**options: Any) -> None:
    """Ask one question after another, with the model kept loaded. A pipe gives one a line."""
    from localagent.envs.wikipedia.environment import Wikipedia

    corpus, agent = open_corpus(options), shared.load_agent(options)
    if not agent.talks:
        say("This model cannot follow a conversation, so ask each question in full.", err=True)
    earlier: list[tuple[str, str | None]] = []
    answers, failed, interactive = [], False, sys.stdin.isatty()
    for line in _typed() if interactive else _piped():
        if (text := line.strip()).lower() in _GOODBYES:
            break
        if not text:
            continue
        try:
            question = agent.restate(text, earlier)
            task = Wikipedia(question, corpus, near_miss=options["near_miss"])
            episode = answer(agent, task, options)
        except KeyboardInterrupt:
            if not interactive:
                raise
            say("\nStopped.", err=True, fg="yellow")
        except LocalAgentError as error:
            failed = True
            say(f"Error: {error}", err=True, fg="red")
        else:
            earlier.append((question, episode.answer))
            answers.append({"question": question} | answer_json(episode))
        say(err=options["as_json"])
    if options["as_json"]:
        say_json(answers)
    sys.exit(1 if failed and not interactive else 0)


def _piped() -> Iterator[str]:
    buffer = getattr(sys.stdin, "buffer", None)
    yield from as_text(buffer) if isinstance(buffer, io.BufferedReader) else sys.stdin


def _typed() -> Iterator[str]:
    say("Ask a question. Ctrl-C stops a reply, and Ctrl-D or `quit` ends the chat.", err=True)
    while True:
        try:
            line = edited_line("chat_history")
        except KeyboardInterrupt:
            say(err=True)
        except EOFError:
            say(err=True)
            return
        else:
            yield line
