"""Tools from an MCP server, which runs as a local process and speaks over its standard streams."""

import json
import logging
import os
import shlex
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO, Any

from localagent.core.calls import Schema
from localagent.core.errors import LocalAgentError
from localagent.envs.tools.schemas import flattened, plain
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
            wanted = (one for one in listed if not {one.name, plain(one.name)} & {*skip})
            yield [_tool(one, call) for one in wanted]
        finally:
            connection.close()  # Our own errors must not pass through the SDK's task groups.


@asynccontextmanager
async def _connected(command: str, log: IO[str]) -> AsyncIterator[tuple[Any, list[Any]]]:
    import anyio
    from mcp import Client, StdioServerParameters, stdio_client

    program, *arguments = split_command(command)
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


def split_command(command: str, windows: bool = os.name == "nt") -> list[str]:
    """Quotes group words everywhere. On Windows a backslash is part of a path."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if windows:
        words.escape, words.quotes = "", '"'
    return list(words)


def _tool(listed: Any, call: Callable[[str, dict[str, Any]], Any]) -> Tool:
    schema, names = flattened(listed.input_schema)

    def run(arguments: dict[str, Any]) -> Any:
        given = {names[keyword]: value for keyword, value in arguments.items()}
        fault = _fault(given, listed.input_schema)
        return f"Error: {fault}" if fault else call(listed.name, given)

    return Tool(checked_verb(plain(listed.name), listed.description or "", schema, True), run)


def _fault(arguments: dict[str, Any], schema: Schema) -> str | None:
    """What the grammar let through. A schema that Python cannot apply is left to the server."""
    from jsonschema import exceptions, validators
    from referencing import Registry

    with suppress(Exception):
        # An empty registry, so that no `$ref` is ever fetched.
        validator = validators.validator_for(schema)(schema, registry=Registry())
        if error := exceptions.best_match(validator.iter_errors(arguments)):
            return f"{'.'.join(map(str, error.absolute_path)) or 'arguments'}: {error.message}"
    return None


def _as_text(result: Any) -> str:
    """Structured content is added unless the text already holds all its values."""
    text = "\n".join(map(_part_as_text, result.content))
    if (data := result.structured_content) and not _is_repeated(data, text):
        text = f"{text}\n{json.dumps(data, ensure_ascii=False)}".lstrip()
    return f"Error: {text}" if result.is_error else text


def _part_as_text(part: Any) -> str:
    if part.type == "resource_link":
        about = f" ({part.description})" if part.description else ""
        return f"Link: {part.name}, at {part.uri}{about}"
    return str(getattr(getattr(part, "resource", part), "text", f"({part.type}, not shown)"))


def _is_repeated(data: Any, text: str) -> bool:
    if isinstance(data, dict | list):
        values = data.values() if isinstance(data, dict) else data
        return bool(text) and all(_is_repeated(value, text) for value in values)
    spellings = (data, json.dumps(data), json.dumps(data, ensure_ascii=False))
    return any(str(spelling) in text for spelling in spellings)


def _not_started(command: str, error: BaseException, log: IO[str]) -> LocalAgentError:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    log.seek(0)
    said = log.read(1 << 20).strip().rpartition("\n")[2][:300]
    cause = said or str(error) or f"no reply in {START_SECONDS} seconds"
    return LocalAgentError(
        f"The MCP server {command!r} did not start ({cause}). Check that it runs by itself."
    )
