"""Search terms, and BM25 over a few texts in memory."""

from collections.abc import Sequence
from functools import cache

import tantivy
from rank_bm25 import BM25Plus

from localagent.retrieval.page import clean


@cache
def analyser() -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.simple())
    for step in (
        tantivy.Filter.remove_long(80),
        tantivy.Filter.lowercase(),
        tantivy.Filter.ascii_fold(),
        tantivy.Filter.stemmer("english"),
    ):
        builder = builder.filter(step)
    return builder.build()


def terms(text: str) -> list[str]:
    return analyser().analyze(clean(text))


class Ranker:
    """`length_penalty` is BM25's b: how far a short text is favoured over a long one."""

    def __init__(self, texts: Sequence[str], length_penalty: float = 0.75) -> None:
        documents = [terms(text) or [""] for text in texts]
        # Okapi's weights fall to zero or below for common terms. These stay positive.
        self._bm25 = BM25Plus(documents, k1=1.2, b=length_penalty, delta=0) if documents else None

    def best(self, query: list[str]) -> list[tuple[float, int]]:
        """The score and position of each text that matches, best first and earliest on a tie."""
        scores = self._bm25.get_scores(query) if self._bm25 else []
        matches = [(float(score), position) for position, score in enumerate(scores) if score > 0]
        return sorted(matches, key=lambda match: -match[0])
