"""Every choice that shapes an episode, each aid among them, under one name apiece."""

import hashlib
import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.core.tables import has_type, type_name

STRATEGIES = (
    "standard", "cot", "cot-sc", "act", "react", "react-then-cot-sc", "cot-sc-then-react", "aiso"
)  # fmt: skip
AISO_PARTS = ("search", "rewrite", "dense", "link", "filter")
CHOICES = {
    "strategy": STRATEGIES,
    "grammar": ("off", "syntax", "observed", "admissible"),
    "compaction": ("none", "brief", "notes", "recall"),
    "labels": ("words", "terse"),
    "search": ("focused", "plain"),
}
MAX_SAMPLES = 64
_RANGES = {
    "max_steps": (1, math.inf),
    "max_tokens": (1, math.inf),
    "max_seconds": (0, math.inf),
    "thought_tokens": (1, math.inf),
    "action_tokens": (1, math.inf),
    "shots": (0, math.inf),
    "samples": (1, MAX_SAMPLES),
    "temperature": (0, 100),
    "sample_temperature": (0, 100),
}


@dataclass(frozen=True)
class Settings:
    """docs/settings.md explains each field. None means no limit, or the environment's own."""

    strategy: str = "react"
    grammar: str = "observed"
    seed: int = 0
    temperature: float = 0.0
    max_steps: int = 20
    max_tokens: int | None = None
    max_seconds: float | None = None
    thought_tokens: int = 96
    loop_guard: bool = True
    repeats: bool = True
    force_answer: bool = True
    compaction: str = "none"
    labels: str = "words"
    instructions: str | None = None
    examples: str | None = None
    shots: int | None = None
    samples: int = 21
    sample_temperature: float = 0.7
    without: str = ""
    action_tokens: int = 64
    search: str = "plain"
    rerank: bool = True
    abstain: bool = True

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if not has_type(value, field.type):
                wanted = type_name(field.type)
                raise LocalAgentError(f"Setting {name} is {value!r}. It must be {wanted}.")
            if name in CHOICES and value not in CHOICES[name]:
                options = ", ".join(CHOICES[name])
                raise LocalAgentError(f"Setting {name} is {value!r}. Choose from: {options}.")
            if name in _RANGES and value is not None:
                low, high = _RANGES[name]
                if not low <= value <= high:
                    span = f"{low} or more" if high == math.inf else f"from {low} to {high}"
                    raise LocalAgentError(f"Setting {name} is {value}. It must be {span}.")
        if self.without and not set(self.without.split(",")) <= set(AISO_PARTS):
            raise LocalAgentError(
                f"Setting without is {self.without!r}. List some of: {','.join(AISO_PARTS)}."
            )


def layered(*layers: Mapping[str, Any]) -> Settings:
    """Settings from several sources, of which the last to name a field wins."""
    merged = {name: value for layer in layers for name, value in layer.items()}
    known = [field.name for field in fields(Settings)]
    if unknown := sorted(set(merged) - set(known)):
        raise LocalAgentError(f"No setting is called {unknown[0]!r}. Known: {', '.join(known)}.")
    return Settings(**merged)


def searches(strategy: str | None) -> bool:
    """Whether the strategy needs pages to search. None is the default, ReAct."""
    return strategy not in ("standard", "cot", "cot-sc")


def derive_seed(*parts: object) -> int:
    """A seed that depends on `parts` alone, in every process and on every machine."""
    return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:8], "big")
