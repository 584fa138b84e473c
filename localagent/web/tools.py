"""The MCP server, by which a larger model asks, searches and reads a person's indexes."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from localagent.core.errors import LocalAgentError
from localagent.retrieval.passages import paragraph_starts
from localagent.web.desk import LONGEST_QUESTION, Desk, Question
from localagent.web.library import Library
from localagent.web.replies import answer_json

LONGEST_READ = 12_000
"""In characters."""


def mcp_server(library: Library, desk: Desk) -> Any:
    async def ask(question: str) -> dict[str, Any]:
        """Answer a question from the person's indexed files and Wikipedia, with quotes.

        It can also total or count the rows of a table. `answer` is null if none was found.
        """
        with _explained():
            ticket = desk.submit(Question(question), lambda step: None)
            try:
                return answer_json(await asyncio.wrap_future(ticket.answer))
            finally:
                ticket.stop()

    def search(
        query: Annotated[str, Field(max_length=LONGEST_QUESTION)],
        limit: Annotated[int, Field(ge=1, le=50)] = 10,
    ) -> dict[str, Any]:
        """Find pages by their words or title. Each hit has a passage, and a title for `read`."""
        with _explained():
            return {"hits": library.search(query, limit=limit)}

    def read(title: str, start: Annotated[int, Field(ge=0)] = 0) -> dict[str, Any]:
        """Read a page from its sentence `start`. To read on, give `next` as the start."""
        with _explained():
            page, offset = library.page(title)
        place, text, starts = offset + start, "", paragraph_starts(page)
        while place < len(page.sentences) and len(text) < LONGEST_READ:
            text += "".join(f"\n\n## {name}\n" for name, at in page.sections if at == place)
            text += ("\n" if place in starts else " ") + page.sentences[place]
            place += 1
        following = place - offset if place < len(page.sentences) else None
        source = page.source_of(offset + start)
        return {"title": page.title, "source": source, "text": text.strip(), "next": following}

    server = MCPServer("localagent", log_level="WARNING")
    for tool in (ask, search, read):
        server.add_tool(
            tool, annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False)
        )
    return server


@contextmanager
def _explained() -> Iterator[None]:
    """The SDK hides the message of any other error."""
    try:
        yield
    except (LocalAgentError, OSError) as error:
        raise ToolError(str(error)) from None
