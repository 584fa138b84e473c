"""From one question to its best passages: BM25, and then a reranker."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from localagent.core.episode import Support
from localagent.questions.respelling import respelt_question
from localagent.questions.settings import Searching
from localagent.retrieval.languages import are_foreign, is_foreign
from localagent.retrieval.page import Page
from localagent.retrieval.passages import Passage, shortlist, within
from localagent.retrieval.store import FILLING, Store

PAGES = 12
MULTILINGUAL_SHARE = 0.4
"""Of the usual number of candidates, since that reranker is several times slower."""
Score = Callable[[str, Sequence[str], bool], list[float]]
"""A reranker for a query and passages. It is also told whether to use the multilingual model."""


@dataclass(frozen=True)
class Ranking:
    """`passages` have their scores, and the best is first. `pages` gives each title's BM25 score,
    as a share of the best."""

    question: str
    passages: dict[Passage, float]
    multilingual: bool
    pages: dict[str, float]


class Finder:
    """It remembers the pages that gave answers, and searches them again."""

    def __init__(self, store: Store, rerank: Score | None, settings: Searching) -> None:
        self.store, self.rerank, self.settings = store, rerank, settings
        self.reset()

    def reset(self) -> None:
        self._useful: dict[str, Page] = {}
        self._scored: dict[tuple[str, str, bool], float] = {}

    def remember(self, page: Page) -> None:
        self._useful[page.title] = page

    def respelt(self, question: str) -> str:
        """In another language, a word's other ending would pass for a typo."""
        is_wanted = self.settings.respell and not is_foreign(question)
        return respelt_question(question, self.store) if is_wanted else question

    def coverage(self, question: str, text: str) -> float:
        """The share of the question's words that the text holds. Rare words count most."""
        store, held = self.store, set(self.store.terms(text))
        asked = {t: store.rarity(t) for t in store.query_terms(question) if t not in FILLING}
        return sum(asked[term] for term in asked if term in held) / (sum(asked.values()) or 1)

    def ranking(self, question: str, count: int) -> Ranking:
        pages = self.store.ranked(question, PAGES, broad=self.settings.broad)
        pages = [(score, page) for score, page in pages if not page.candidates]
        shares = {page.title: score / max(pages[0][0], 0.001) for score, page in pages}
        passages = self._candidates(question, pages)
        multilingual = are_foreign(question, passages)
        passages = passages[: round(count * (MULTILINGUAL_SHARE if multilingual else 1))]
        scores = self._scores(question, [one.titled for one in passages], multilingual)
        ranked = sorted(zip(passages, scores, strict=True), key=lambda pair: -pair[1])
        return Ranking(question, dict(ranked), multilingual, shares)

    def sentences(self, ranking: Ranking, passages: Sequence[Passage]) -> dict[Support, float]:
        """Their sentences in order. Each scores the mean of its own score and its passage's."""
        own = {one: ranking.passages[passage] for passage in passages for one in passage.sentences}
        texts = [f"{one.title}: {one.text}" for one in own]
        scores = self._scores(ranking.question, texts, ranking.multilingual)
        return {one: (own[one] + score) / 2 for one, score in zip(own, scores, strict=True)}

    def _candidates(self, question: str, pages: list[tuple[float, Page]]) -> list[Passage]:
        """The best by their own words, in turn with the best parts of the best pages."""
        store = self.store
        places = {p: float(place) for place, p in enumerate(shortlist(store, question, pages))}
        remembered = [(2, page) for page in list(self._useful.values())[-2:]]
        for rank, page in [
            *enumerate((page for _, page in pages[: PAGES // 2]), 1),
            *remembered,
        ]:
            for place, passage in enumerate(within(store, question, page), 1):
                places[passage] = min(places.get(passage, math.inf), 1.5 * place * rank)
        return sorted(places, key=places.__getitem__)

    def _scores(self, question: str, texts: list[str], multilingual: bool) -> list[float]:
        if not self.rerank:
            return [0.0] * len(texts)
        keys = [(question, text, multilingual) for text in texts]
        new = [key for key in dict.fromkeys(keys) if key not in self._scored]
        scores = self.rerank(question, [text for _, text, _ in new], multilingual)
        self._scored |= zip(new, scores, strict=True)
        return [self._scored[key] for key in keys]
