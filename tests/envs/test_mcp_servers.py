"""The ways to name MCP servers."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

from localagent import LocalAgentError, Toolbox
from localagent.core.actions import parse_action
from localagent.envs.tools.addresses import servers_in

pytest.importorskip("mcp")
WEATHER = {"command": sys.executable, "args": [str(ROOT / "docs/tools/server.py")]}
GUARDED = """
import sys, uvicorn
from mcp.server import MCPServer
from starlette.responses import Response
server = MCPServer("x")
@server.tool()
def double(n: int) -> int:
    return 2 * n
inner = server.streamable_http_app()
async def app(scope, receive, send):
    is_known = scope["type"] != "http" or (b"authorization", b"Bearer hunter22") in scope["headers"]
    await (inner if is_known else Response(status_code=401))(scope, receive, send)
uvicorn.run(app, fd=int(sys.argv[1]), log_level="critical")
"""


def listing(key="mcpServers", encoding="utf-8", **servers):
    Path("my servers.json").write_text(json.dumps({key: servers, "theme": "dark"}), encoding)
    return "my servers.json"


def call(toolbox, text):
    return toolbox.step(parse_action(text, toolbox.verbs)).text


def test_two_servers_in_a_file_may_share_a_tools_name():
    servers = listing(north=WEATHER, south=WEATHER, off={"command": "gone", "disabled": True})
    with Toolbox("g", mcp=[servers]) as toolbox:
        assert [verb.name for verb in toolbox.verbs[:2]] == [
            "north_temperature",
            "south_temperature",
        ]
        assert call(toolbox, 'south_temperature(city="Oslo")') == "3 degrees"


@pytest.mark.parametrize(("key", "encoding"), [("mcpServers", "utf-8-sig"), ("servers", "utf-16")])
def test_a_files_variables_are_filled_in(key, encoding, monkeypatch):
    monkeypatch.setenv("MINE", "a")
    entry = {"command": "x", "args": ["${MINE}", "${GONE:-b}"], "env": {"K": "${env:MINE}", "N": 1}}
    (server,) = servers_in(listing(key, encoding, one=entry))
    assert (server.command, server.variables) == (("x", "a", "b"), {"K": "a", "N": "1"})


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({}, "no `command` and no `url`"),
        ({"command": "x", "args": "y"}, "one.args"),
        ({"type": "sse", "url": "http://localhost/sse"}, "old SSE transport"),
        ({"command": "${GONE}"}, "GONE, which is not set"),
        ({"command": "x", "disabled": True}, "no server that is turned on"),
        ({"url": "https://tools.invalid/mcp"}, "Offline mode allows only localhost"),
    ],
)
def test_a_fault_in_the_file_is_named(entry, cause):
    with pytest.raises(LocalAgentError, match=cause):
        Toolbox("g", mcp=[listing(one=entry)])


def test_the_cause_is_shown_though_a_stack_follows_it():
    said = "Error: Cannot find module 'x'\\n    at load (node:1)\\n\\nNode.js v22"
    with pytest.raises(LocalAgentError, match=r"did not start \(Error: Cannot find module 'x'\)"):
        Toolbox("g", mcp=[listing(one=WEATHER | {"args": ["-c", f'exit("{said}")']})])


def test_a_server_over_http_gets_its_key_and_may_go_away(monkeypatch):
    monkeypatch.setenv("KEY", "hunter22")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url, fd = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", listener.fileno()
        server = subprocess.Popen([sys.executable, "-c", GUARDED, str(fd)], pass_fds=[fd])
    try:
        with pytest.raises(LocalAgentError, match=r"did not answer \(HTTP error 401") as refused:
            Toolbox("g", mcp=[f"{url}?key=private"])
        assert "private" not in str(refused.value)
        entry = {"type": "http", "url": url, "headers": {"Authorization": "Bearer ${KEY}"}}
        with Toolbox("g", mcp=[listing(one=entry)]) as toolbox:
            assert call(toolbox, "double(n=21)") == "42"
            server.kill()
            server.wait()
            assert call(toolbox, "double(n=1)").startswith("Error")
    finally:
        server.kill()
        server.wait()
