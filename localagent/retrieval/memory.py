"""A small corpus, held in memory and ranked by plain BM25."""

import difflib
import hashlib
import logging
from collections import Counter
from pathlib import Path

from localagent.core.errors import LocalAgentError
from localagent.retrieval.page import Page, name_key, title_key
from localagent.retrieval.ranking import Ranker, stemmer_for
from localagent.retrieval.sources import Tally, read_pages
from localagent.retrieval.store import Store
from localagent.system.files import MEGABYTE

MAX_IN_MEMORY = 50 * MEGABYTE
log = logging.getLogger("localagent")


class InMemory(Store):
    def __init__(self, path: Path) -> None:
        self._by_key: dict[str, list[Page]] = {}
        self._by_name: dict[str, list[Page]] = {}
        self._pages: list[Page] = []
        digest, size, tally = hashlib.sha256(), 0, Tally()
        for page in read_pages([path], tally):
            digest.update(repr(page).encode())
            self._by_key.setdefault(title_key(page.title), []).append(page)
            if not page.redirect:
                self._pages.append(page)
                self._by_name.setdefault(name_key(page.title), []).append(page)
            if (size := size + len(page.text)) > MAX_IN_MEMORY:
                raise LocalAgentError(
                    "A corpus of over 50 MB is too large to search in memory. "
                    "Build an index with `localagent index`, and pass --index."
                )
        if tally.first:
            if not self._pages:
                raise tally.no_article()
            log.warning("%s", "\n".join(tally.lines()))
        self.sha256, self.articles = digest.hexdigest(), len(self._pages)
        self.stemmer = stemmer_for(self._pages[0].language if self._pages else "")
        texts = [self.terms(f"{page.title} {page.title} {page.text}") for page in self._pages]
        self._frequencies = Counter(term for text in texts for term in set(text))
        self._ranker = Ranker(texts)

    def titled(self, key: str) -> list[Page]:
        return self._by_key.get(key, [])

    def named(self, name: str) -> list[Page]:
        return self._by_name.get(name, [])

    def spelt_like(self, key: str) -> list[Page]:
        close = difflib.get_close_matches(key, self._by_key, 5, 0.8)
        return [page for other in close for page in self._by_key[other]]

    def ranked(self, query: str, limit: int) -> list[tuple[float, Page]]:
        best = self._ranker.best(self.query_terms(query))[:limit]
        return [(round(score, 4), self._pages[position]) for score, position in best]

    def frequency(self, term: str) -> int:
        return self._frequencies[term]
