"""Passages of a few sentences, and the ones that BM25 puts forward for a query."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from localagent.core.episode import Support
from localagent.retrieval.page import Page
from localagent.retrieval.store import Store

PASSAGE_WORDS = 60
LONGEST_SENTENCE = 600
"""In characters. A longer one, such as a table's row, is taken in pieces."""
PAGE_WEIGHT = 0.5
"""A passage gains this share of its page's score."""
START_BONUS = 3.0
"""For a page's first passage, which says what the page is about."""
_K1, _B, _USUAL_TERMS = 1.2, 0.3, 50


@dataclass(frozen=True)
class Passage:
    title: str
    sentences: tuple[Support, ...]

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    @property
    def titled(self) -> str:
        """A passage often says only "she" or "it", so it is judged with its page's title."""
        return f"{self.title}: {self.text}"


def passages_of(page: Page) -> list[Passage]:
    """The whole page, in order. No passage runs over a heading."""
    headings = {start for _, start in page.sections}
    groups: list[list[Support]] = []
    words = 0
    for sentence in sentences_of(page):
        length = _length(sentence.text)
        if not groups or sentence.sentence in headings or words + length > PASSAGE_WORDS:
            groups.append([])
            words = 0
        groups[-1].append(sentence)
        words += length
    return [Passage(page.title, tuple(group)) for group in groups]


def sentences_of(page: Page) -> Iterator[Support]:
    for place, text in enumerate(page.sentences):
        start = 0
        while start < len(text):
            stop = start + LONGEST_SENTENCE
            if stop < len(text) and (space := text.rfind(" ", start + 1, stop)) > 0:
                stop = space
            if piece := text[start:stop].strip():
                yield Support(page.title, place, piece)
            start = stop


def shortlist(store: Store, query: str, pages: Iterable[tuple[float, Page]]) -> list[Passage]:
    """The passages of these scored pages, best first. The order is the same on every machine."""
    rarity = {term: store.rarity(term) for term in store.query_terms(query)}
    scored = []
    for page_score, page in pages:
        for place, passage in enumerate(passages_of(page)):
            score = _bm25(store.terms(passage.titled), rarity) + PAGE_WEIGHT * page_score
            scored.append((round(score + (0 if place else START_BONUS), 3), passage))
    return [passage for _, passage in sorted(scored, key=lambda pair: -pair[0])]


def _bm25(terms: list[str], rarity: dict[str, float]) -> float:
    counts = Counter(term for term in terms if term in rarity)
    damping = _K1 * (1 - _B + _B * len(terms) / _USUAL_TERMS)
    return sum(rarity[term] * n * (_K1 + 1) / (n + damping) for term, n in counts.items())


def _length(text: str) -> int:
    """In words, which a script with no spaces is given by its characters."""
    return max(len(text.split()), len(text) // 8)
