"""What search needs from the place where the pages are kept."""

import math

from localagent.retrieval.page import Page, clean
from localagent.retrieval.ranking import terms
from localagent.retrieval.spelling import respelt

MAX_QUERY_TERMS = 64
QUESTION_WORDS = {"what", "which", "who", "whom", "whose", "when", "where", "how", "did", "doe"}
FILLING = frozenset(
    terms(
        "a an the of in on at to for by with from as and or is are was were be been do did does "
        "has have had how many much what which who when where that this these it its his her their "
        "i my we our there all than not no only"
    )
)
"""Terms that say nothing of what an English question is about."""


class Store:
    """A store with no pages. One that has some overrides the methods that find or count them."""

    sha256 = ""
    stemmer = "english"
    articles = 0

    def titled(self, key: str) -> list[Page]:
        """The pages whose `title_key` this is."""
        return []

    def named(self, name: str) -> list[Page]:
        """The first few articles whose `name_key` this is."""
        return [page for page in self.titled(name) if not page.redirect]

    def spelt_like(self, key: str) -> list[Page]:
        """Pages whose `title_key` is a slip or two from this one."""
        return []

    def ranked(
        self, query: str, limit: int, among: "Store | None" = None, broad: bool = False
    ) -> list[tuple[float, Page]]:
        """The best articles, with their scores. A longer list starts with the shorter one.

        `among` is a larger store that this is part of. It says how rare each word is.
        `broad` lets a whole article compete with short pages, which BM25 favours in a large index.
        """
        return []

    def frequency(self, term: str) -> int:
        """How many articles hold the term."""
        return 0

    def in_file(self, path: str, most: int) -> list[Page]:
        """The whole pages that came from a file. None, if with their sections they pass `most`."""
        return []

    def only_page(self) -> Page | None:
        """The page, if there is just one. A question need not name it."""
        return None

    def terms(self, text: str) -> list[str]:
        return terms(respelt(clean(text)), self.stemmer)

    def query_terms(self, query: str) -> list[str]:
        return list(dict.fromkeys(self.terms(query)))[:MAX_QUERY_TERMS]

    def rarity(self, term: str) -> float:
        """BM25's inverse document frequency."""
        return math.log((self.articles + 1) / (self.frequency(term) + 0.5))
