"""`localagent mcp`, through the SDK's own client."""

import asyncio
import os

import pytest
from support import COMMAND

mcp = pytest.importorskip("mcp")


def test_a_client_can_ask_search_and_read(aiso_pulled, files):
    arguments = [*COMMAND[1:], "mcp", "--reader", "flan-t5-base"]
    server = mcp.StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ))

    async def use():
        async with mcp.Client(server) as client:

            async def call(name, **arguments):
                return (await client.call_tool(name, arguments)).structured_content

            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == ["ask", "search", "read"]
            assert all(tool.annotations.read_only_hint for tool in tools)

            answer = await call("ask", question="Which hotel is ours?")
            assert answer["quotes"][0]["text"] == "Our hotel is the Oak."
            (hit,) = (await call("search", query="vinegar", limit=1))["hits"]
            assert (await call("read", title=hit["title"]))["text"].endswith("2. Boil it.")

            first = await call("read", title="Trip")
            rest = await call("read", title="Trip", start=first["next"])
            assert (first["text"] + rest["text"]).count("quiet day") == 600
            assert ("## Stay" in rest["text"], rest["next"]) == (True, None)

            refused = await client.call_tool("read", {"title": str(files / ".env")})
            assert refused.is_error and "No page is called" in refused.content[0].text

    asyncio.run(use())
