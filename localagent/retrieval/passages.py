"""Passages of a few sentences, and the ones that BM25 puts forward for a query."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from localagent.core.episode import Support
from localagent.retrieval.formats.layout import ITEM
from localagent.retrieval.identifiers import asked_identifiers, longest_held
from localagent.retrieval.page import Page
from localagent.retrieval.sections import is_long
from localagent.retrieval.sentences import is_finished
from localagent.retrieval.store import QUESTION_WORDS, Store

PASSAGE_WORDS = 60
LONGEST_SENTENCE = 600
"""In characters. A longer one, such as a table's row, is taken in pieces."""
PAGE_WEIGHT = 0.5
"""A passage gains this share of its page's score."""
START_BONUS = 3.0
"""For a page's first passage, which says what the page is about."""
IDENTIFIER_BONUS = 5.0
"""For each character of the query's longest identifier that a document's passage holds."""
_TELLING, _LATENESS = 3.0, 1.25
_K1, _B, _USUAL_TERMS = 1.2, 0.3, 50


@dataclass(frozen=True)
class Passage:
    title: str
    sentences: tuple[Support, ...]
    page: Page = field(compare=False, repr=False)

    @property
    def text(self) -> str:
        return joined([sentence.text for sentence in self.sentences], self.page)

    @property
    def heading(self) -> str:
        return self.page.heading_of(self.sentences[0].sentence)

    @property
    def titled(self) -> str:
        """A passage often says only "she" or "it", so it is judged with its title and heading."""
        heading = "" if self.page.section else self.heading  # A section's title has it.
        return ": ".join(filter(None, [label_of(self.page), heading, self.text]))


def label_of(page: Page) -> str:
    """With its file's name and its subfolders, where they say more than its title."""
    place = "/".join(filter(None, [page.folder.partition("/")[2], page.shown_name]))
    return f"{page.title}, in {place}" if place else page.title


def joined(sentences: Sequence[str], page: Page) -> str:
    """On one line. A bar parts the lines of a list or a table, which no full stop does."""
    if not page.laid_out:
        return " ".join(sentences)
    parted = [text if is_finished(text) else f"{text} |" for text in sentences[:-1]]
    return " ".join([*parted, *sentences[-1:]])


def under_headings(sentences: Sequence[Support], page: Page) -> str:
    """Some sentences of the page, in order, with each heading before those that it heads."""
    parts = []
    for heading, group in groupby(sentences, lambda sentence: page.heading_of(sentence.sentence)):
        text = joined([sentence.text for sentence in group], page)
        parts.append(f"{heading}: {text}" if heading else text)
    return joined(parts, page)


def passages_of(page: Page) -> list[Passage]:
    """The whole page, in order. No passage runs over a heading."""
    headings = {start for _, start in page.sections}
    groups: list[list[Support]] = []
    words = 0
    for sentence in sentences_of(page):
        length = word_count(sentence.text)
        if not groups or sentence.sentence in headings or words + length > PASSAGE_WORDS:
            groups.append([])
            words = 0
        groups[-1].append(sentence)
        words += length
    return [Passage(page.title, tuple(group), page) for group in groups]


def paragraph_starts(page: Page) -> set[int]:
    """Where an index does not know them, a list's items and the passages stand in for them."""
    if page.paragraphs:
        return set(page.paragraphs)
    items = (place for place, text in enumerate(page.sentences) if ITEM.match(text))
    return {*items, *(passage.sentences[0].sentence for passage in passages_of(page))}


def sentences_of(page: Page) -> Iterator[Support]:
    for place, text in enumerate(page.sentences):
        start = 0
        while start < len(text):
            stop = start + LONGEST_SENTENCE
            if stop < len(text) and (space := text.rfind(" ", start + 1, stop)) > 0:
                stop = space
            if piece := text[start:stop].strip():
                yield Support(page.title, place, piece, page.source_of(place))
            start = stop


def shortlist(store: Store, query: str, pages: Iterable[tuple[float, Page]]) -> list[Passage]:
    """The passages of these scored pages, best first. The order is the same on every machine."""
    rarity = {term: store.rarity(term) for term in store.query_terms(query)}
    passages, bonuses, asked = [], [], asked_identifiers(query)
    for page_score, page in pages:
        long = page.section or is_long(page)
        for place, passage in enumerate(passages_of(page)):
            passages.append(passage)
            start = 0 if place or long else START_BONUS
            bonuses.append(PAGE_WEIGHT * page_score + start + _identifying(passage, asked))
    matches = _matches([store.terms(passage.titled) for passage in passages], rarity)
    order = sorted(range(len(passages)), key=lambda n: -round(matches[n] + bonuses[n], 3))
    return [passages[n] for n in order]


def within(store: Store, query: str, page: Page) -> list[Passage]:
    """One page's passages: its opening, and then the best first.

    A word that is all over the page says little about which passage is meant, and what people ask
    tends to come early in an article.
    """
    passages = passages_of(page)
    texts = [store.terms(f"{passage.heading} {passage.text}") for passage in passages]
    rarity, telling = {}, min(_TELLING, 0.24 * math.log(store.articles + 2))  # Small stores too.
    for term in store.query_terms(query):
        here = math.log((len(texts) + 1) / (sum(term in text for text in texts) + 0.5))
        rarity[term] = 0 if term in QUESTION_WORDS else here * min(1, store.rarity(term) / telling)
    lateness = 0 if page.section or is_long(page) else _LATENESS
    asked = asked_identifiers(query)
    scores = [
        match - lateness * math.log1p(n) + _identifying(passages[n], asked)
        for n, match in enumerate(_matches(texts, rarity))
    ]
    later = sorted(range(1, len(passages)), key=lambda n: -round(scores[n], 3))
    return [*passages[:1], *(passages[n] for n in later)]


def _identifying(passage: Passage, asked: set[str]) -> float:
    return IDENTIFIER_BONUS * longest_held(asked, passage.text) if passage.page.file_name else 0


def _matches(texts: list[list[str]], rarity: dict[str, float]) -> list[float]:
    """BM25 for the terms in `rarity`. No text's score depends on which others are ranked."""
    from rank_bm25 import BM25Plus

    if not texts:
        return []
    # Counting the other terms would only cost time.
    asked = [[term for term in text if term in rarity] for text in texts]
    bm25 = BM25Plus(asked, k1=_K1, b=_B, delta=0)
    bm25.idf, bm25.doc_len, bm25.avgdl = rarity, [len(text) for text in texts], _USUAL_TERMS
    return list(bm25.get_scores(rarity).tolist())


def word_count(text: str) -> int:
    """A script with no spaces is counted by its characters."""
    return max(len(text.split()), len(text) // 8)
