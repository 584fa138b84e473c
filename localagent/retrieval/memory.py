"""A small corpus, held in memory and ranked by plain BM25."""

import difflib
import hashlib
import logging
import mimetypes
from collections import Counter
from dataclasses import replace
from pathlib import Path

from localagent.core.errors import LocalAgentError
from localagent.retrieval.formats.documents import BINARIES, UNREAD
from localagent.retrieval.listing import list_files
from localagent.retrieval.page import Page, name_key, title_key
from localagent.retrieval.ranking import Ranker, stemmer_for
from localagent.retrieval.sources import read_pages
from localagent.retrieval.store import Store
from localagent.retrieval.tally import Tally
from localagent.system.files import MEGABYTE

MAX_IN_MEMORY = 50 * MEGABYTE
_TOO_LARGE = LocalAgentError(
    "A corpus of over 50 MB is too large to search in memory. "
    "Build an index with `localagent index`, and pass --index."
)
_PACKED_TEXT = 3
"""Compressed text is seldom less than this many times its file's size."""
log = logging.getLogger("localagent")


class InMemory(Store):
    """A file or a folder. With an earlier `format`, it is searched as that release did."""

    def __init__(self, path: Path, format: int) -> None:
        self.format = format
        if sum(map(_text_size, list_files([path]).files)) > MAX_IN_MEMORY:
            raise _TOO_LARGE
        self._by_key: dict[str, list[Page]] = {}
        self._by_name: dict[str, list[Page]] = {}
        self._pages: list[Page] = []
        digest, size, tally = hashlib.sha256(), 0, Tally()
        for page in read_pages([path], tally, as_format_2=format < 3):
            if format < 3:
                page = replace(page, laid_out=False, file_name="", source="", places=())
            digest.update(repr(page).encode())
            self._by_key.setdefault(title_key(page.title), []).append(page)
            if not page.redirect:
                self._pages.append(page)
                self._by_name.setdefault(name_key(page.title), []).append(page)
            if (size := size + len(page.text)) > MAX_IN_MEMORY:
                raise _TOO_LARGE
        if tally.faults:
            if not self._pages:
                raise tally.no_article()
            log.warning("%s", "\n".join(tally.lines()))
        self.sha256, self.articles = digest.hexdigest(), len(self._pages)
        self.stemmer = stemmer_for(self._pages[0].language if self._pages else "")
        texts = [self.terms(f"{page.title} {self._searchable(page)}") for page in self._pages]
        self._frequencies = Counter(term for text in texts for term in set(text))
        self._ranker = Ranker(texts)

    def _searchable(self, page: Page) -> str:
        return "\n".join(page.searchable) if self.format >= 3 else f"{page.title} {page.text}"

    def titled(self, key: str) -> list[Page]:
        return self._by_key.get(key, [])

    def named(self, name: str) -> list[Page]:
        return self._by_name.get(name, [])

    def spelt_like(self, key: str) -> list[Page]:
        close = difflib.get_close_matches(key, self._by_key, 5, 0.8)
        return [page for other in close for page in self._by_key[other]]

    def ranked(
        self, query: str, limit: int, among: Store | None = None, broad: bool = False
    ) -> list[tuple[float, Page]]:
        best = self._ranker.best(self.query_terms(query))[:limit]
        return [(round(score, 4), self._pages[position]) for score, position in best]

    def frequency(self, term: str) -> int:
        return self._frequencies[term]


def _text_size(path: Path) -> int:
    """A guess, from the file's name and size. Pictures and the like hold little text or none."""
    kind, packing = mimetypes.guess_type(path.name)
    media = (kind or "").startswith(("image/", "video/", "audio/"))
    if media or path.suffix.lower() in BINARIES | UNREAD:
        return 0
    return path.stat().st_size * (_PACKED_TEXT if packing else 1)
