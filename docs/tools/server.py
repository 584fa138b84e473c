"""An MCP server with one tool."""

from mcp.server import MCPServer

server = MCPServer("weather")


@server.tool()
def temperature(city: str) -> str:
    """Gives the temperature in a city."""
    return {"Oslo": "3 degrees", "Rome": "17 degrees"}.get(city, "unknown")


server.run()
