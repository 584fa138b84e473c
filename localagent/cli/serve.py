"""`serve` and `mcp`."""

import os
import re
import secrets
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

import click

from localagent.cli import options as shared
from localagent.cli.ask import load_answerer
from localagent.cli.help import ShortHelp
from localagent.cli.terminal import say
from localagent.core.errors import LocalAgentError

if TYPE_CHECKING:
    from localagent.agents.agent import Agent
    from localagent.retrieval.corpus import Corpus
    from localagent.system.progress import Progress
    from localagent.web.desk import Desk
    from localagent.web.library import Library

_USUAL = "--index --corpus --model --confidence --reader --threads --offline"


@click.command(cls=ShortHelp, usual=f"--port --host {_USUAL}")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8765, help="0 takes any free port. [8765]"
)
@click.option("--host", default="127.0.0.1", help="The address to listen on. [127.0.0.1]")
@shared.serving_options
def serve(port: int, host: str, **options: Any) -> None:
    """Keep the models loaded behind a page to ask in, and an API like OpenAI's.

    It prints its address, with a new token each time. LOCALAGENT_TOKEN fixes the token.
    """
    from localagent.web.guard import LOOPBACK
    from localagent.web.server import listening, server_for

    token = os.environ.get("LOCALAGENT_TOKEN") or secrets.token_urlsafe(24)
    if not re.fullmatch("[!-~]+", token):
        raise LocalAgentError("LOCALAGENT_TOKEN must be ASCII, with no spaces. Change it.")
    if not host:
        raise LocalAgentError("--host is empty. Leave it out, or give an address.")
    server = server_for(*_served(options), host, token)
    with listening(host, port) as listener, suppress(KeyboardInterrupt):
        name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        address = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
        say(f"Open {address}/?token={quote(token, safe='')}")
        say(
            f"Other programs use {address}/v1, with that token as their key. Ctrl-C stops.",
            err=True,
        )
        if host not in LOOPBACK:
            say("Other machines can reach it, and nothing is encrypted.", err=True, fg="yellow")
        server.run([listener])


@click.command(cls=ShortHelp, usual=_USUAL)
@shared.serving_options
def mcp(**options: Any) -> None:
    """Offer `ask`, `search` and `read` to another model, as an MCP server on standard input."""
    if not find_spec("mcp"):
        raise LocalAgentError("This needs the MCP SDK. In the checkout, run: pip install '.[mcp]'")
    from localagent.web.tools import mcp_server

    library, desk = _served(options)
    try:
        mcp_server(library, desk).run()
    finally:
        desk.close()


def _served(options: dict[str, Any]) -> tuple["Library", "Desk"]:
    from localagent.questions.world import world_for
    from localagent.retrieval.corpus import as_paths, corpus_path
    from localagent.web.desk import Desk
    from localagent.web.library import Library

    given, agents = shared.overrides(options), dict[object, "Agent"]()

    def load(corpus: "Corpus", claim: bool, progress: "Progress") -> "Agent":
        world = world_for(claim, given, corpus)
        if (kind := (world.model, world.adapter)) not in agents:
            agents[kind] = load_answerer(options, corpus, claim, progress)
        return agents[kind]

    library = Library(as_paths(corpus_path(options["index"], options["corpus"], required=False)))
    return library, Desk(library, load)
