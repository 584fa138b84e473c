"""`serve` and `mcp`: the page, and the ways in for other programs. Thin layers over `ask`."""
