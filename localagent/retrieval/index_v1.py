"""An index in format 1. It ranks as it always did, so that runs made with it still replay."""

import json
from pathlib import Path
from typing import Any

import tantivy

from localagent.retrieval.page import Page, clean
from localagent.retrieval.ranking import analyser
from localagent.retrieval.segments import Segments
from localagent.retrieval.store import Store

_MOST_TIES = 2000


class IndexV1(Store):
    format = 1

    def __init__(self, folder: Path, card: dict[str, Any]) -> None:
        self.sha256, self.articles = card["sha256"], card["articles"]
        self._segments = Segments(folder, folder)

    def terms(self, text: str) -> list[str]:
        return analyser(self.stemmer).analyze(clean(text))

    def frequency(self, term: str) -> int:
        return self._segments.frequency("body", term)

    def titled(self, key: str) -> list[Page]:
        return [self._page(address) for _, address in self._hits(self._term("key", key), 64)]

    def ranked(
        self, query: str, limit: int, among: Store | None = None, broad: bool = False
    ) -> list[tuple[float, Page]]:
        # Term queries, because tantivy's query parser rejects ordinary text such as `Ray's song`.
        clauses = [
            (
                tantivy.Occur.Should,
                tantivy.Query.boost_query(
                    self._term(field, term), weight * self._segments.rescaling(field, term, among)
                ),
            )
            for term in self.query_terms(query)
            for field, weight in (("title", 0.5), ("body", 1.0))
        ]
        search, reach = tantivy.Query.boolean_query(clauses), limit + 1
        hits = self._hits(search, reach)
        # Ties come back in an order that varies by build, so fetch them all and sort by title.
        while len(hits) == reach < _MOST_TIES and hits[-1][0] == hits[limit - 1][0]:
            hits = self._hits(search, reach := reach * 4)
        kept = [hit for hit in hits if len(hits) <= limit or hit[0] >= hits[limit - 1][0]]
        pages = [(score, self._page(address)) for score, address in kept]
        return sorted(pages, key=lambda hit: (-hit[0], hit[1].title))[:limit]

    def _term(self, field: str, text: str) -> tantivy.Query:
        detail = "basic" if field == "key" else "freq"
        return tantivy.Query.term_query(self._segments.schema, field, text, detail)

    def _hits(self, query: tantivy.Query, limit: int) -> list[tuple[float, tantivy.DocAddress]]:
        hits = self._segments.search(query, limit)
        return [(round(score, 4), address) for score, address in hits]

    def _page(self, address: tantivy.DocAddress) -> Page:
        return self._segments.read(address, _from_stored)


def _from_stored(data: str | bytes) -> Page:
    page = json.loads(data)
    return Page(
        page["title"], tuple(page["sentences"]), page["redirect"], tuple(page["candidates"])
    )
