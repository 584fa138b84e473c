"""Tools from an MCP server, which runs as a local process and speaks over its standard streams."""

import logging
import os
import shlex
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager
from functools import partial
from tempfile import TemporaryFile
from typing import IO, Any

from localagent.core.errors import LocalAgentError
from localagent.envs.tools.tool import Tool, checked_verb

START_SECONDS = 60
# Otherwise the SDK prints a traceback for each stray line of a server's output.
logging.getLogger("mcp").addHandler(logging.NullHandler())


@contextmanager
def server_tools(command: str, skip: Collection[str] = ()) -> Iterator[list[Tool]]:
    """Every tool counts as having side effects, whatever the server says of it."""
    try:
        import mcp  # noqa: F401
        from anyio.from_thread import start_blocking_portal
    except ImportError:
        raise LocalAgentError("--mcp needs the MCP SDK. Run: pip install '.[mcp]'") from None
    # The server's own messages stay off the terminal, where they could pass for ours.
    with TemporaryFile("w+", errors="replace") as log, start_blocking_portal() as portal:
        connection = ExitStack()
        try:
            client, listed = connection.enter_context(
                portal.wrap_async_context_manager(_connected(command, log))
            )
        except Exception as error:
            raise _not_started(command, error, log) from None

        def call(name: str, arguments: dict[str, Any]) -> Any:
            pending = portal.start_task_soon(client.call_tool, name, arguments)
            try:
                return _as_text(pending.result())
            finally:
                pending.cancel()

        try:
            yield [
                Tool(
                    checked_verb(one.name, one.description or "", one.input_schema, True),
                    partial(call, one.name),
                )
                for one in listed
                if one.name not in skip
            ]
        finally:
            connection.close()  # Our own errors must not pass through the SDK's task groups.


@asynccontextmanager
async def _connected(command: str, log: IO[str]) -> AsyncIterator[tuple[Any, list[Any]]]:
    import anyio
    from mcp import Client, StdioServerParameters, stdio_client

    program, *arguments = shlex.split(command, posix=os.name != "nt")
    server = StdioServerParameters(command=program, args=arguments, env=dict(os.environ))
    with anyio.fail_after(START_SECONDS) as starting:
        async with Client(stdio_client(server, log)) as client:
            page = await client.list_tools()
            listed = list(page.tools)
            while page.next_cursor:
                page = await client.list_tools(cursor=page.next_cursor)
                listed += page.tools
            starting.deadline = float("inf")
            yield client, listed


def _as_text(result: Any) -> Any:
    parts = [
        getattr(getattr(part, "resource", part), "text", f"({part.type}, not shown)")
        for part in result.content
    ]
    text = "\n".join(parts)
    return f"Error: {text}" if result.is_error else text or result.structured_content


def _not_started(command: str, error: BaseException, log: IO[str]) -> LocalAgentError:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    log.seek(0)
    said = log.read(1 << 20).strip().rpartition("\n")[2][:300]
    cause = said or str(error) or f"no reply in {START_SECONDS} seconds"
    return LocalAgentError(
        f"The MCP server {command!r} did not start ({cause}). Check that it runs by itself."
    )
