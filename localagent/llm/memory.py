"""How much memory a model will take, from its header alone."""

import os
from dataclasses import dataclass
from statistics import fmean

from localagent.llm.header import Header

BATCH = 512
DEFAULT_CONTEXT = 4096
_PYTHON, _A_TOKEN_OF_VOCABULARY = 130e6, 700


@dataclass(frozen=True)
class Estimate:
    """In bytes. `cache` is for a full context, and `working` covers a batch and the program."""

    context: int
    weights: int
    cache: int
    working: int

    @property
    def total(self) -> int:
        return self.weights + self.cache + self.working


def physical_memory() -> int | None:
    try:
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    except (AttributeError, ValueError, OSError):
        return None


def has_room(header: Header, context: int) -> bool:
    """Whether the model was trained on so long a text, and would leave half the memory free."""
    architecture = header.metadata.get("general.architecture")
    trained = header.metadata.get(f"{architecture}.context_length", 0) >= context
    return trained and 2 * estimate_memory(header, context).total <= (physical_memory() or 0)


def estimate_memory(header: Header, context: int | None = None) -> Estimate:
    def size(key: str, default: float = 0) -> float:
        """Some sizes are given for each layer, and then this is their mean."""
        value = header.metadata.get(f"{header.metadata.get('general.architecture')}.{key}")
        return default if value is None else fmean(value) if isinstance(value, list) else value

    tokens = context or int(min(DEFAULT_CONTEXT, size("context_length", DEFAULT_CONTEXT)))
    width, heads = size("embedding_length"), size("attention.head_count")
    depth = size("attention.key_length", width / heads if heads else 0)
    depth += size("attention.value_length", depth)
    cache = 2 * tokens * size("block_count") * size("attention.head_count_kv", heads) * depth
    batch = 4 * BATCH * (tokens * (heads + 1) + 4 * width + 2 * size("feed_forward_length"))
    working = _PYTHON + batch + _A_TOKEN_OF_VOCABULARY * header.vocabulary
    return Estimate(
        tokens, sum(part.stat().st_size for part in header.parts), int(cache), int(working)
    )
