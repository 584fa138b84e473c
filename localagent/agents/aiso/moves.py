"""What the seeker can do next."""

from dataclasses import dataclass

FUNCTIONS = ("search", "rewrite", "dense", "link", "answer")
"""`search` and `dense` take the question as it is. `rewrite` is a search with a trained query."""


@dataclass(frozen=True)
class Move:
    function: str
    argument: str = ""
    promise: float = 0.0

    @property
    def verb(self) -> str:
        return "search" if self.function == "rewrite" else self.function

    @property
    def action(self) -> str:
        return f"{self.verb}[{self.argument}]"
