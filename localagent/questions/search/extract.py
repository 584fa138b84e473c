"""What one of the planner's actions takes from the pages."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from localagent.core.episode import Support
from localagent.questions.confidence import Signs
from localagent.retrieval.passages import Passage


@dataclass(frozen=True)
class Extract:
    """`text` is None if the pages gave nothing. With no `signs`, it is beyond doubt.

    Its `form` says how the text came from the `quotes`: as a few of their `words`, as the whole
    `quote`, or `computed` over rows. `remark` is for the planner, and `working` for the person.
    `value` is a computed text as the calculator reads it: a table's `(3,5)` may be -3.5.
    """

    text: str | None = None
    quotes: tuple[Support, ...] = ()
    signs: Signs = field(default_factory=dict)
    passages: Sequence[Passage] = ()
    form: Literal["words", "quote", "computed"] = "words"
    remark: str = ""
    working: str = ""
    value: str | None = None

    @property
    def quote(self) -> Support | None:
        return self.quotes[0] if self.quotes else None
