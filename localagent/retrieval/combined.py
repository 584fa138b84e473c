"""Several indexes, searched as one."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace

from localagent.retrieval.page import Page, title_key
from localagent.retrieval.sections import without_copies
from localagent.retrieval.store import Store


class Combined(Store):
    """A word is as rare as it is in them all, so a small index's scores compare with the rest.

    The order in which they are given does not matter. The largest one settles the stemmer, and
    keeps its titles: a smaller one's page of the same title gets that index's number added.
    """

    def __init__(self, stores: Sequence[Store]) -> None:
        distinct = {store.sha256: store for store in stores}.values()
        self._stores = sorted(distinct, key=lambda store: (-store.articles, store.sha256))
        self.sha256 = hashlib.sha256(" ".join(s.sha256 for s in self._stores).encode()).hexdigest()
        self.stemmer, self.articles = self._stores[0].stemmer, sum(s.articles for s in self._stores)

    def titled(self, key: str) -> list[Page]:
        keys = dict.fromkeys([key.rpartition(" (index ")[0] or key, key])
        pages = self._from_each(lambda store: [page for k in keys for page in store.titled(k)])
        return [page for page in dict.fromkeys(pages) if title_key(page.title) == key]

    def named(self, name: str) -> list[Page]:
        return self._from_each(lambda store: store.named(name))

    def spelt_like(self, key: str) -> list[Page]:
        return self._from_each(lambda store: store.spelt_like(key))

    def ranked(
        self, query: str, limit: int, among: Store | None = None, broad: bool = False
    ) -> list[tuple[float, Page]]:
        hits = [
            (score, self._distinct(page, number))
            for number, store in enumerate(self._stores)
            for score, page in store.ranked(query, limit, self, broad)
        ]
        alike = defaultdict[str, list[str]](list)
        for _, page in hits:
            alike[page.likeness] += [page.source, *page.copies] if page.likeness else []
        best = list(without_copies(sorted(hits, key=lambda hit: -hit[0])))[:limit]
        return [(score, page.with_copies(alike[page.likeness])) for score, page in best]

    def frequency(self, term: str) -> int:
        return sum(store.frequency(term) for store in self._stores)

    def in_file(self, path: str, most: int) -> list[Page]:
        return next(filter(None, (store.in_file(path, most) for store in self._stores)), [])

    def _from_each(self, find: Callable[[Store], list[Page]]) -> list[Page]:
        stores = enumerate(self._stores)
        return [self._distinct(page, number) for number, store in stores for page in find(store)]

    def _distinct(self, page: Page, number: int) -> Page:
        larger = (other for s in self._stores[:number] for other in s.titled(title_key(page.title)))
        if any(other.title == page.title for other in larger):
            return replace(page, title=f"{page.title} (index {number + 1})")
        return page
