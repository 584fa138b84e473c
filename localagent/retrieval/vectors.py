"""Dense search: one vector for each article's opening, in a usearch graph."""

import os
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from localagent.core.errors import LocalAgentError
from localagent.retrieval.page import Page
from localagent.system.progress import Progress

Embed = Callable[[Sequence[str], int], NDArray[np.float32]]
"""From texts, and how many tokens of each to read, to unit vectors."""

FILE = "vectors.usearch"
OPENING_TOKENS, QUERY_TOKENS = 40, 96
_AT_ONCE = 64


def graph_class() -> Any:
    try:
        from usearch.index import Index
    except ImportError:
        raise LocalAgentError("Dense search needs usearch. Run: pip install '.[dense]'") from None
    return Index


def write_vectors(
    articles: Iterable[tuple[int, Page]], total: int, embed: Embed, data: Path, progress: Progress
) -> None:
    """Vectors go first to a plain file beside `data`, from which a stopped build goes on."""
    width = embed(["a"], 4).shape[1]
    row = np.dtype([("number", np.uint64), ("vector", np.float16, width)])
    (plain := data.with_name("vectors")).touch()
    done = plain.stat().st_size // row.itemsize // _AT_ONCE * _AT_ONCE
    os.truncate(plain, done * row.itemsize)
    remaining = islice(articles, done, None)
    with plain.open("ab") as stream:
        while some := list(islice(remaining, _AT_ONCE)):
            rows = np.zeros(len(some), row)
            rows["number"] = [number for number, _ in some]
            texts = [f"{page.title}: {' '.join(page.sentences[:4])}" for _, page in some]
            rows["vector"] = embed(texts, OPENING_TOKENS)
            stream.write(rows.tobytes())
            progress("Embedding", done := done + len(some), total)
    graph, rows = graph_class()(ndim=width, metric="cos", dtype="i8"), np.memmap(plain, row, "r")
    for start in range(0, total, 10_000):
        part = rows[start : start + 10_000]
        # With more threads, the graph would differ from build to build.
        graph.add(part["number"].copy(), part["vector"].astype(np.float32), threads=1)
        progress("Linking vectors", start + len(part), total)
    try:
        graph.save(data / FILE)
    except RuntimeError as error:
        raise ValueError(error) from None


class Vectors:
    def __init__(self, data: Path) -> None:
        self._graph = graph_class().restore(str(data / FILE), view=True)
        if self._graph is None:
            raise ValueError(data)
        self._graph.expansion_search = 200

    def nearest(self, query: str, embed: Embed, limit: int) -> list[int]:
        """The pages' numbers, best first."""
        found = self._graph.search(embed([query], QUERY_TOKENS)[0], limit, threads=1)
        return [int(number) for _, number in sorted(zip(found.distances, found.keys, strict=True))]
