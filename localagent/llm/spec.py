"""Which model to run, and on what hardware. It is plain data, so that a worker can be handed it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name

from localagent.core.errors import LocalAgentError
from localagent.core.language import LanguageModel
from localagent.llm.adapter import Adapter, find_adapter
from localagent.system.files import sha256_of
from localagent.system.progress import Progress

BACK_ENDS = {
    r"https?://.*": "localagent.llm.server:SERVER",
    r".+\.py:\w+": "localagent.llm.custom:CUSTOM",
    r".*": "localagent.llm.gguf_files:GGUF",
}
"""The first pattern that fits a model's name gives its back end."""


@dataclass(frozen=True)
class BackEnd:
    find: Callable[[str, bool, Progress], str]
    """From a name, and whether downloads are forbidden, to a name that works from any folder."""
    load: Callable[["ModelSpec"], LanguageModel]
    sha256: Callable[[str], str]
    fits: Callable[[str, Adapter], bool] = lambda model, adapter: False
    label: Callable[[str], str] = lambda model: Path(model).name.removesuffix(".gguf")
    """A short name, for tables and folders."""
    is_served: bool = False
    """Whether another program runs it, so that equal tokens cannot be promised."""
    holds: Callable[[str, int], bool] = lambda model, tokens: False
    """Whether the model, and this machine's memory, are known to allow so large a context."""
    calls_tools: Callable[[str, bool], bool] = lambda model, insist: False
    """As `ToolCaller.calls_tools`, without loading the weights."""


@dataclass(frozen=True)
class ModelSpec:
    """An empty `model` or `adapter` leaves the choice to `choose_model`."""

    model: str = ""
    adapter: str | None = None
    threads: int | None = None
    context: int | None = None
    gpu_layers: int = -1

    def __post_init__(self) -> None:
        for name, value in (("threads", self.threads), ("context", self.context)):
            if value is not None and value < 1:
                raise LocalAgentError(f"{name} is {value}. It must be 1 or more.")

    @property
    def back_end(self) -> BackEnd:
        fitting = (pattern for pattern in BACK_ENDS if re.fullmatch(pattern, self.model, re.DOTALL))
        back_end: BackEnd = resolve_name(BACK_ENDS[next(fitting)])
        return back_end

    @property
    def label(self) -> str:
        return self.back_end.label(self.model)

    def widened(self, tokens: int | None) -> "ModelSpec":
        """With that context, if there is room for it and no size was asked for."""
        wanted = tokens and not self.context and self.back_end.holds(self.model, tokens)
        return replace(self, context=tokens) if wanted else self

    def read_adapter(self) -> Adapter | None:
        return find_adapter(self.adapter) if self.adapter else None

    def load(self) -> LanguageModel:
        return self.back_end.load(self)

    def identity(self) -> dict[str, str | None]:
        """The hashes that a manifest records."""
        return {
            "model": self.back_end.sha256(self.model) if self.model else None,
            "adapter": sha256_of(Path(self.adapter)) if self.adapter else None,
        }
