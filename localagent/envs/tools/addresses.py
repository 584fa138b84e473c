"""What `--mcp` names: a command, a server's address, or a JSON file that lists several."""

import os
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from localagent.core.errors import LocalAgentError
from localagent.system.files import parse_json, read_text

_ASSIGNMENT = re.compile(r"\s*([A-Za-z_]\w*)=((?:\"[^\"]*\"|'[^']*'|\S)*)")
_REFERENCE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")


@dataclass(frozen=True)
class Server:
    """It has a `command` to start, or a `url`. `label` names it in errors, and holds no secret.
    `prefix` tells its tools from another server's."""

    label: str
    prefix: str
    command: tuple[str, ...] = ()
    variables: dict[str, str] = field(default_factory=dict)
    folder: str | None = None
    url: str = ""
    headers: dict[str, str] = field(default_factory=dict)


class _Entry(BaseModel, coerce_numbers_to_str=True):
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str = Field("", validation_alias=AliasChoices("url", "serverUrl", "httpUrl"))
    headers: dict[str, str] = {}
    type: str = ""
    disabled: bool = False


class _File(BaseModel):
    servers: dict[str, _Entry] = Field(validation_alias=AliasChoices("mcpServers", "servers"))


def servers_in(given: str) -> list[Server]:
    if re.match(r"(?i)https?://", given):
        return [_at(given, {})]
    path = Path(os.path.expanduser(given))  # noqa: PTH111 (Path's raises for an unknown user.)
    if given.lower().endswith(".json") and (" " not in given or os.path.exists(path)):  # noqa: PTH110
        return _listed(path)
    variables, command = _named_variables(given)
    try:
        program, *arguments = split_command(command)
    except ValueError as fault:
        cause = fault if command.strip() else "it is empty"
        raise LocalAgentError(
            f"The MCP server {command!r} did not start ({cause}). Mend its command."
        ) from None
    script = next((word for word in arguments if word.endswith((".py", ".js"))), program)
    return [Server(command, Path(script).stem, (program, *arguments), variables)]


def split_command(command: str, windows: bool = os.name == "nt") -> list[str]:
    """Quotes group words everywhere. On Windows a backslash is part of a path."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if windows:
        words.escape, words.quotes = "", '"'
    return list(words)


def _listed(path: Path) -> list[Server]:
    try:
        entries = _File.model_validate(parse_json(read_text(path, "list of servers"), path)).servers
    except ValidationError as error:
        fault = error.errors()[0]
        raise LocalAgentError(
            f"{path} is not a list of MCP servers ({'.'.join(map(str, fault['loc']))}: "
            f"{fault['msg']}). It needs `mcpServers`, and in each a `command` or a `url`."
        ) from None
    servers = [_server(name, entry, path) for name, entry in entries.items() if not entry.disabled]
    if not servers:
        raise LocalAgentError(f"{path} has no server that is turned on. Add one to `mcpServers`.")
    return servers


def _server(name: str, entry: _Entry, path: Path) -> Server:
    if entry.type == "sse":
        raise LocalAgentError(
            f"{name} in {path} uses the old SSE transport. Give its streamable HTTP address."
        )
    if entry.url:
        return _at(_filled(entry.url), {k: _filled(v) for k, v in entry.headers.items()}, name)
    if not entry.command:
        raise LocalAgentError(f"{name} in {path} has no `command` and no `url`. Give it one.")
    command = tuple(map(_filled, (entry.command, *entry.args)))
    variables = {key: _filled(value) for key, value in entry.env.items()}
    return Server(name, name, command, variables, entry.cwd and _filled(entry.cwd))


def _at(url: str, headers: dict[str, str], name: str = "") -> Server:
    """Some services put a key in the address, so only its host is ever shown."""
    try:
        parts = urlsplit(url)
        host = f"{parts.hostname}:{parts.port}" if parts.port else parts.hostname
    except ValueError:
        host = None
    if not host:
        raise LocalAgentError("Write an MCP server's address as http://HOST:PORT/PATH.")
    return Server(name or host, name or host.replace(".", "_"), url=url, headers=headers)


def _named_variables(command: str) -> tuple[dict[str, str], str]:
    """Each leading `NAME=value` or `NAME=$OURS`, and the rest. The SDK adds PATH and a few more."""
    variables = {}
    while assignment := _ASSIGNMENT.match(command):
        name, value = assignment[1], assignment[2]
        if value[1:] and value[0] == value[-1] and value[0] in "'\"":
            value = value[1:-1]
        if ours := re.fullmatch(r"\$\{?(\w+)\}?", value):
            value = _variable(ours[1])
        variables[name], command = value, command[assignment.end() :].lstrip()
    return variables, command


def _filled(text: str) -> str:
    """`${NAME}`, `${NAME:-default}` and `${env:NAME}` stand for our environment's variables."""
    return _REFERENCE.sub(lambda found: _variable(found[1], found[2]), text)


def _variable(name: str, default: str | None = None) -> str:
    editors = {"workspaceFolder": str(Path.cwd()), "userHome": str(Path.home())}
    if (value := os.environ.get(name, editors.get(name, default))) is None:
        raise LocalAgentError(f"An MCP server is to get ${name}, which is not set. Set it.")
    return value
