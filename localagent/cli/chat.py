"""`chat`."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from localagent.cli import options as shared
from localagent.cli.answers import answer_json, say_cited_answer
from localagent.cli.approval import approval_arguments
from localagent.cli.ask import answer, load_answerer, open_corpus
from localagent.cli.do import open_toolbox
from localagent.cli.editing import edited_line
from localagent.cli.help import ShortHelp
from localagent.cli.live import Live
from localagent.cli.terminal import keeping_stdout_clean, say, say_json
from localagent.core.errors import LocalAgentError
from localagent.envs import world_named
from localagent.questions.answer import Answer
from localagent.system.files import as_text

_IN_FULL = "This model cannot follow a conversation, so ask each question in full."
_GOODBYES = ("quit", "exit", "/quit", "/exit")
Respond = Callable[[str, list[Answer]], Answer]
"""From a line and the answers before it, to its own."""
_USUAL = (
    "--index --corpus --tools --mcp --workspace --model --strategy --abstain --confidence "
    "--json --offline"
)


@click.command(cls=ShortHelp, usual=_USUAL)
@shared.tool_options
@shared.answering_options
def chat(**options: Any) -> None:
    """Ask one thing after another, with the model kept loaded. A pipe gives a question a line.

    With --tools, --mcp or --workspace, each line is a goal, as for `do`.
    """
    acts, as_json = options["tools"] or options["mcp"] or options["workspace"], options["as_json"]
    answers: list[Answer] = []
    failed, interactive = False, sys.stdin.isatty()
    with keeping_stdout_clean(as_json), (_acting if acts else _answering)(options) as reply:
        for line in _typed() if interactive else _piped():
            if (text := line.strip()).lower() in _GOODBYES:
                break
            if not text:
                continue
            try:
                answers.append(reply(text, answers))
            except KeyboardInterrupt:
                if not interactive:
                    raise
                say("\nStopped.", err=True, fg="yellow")
            except LocalAgentError as error:
                failed = True
                say(f"Error: {error}", err=True, fg="red")
            say(err=as_json)
    if as_json:
        say_json(list(map(answer_json, answers)))
    sys.exit(1 if failed and not interactive else 0)


@contextmanager
def _answering(options: dict[str, Any]) -> Iterator[Respond]:
    from localagent.questions.environment import Wikipedia
    from localagent.questions.follow_ups import can_follow

    agent = load_answerer(options, corpus := open_corpus(options))
    if not can_follow(agent, Wikipedia("?", corpus)):
        say(_IN_FULL, err=True)
    yield lambda text, earlier: answer(text, corpus.refreshed(), agent, options, earlier)


@contextmanager
def _acting(options: dict[str, Any]) -> Iterator[Respond]:
    from localagent.questions.follow_ups import recalled
    from localagent.retrieval.corpus import corpus_path

    def reply(text: str, earlier: list[Answer]) -> Answer:
        if toolbox.pages:
            toolbox.pages.corpus.refreshed()
        exchanges = [(one.question, one.text) for one in earlier]
        toolbox.pursue(text, [] if agent.is_taught else recalled(exchanges))
        live = None if options["quiet"] else Live(options["as_json"])
        episode = agent.run(toolbox, watcher=live, **approval_arguments(options, toolbox.preview))
        found = Answer.of(text, episode)
        if not options["as_json"]:
            say_cited_answer(found)
        return found

    corpus = corpus_path(options["index"], options["corpus"], required=False)
    with open_toolbox("Wait for a goal.", corpus, options) as toolbox:
        agent = shared.load_agent(options, world_named("tools"), toolbox.context)
        if agent.is_taught:
            say(_IN_FULL, err=True)
        yield reply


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
