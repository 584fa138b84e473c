"""Search over an index on disk, or over a small file held in memory."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from localagent.core.errors import LocalAgentError
from localagent.core.files import MEGABYTE, require_file
from localagent.retrieval.index import Index
from localagent.retrieval.page import Page, clean, title_key
from localagent.retrieval.ranking import Ranker, terms
from localagent.retrieval.sources import read_pages

MAX_IN_MEMORY = 50 * MEGABYTE
MAX_QUERY_TERMS = 64
OPENING_SENTENCES = 5


@dataclass(frozen=True)
class Hit:
    """`text` is the page's opening for a title match, and otherwise its best passage."""

    page: Page
    text: str
    score: float


class InMemory:
    def __init__(self, pages: Iterable[Page]) -> None:
        self._by_key: dict[str, list[Page]] = {}
        self._articles, digest, size = [], hashlib.sha256(), 0
        for page in pages:
            digest.update(repr(page).encode())
            self._by_key.setdefault(title_key(page.title), []).append(page)
            self._articles += [] if page.redirect else [page]
            if (size := size + len(page.text)) > MAX_IN_MEMORY:
                raise LocalAgentError(
                    "A corpus of over 50 MB is too large to search in memory. "
                    "Build an index with `localagent index`, and pass --index."
                )
        self.sha256 = digest.hexdigest()
        self._ranker = Ranker([f"{page.title} {page.title} {page.text}" for page in self._articles])

    def titled(self, key: str) -> list[Page]:
        return self._by_key.get(key, [])

    def ranked(self, query: list[str], limit: int) -> list[tuple[float, Page]]:
        return [
            (round(score, 4), self._articles[n]) for score, n in self._ranker.best(query)[:limit]
        ]


class Corpus:
    """Pages to search: an index folder, or a small file in any format that `index` reads."""

    def __init__(self, path: str | Path | None) -> None:
        self._store: Index | InMemory
        if path is None:
            self._store = InMemory([])
        elif Path(path).is_dir():
            self._store = Index(Path(path))
        else:
            require_file(Path(path), "index or corpus")
            self._store = InMemory(read_pages([Path(path)], Counter()))
        self.sha256 = self._store.sha256

    def page(self, title: str) -> Page | None:
        """The page of that title, through any redirects. None if they end nowhere or in a cycle."""
        visited: set[str] = set()
        title = clean(title)
        while pages := [p for p in self._store.titled(title_key(title)) if p.title not in visited]:
            page = min(pages, key=lambda p: (p.title != title, bool(p.redirect), p.title))
            if not page.redirect:
                return page
            visited.add(page.title)
            title = page.redirect
        return None

    def search(self, query: str, limit: int = 10) -> list[Hit]:
        """An exact title or redirect first, then BM25. Any text is a valid query."""
        words = list(dict.fromkeys(terms(query)))[:MAX_QUERY_TERMS]
        ranked = self._store.ranked(words, limit) if words else []
        hits = [Hit(page, _best_passage(page, words), score) for score, page in ranked]
        if exact := self.page(query):
            best = max((hit.score for hit in hits), default=1.0)
            others = [hit for hit in hits if hit.page.title != exact.title]
            hits = [Hit(exact, opening(exact), best), *others]
        return hits[:limit]


def opening(page: Page) -> str:
    return " ".join([sentence for sentence in page.sentences if sentence][:OPENING_SENTENCES])


def _best_passage(page: Page, query: list[str]) -> str:
    """The sentence that best matches what the title doesn't, or else the first."""
    sentences, title = [sentence for sentence in page.sentences if sentence], terms(page.title)
    # With the usual penalty, a two-word infobox line beats the sentence that has every term.
    best = Ranker(sentences, length_penalty=0.2).best([word for word in query if word not in title])
    return sentences[best[0][1] if best else 0]
