"""Search over an index on disk, or over a small file held in memory."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path

from localagent.core.errors import LocalAgentError, UsageError
from localagent.retrieval.folder import read_card
from localagent.retrieval.index import Index
from localagent.retrieval.index_v1 import IndexV1
from localagent.retrieval.page import Page, clean, title_key
from localagent.retrieval.ranking import Ranker
from localagent.retrieval.store import Store
from localagent.system.files import require_file

OPENING_SENTENCES = 5
SUGGESTIONS = 3
_LONGEST_MISSPELT = 60
_RARER_IF_MISSPELT = 20


@dataclass(frozen=True)
class Hit:
    page: Page
    score: float
    passage: Callable[[Page], str] = field(compare=False, repr=False)

    @property
    def text(self) -> str:
        """The page's opening for a title match, and otherwise its best passage."""
        return self.passage(self.page)


class Corpus:
    """Pages to search: an index folder, or a small file in any format that `index` reads."""

    def __init__(self, path: str | Path | None) -> None:
        if path is None:
            self.store = Store()
        elif Path(path).is_dir():
            card = read_card(Path(path))
            self.store = (IndexV1 if card["format"] == 1 else Index)(Path(path), card)
        else:
            from localagent.retrieval.memory import InMemory

            require_file(Path(path), "index or corpus")
            self.store = InMemory(Path(path))
        self.sha256 = self.store.sha256 or hashlib.sha256().hexdigest()

    def page(self, title: str) -> Page | None:
        """The page of that title, through any redirects. None if they end nowhere or in a cycle."""
        visited: set[str] = set()
        title = clean(title)
        while pages := [p for p in self.store.titled(title_key(title)) if p.title not in visited]:
            page = min(pages, key=lambda p: (p.title != title, bool(p.redirect), p.title))
            if not page.redirect:
                return page
            visited.add(page.title)
            title = page.redirect
        return None

    def search(self, query: str, limit: int = 10) -> list[Hit]:
        """An exact title or redirect first, then BM25. Any text is a valid query.

        In an index, the titles that the query seems to misspell stand in for an exact one.
        """
        query = clean(query)
        passage = partial(self._best_passage, self.store.query_terms(query))
        hits = [Hit(page, score, passage) for score, page in self.store.ranked(query, limit)]
        exact = self.page(query)
        first = [exact] if exact else self.suggest(query) if isinstance(self.store, Index) else []
        best, titles = max((hit.score for hit in hits), default=1.0), {p.title for p in first}
        others = [hit for hit in hits if hit.page.title not in titles]
        return [*(Hit(page, best, opening) for page in first), *others][:limit]

    def suggest(self, query: str) -> list[Page]:
        """Pages whose title is close to the query, and made of far commoner words."""
        key = title_key(clean(query))
        if len(key) > _LONGEST_MISSPELT or self.page(query):
            return []
        enough = max(1, _RARER_IF_MISSPELT * self._rarest(key))
        close = [
            (-SequenceMatcher(None, key, title_key(page.title)).ratio(), page.title)
            for page in self.store.spelt_like(key)
            if self._rarest(page.title) >= enough or (page.redirect and enough == 1)
        ]
        pages = filter(None, (self.page(title) for _, title in sorted(close)))
        return list(dict.fromkeys(pages))[:SUGGESTIONS]

    def _rarest(self, text: str) -> int:
        return min(map(self.store.frequency, self.store.terms(text)), default=0)

    def _best_passage(self, query: list[str], page: Page) -> str:
        """The sentence that best matches what the title doesn't, or else the first."""
        sentences, title = [s for s in page.sentences if s], self.store.terms(page.title)
        # With the usual penalty, a two-word infobox line beats the sentence that has every term.
        ranker = Ranker([self.store.terms(sentence) for sentence in sentences], length_penalty=0.2)
        best = ranker.best([word for word in query if word not in title])
        return sentences[best[0][1] if best else 0]


def corpus_path(index: Path | None, corpus: Path | None, required: bool) -> Path | None:
    if (index and corpus) or (required and not (index or corpus)):
        raise UsageError("Give either --index DIR or --corpus FILE.")
    if index and not index.is_dir():
        raise LocalAgentError(f"There is no index at {index}. Build one with `localagent index`.")
    return index or corpus


def opening(page: Page) -> str:
    return " ".join([sentence for sentence in page.sentences if sentence][:OPENING_SENTENCES])
