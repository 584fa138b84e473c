"""Tools from MCP servers: local processes, or ones that speak streamable HTTP."""

import json
import logging
import re
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO, Any
from urllib.parse import urlsplit

from localagent.core.calls import Schema
from localagent.core.errors import LocalAgentError
from localagent.envs.tools.addresses import Server
from localagent.envs.tools.schemas import flattened, plain, with_defaults
from localagent.envs.tools.tool import Tool, checked_verb
from localagent.system.hosts import is_local, require_allowed

START_SECONDS = 60
_LINES_SHOWN = 3
_A_FAULT = re.compile(r"(?i)error|cannot|not found|no such|missing|denied|invalid|required|fail")
# Otherwise the SDK prints a traceback for each stray line of a server's output.
logging.getLogger("mcp").addHandler(logging.NullHandler())


@contextmanager
def server_tools(server: Server, skip: Collection[str] = ()) -> Iterator[list[Tool]]:
    """Every tool counts as having side effects, whatever the server says of it."""
    try:
        import mcp  # noqa: F401
        from anyio.from_thread import start_blocking_portal
    except ImportError:
        raise LocalAgentError("--mcp needs the MCP SDK. Run: pip install '.[mcp]'") from None
    if server.url:
        require_allowed(urlsplit(server.url).hostname or "")
    # The server's own messages stay off the terminal, where they could pass for ours.
    with TemporaryFile("w+", errors="replace") as log, start_blocking_portal() as portal:
        connection = ExitStack()
        try:
            client, listed = connection.enter_context(
                portal.wrap_async_context_manager(_connected(server, log))
            )
        except Exception as error:
            raise _not_started(server, error, log) from None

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
async def _connected(server: Server, log: IO[str]) -> AsyncIterator[tuple[Any, list[Any]]]:
    import anyio
    from mcp import Client

    with anyio.fail_after(START_SECONDS) as starting:
        async with AsyncExitStack() as held, Client(await _transport(server, log, held)) as client:
            page = await client.list_tools()
            listed, cursors = {one.name: one for one in page.tools}, set[str | None]([None])
            while page.next_cursor not in cursors:  # An empty cursor is not the end.
                cursors.add(page.next_cursor)
                page = await client.list_tools(cursor=page.next_cursor)
                listed |= {one.name: one for one in page.tools}
            starting.deadline = float("inf")
            yield client, list(listed.values())


async def _transport(server: Server, log: IO[str], held: AsyncExitStack) -> Any:
    from httpx2 import AsyncClient
    from mcp import StdioServerParameters, stdio_client
    from mcp.client.streamable_http import streamable_http_client

    if not server.url:
        program, *arguments = server.command
        started = StdioServerParameters(
            command=program, args=arguments, env=server.variables, cwd=server.folder
        )
        return stdio_client(started, log)

    async def note(response: Any) -> None:
        if response.is_error:  # The SDK's own error does not give the status.
            log.write(f"HTTP error {response.status_code} {response.reason_phrase}\n")

    # A proxy would take the keys and the goal out of the local network.
    is_outside = not is_local(urlsplit(server.url).hostname or "")
    web = AsyncClient(
        headers=server.headers, timeout=None, trust_env=is_outside, event_hooks={"response": [note]}
    )
    await held.enter_async_context(web)
    return streamable_http_client(server.url, http_client=web, keep_open_on_network_error=True)


def _tool(listed: Any, call: Callable[[str, dict[str, Any]], Any]) -> Tool:
    schema, names = flattened(listed.input_schema)

    def run(arguments: dict[str, Any]) -> Any:
        given = {names[keyword]: value for keyword, value in arguments.items()}
        fault = _fault(given, listed.input_schema)
        return f"Error: {fault}" if fault else call(listed.name, given)

    verb = checked_verb(plain(listed.name), listed.description or "", schema, True)
    return Tool(verb, run, settle=lambda arguments: with_defaults(arguments, schema, schema))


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
    """Structured content is added unless the text is that very content."""
    parts = list(map(_part_as_text, result.content))
    text, data = "\n".join(parts), result.structured_content
    if data is not None and not _is_repeated(data, parts):
        text = f"{text}\n{json.dumps(data, ensure_ascii=False)}".lstrip()
    return f"Error: {text}" if result.is_error else text


def _part_as_text(part: Any) -> str:
    if part.type == "resource_link":
        about = f" ({part.description})" if part.description else ""
        return f"Link: {part.name}, at {part.uri}{about}"
    return str(getattr(getattr(part, "resource", part), "text", f"({part.type}, not shown)"))


def _is_repeated(data: Any, parts: list[str]) -> bool:
    """Servers wrap a plain value under one key, and send a list as a part for each item."""
    if any(_spells(part, data) for part in parts):
        return True
    if not (isinstance(data, dict) and list(data) in (["result"], ["content"])):
        return False
    (value,) = data.values()
    items = value if isinstance(value, list) else [value]
    return len(items) == len(parts) > 0 and all(map(_spells, parts, items))


def _spells(text: str, value: Any) -> bool:
    with suppress(ValueError, RecursionError):
        same = json.dumps(json.loads(text), sort_keys=True) == json.dumps(value, sort_keys=True)
        return same or text == value
    return bool(text == value)


def _not_started(server: Server, error: BaseException, log: IO[str]) -> LocalAgentError:
    """Node ends its complaint with a stack and its version, so the last line is not enough."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    log.seek(0)
    lines = [line.rstrip()[:300] for line in log.read(1 << 20).splitlines() if line.strip()]
    faults = [line for line in lines if _A_FAULT.search(line) and not line[0].isspace()]
    said = " / ".join(line.strip() for line in [*dict.fromkeys(faults or lines)][-_LINES_SHOWN:])
    cause = said or str(error) or f"no reply in {START_SECONDS} seconds"
    for secret in (server.url, *server.variables.values(), *server.headers.values()):
        cause = cause.replace(secret, "***") if len(secret) > 7 else cause
    if server.url:
        return LocalAgentError(
            f"The MCP server {server.label!r} did not answer ({cause}). Check that it is running, "
            "and its address. A key goes in the `headers` of an `mcpServers` file."
        )
    return LocalAgentError(
        f"The MCP server {server.label!r} did not start ({cause}). Check that it runs by itself. "
        "It gets only those of your environment variables that you name for it, as NAME=$NAME."
    )
