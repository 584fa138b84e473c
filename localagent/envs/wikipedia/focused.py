"""Wikipedia with a focused search: each action shows the passages that bear on the question."""

from collections.abc import Sequence
from dataclasses import replace

from localagent.core.actions import Action, Verb
from localagent.core.answers import wants_explanation
from localagent.core.environment import FINISH, GIVE_UP, Briefing, Observation
from localagent.core.episode import Attempt
from localagent.core.language import Rerank
from localagent.envs.wikipedia.citations import Reading
from localagent.retrieval.corpus import Corpus
from localagent.retrieval.page import Page, title_key
from localagent.retrieval.passages import links
from localagent.retrieval.shortlist import Passage, label_of, passages_of, shortlist, under_headings

PAGES = 20
"""BM25's best pages give the candidate passages."""
FOR_THE_QUESTION, FOR_THE_QUERY, FROM_THE_PAGE, FOR_A_LATER_STEP = 32, 6, 8, 16
"""How many candidates the reranker reads, of each kind."""
MOST_SHOWN, MARGIN, RELEVANT = 3, 3.0, 0.0
"""Reading is what takes time. So a passage joins the best one only if its score is close to that
one's, and high enough to be relevant."""
PAGES_FOR_A_GUESS, FROM_THE_BEST_PAGE, LINKS_FOR_A_GUESS = 3, 2, 2
"""When an answer is forced, more is worth reading: the best passage of several pages, whatever its
score, and of the pages that the very best names."""
CONFIDENT, DOUBT_WEIGHT = 2.0, 0.5
"""An answer stands if its passages' score, plus this weight of the model's log-probability for its
last step, is confident."""
FLOOR_FOR_A_FACT, FLOOR_FOR_AN_EXPLANATION = -10.0, -4.0
"""Any long step is unlikely, so the log-probability counts only down to a floor."""
MEANINGS = 10
_READING = (
    Verb("search[{words}]", "shows the best passages, and opens the page if the words are a title"),
    Verb("lookup[{words}]", "shows another passage of the open page, about the words"),
)
_GIVE_UP = Verb(GIVE_UP, "ends the task when the pages do not hold the answer")


class FocusedWikipedia:
    """No passage is shown twice, so a repeated action moves down its ranking.

    With no `rerank`, BM25's order stands. With `abstain`, a question may end with no answer.
    """

    def __init__(
        self,
        task: str,
        text: str,
        corpus: Corpus,
        briefing: Briefing,
        finish: Verb,
        rerank: Rerank | None,
        abstain: bool,
        broad: bool,
    ) -> None:
        self.task_id, self.briefing = task, briefing
        self._text, self._corpus, self._reranker = text, corpus, rerank
        self._forced, self._broad = not abstain, broad
        self._abstains = abstain and not finish.parameters  # A claim has NOT ENOUGH INFO.
        self._verbs = (*_READING, finish, *([_GIVE_UP] if self._abstains else []))
        self.reset()

    def reset(self) -> Observation:
        self._page: Page | None = None
        self._shown: list[Passage] = []
        self._relevance: list[float] = []
        self._searched = False
        return Observation(self.task_id, self._verbs)

    def step(self, action: Action) -> Observation:
        if action.verb in (FINISH, GIVE_UP) and self._abstains and not self._searched:
            # A model may refuse a personal question unread, though the pages are the person's own.
            seen = self._search(self._text)
            return replace(seen, text=f"Read before you decide. For the question:\n{seen.text}")
        if action.verb == GIVE_UP:
            return Observation("", done=True)
        argument = action.arguments[0].strip()
        if action.verb == FINISH:
            return Observation("", done=True, answer=argument)
        return self._search(argument) if action.verb == "search" else self._lookup(argument)

    def cite(self, attempt: Attempt) -> Attempt:
        """Add the sentences that support the answer, or withhold one that is only a guess."""
        sentences = list(dict.fromkeys(s for passage in self._shown for s in passage.sentences))
        rerank = self._rerank if self._reranker else None
        reading = Reading(self._text, sentences, self._corpus.store, rerank)
        attempt = replace(attempt, support=reading.support(attempt))
        if attempt.answer is None and attempt.stop_reason == "finished":
            attempt = replace(attempt, stop_reason="gave_up")
        elif attempt.answer is not None and self._abstains and not self._borne_out(attempt):
            attempt = replace(attempt, answer=None, support=(), stop_reason="unsupported")
        return replace(attempt, relevance=tuple(self._relevance))

    def _borne_out(self, attempt: Attempt) -> bool:
        if not (attempt.support and self._reranker):
            return bool(attempt.support)
        cited = [p.titled for p in self._shown if not set(attempt.support).isdisjoint(p.sentences)]
        (relevance,) = self._rerank(self._text, [" ".join(cited)])
        floor = FLOOR_FOR_AN_EXPLANATION if wants_explanation(self._text) else FLOOR_FOR_A_FACT
        doubt = max(attempt.steps[-1].log_probability, floor)
        return relevance + DOUBT_WEIGHT * doubt >= CONFIDENT

    def _search(self, query: str) -> Observation:
        self._searched = True
        page, notice = self._corpus.page(query), ""
        if page and page.candidates:
            notice = f"{page.title} may mean: {'; '.join(page.candidates[:MEANINGS])}."
            page = None
        start = self._start_of(page) if page else []
        own = self._within(page, self._text) if page else self._found(query, FOR_THE_QUERY)
        if not self._shown:  # The first search is for the question itself, however it was worded.
            found = [*self._found(self._text, FOR_THE_QUESTION), *own]
            best = self._widely(found) if self._forced else self._best(self._text, found)
        elif page and own:
            best = self._best(self._text, own)
        else:
            best = self._best(query, self._found(query, FOR_A_LATER_STEP))[: MOST_SHOWN - 1]
        if page or best:
            self._page = page or self._corpus.page(best[0].title)
        return self._show([*start, *best], notice, "Nothing new matches. Try other words.")

    def _lookup(self, words: str) -> Observation:
        if self._page is None:
            return Observation("No page is open. Search first.", self._verbs)
        title, key = self._page.title, title_key(words)
        found = [
            p
            for p in self._unread(passages_of(self._page))
            if key in title_key(f"{p.heading} {p.text}")
        ]
        if not found:
            near = self._within(self._page, words, FOR_A_LATER_STEP)
            if not self._reranker:
                wanted = set(self._corpus.store.terms(words))
                near = [p for p in near if wanted.intersection(self._corpus.store.terms(p.text))]
            found = self._best(f"{title} {words}", near)
        return self._show(found[:1], "", f"Nothing more in {title}.")

    def _found(self, query: str, limit: int) -> list[Passage]:
        pages = self._corpus.store.ranked(query, PAGES, broad=self._broad)
        articles = [(score, page) for score, page in pages if not page.candidates]
        articles = articles or [(0.0, page) for page in self._corpus.suggest(query)]
        return self._unread(shortlist(self._corpus.store, query, articles))[:limit]

    def _within(self, page: Page, query: str, limit: int = FROM_THE_PAGE) -> list[Passage]:
        return self._unread(shortlist(self._corpus.store, query, [(0.0, page)]))[:limit]

    def _start_of(self, page: Page) -> list[Passage]:
        return self._unread([replace(p, sentences=p.sentences[:1]) for p in passages_of(page)[:1]])

    def _unread(self, passages: Sequence[Passage]) -> list[Passage]:
        read = {sentence for passage in self._shown for sentence in passage.sentences}
        return [passage for passage in passages if not read.issuperset(passage.sentences)]

    def _best(self, query: str, candidates: list[Passage]) -> list[Passage]:
        ranked = self._ranked(query, candidates)[:MOST_SHOWN]
        if not (self._reranker and ranked):
            return [passage for _, passage in ranked]
        (top, best), *others = ranked
        return [best, *(p for score, p in others if score > max(top - MARGIN, RELEVANT))]

    def _widely(self, candidates: list[Passage]) -> list[Passage]:
        """A question's second page may share few words with it, but the first page names it."""
        best = self._one_a_page(candidates)[:PAGES_FOR_A_GUESS]
        if not (best and (page := self._corpus.page(best[0].title))):
            return best
        lead = list(dict.fromkeys([best[0], *self._within(page, self._text)]))[:FROM_THE_BEST_PAGE]
        titles = {passage.title for passage in best}
        named = [other for other in self._named(page, lead) if other.title not in titles]
        closest = [p for other in named for p in self._within(other, self._text, 1)]
        return [*lead, *best[1:], *self._one_a_page(closest)[:LINKS_FOR_A_GUESS]]

    def _named(self, page: Page, passages: list[Passage]) -> list[Page]:
        """A lone word such as "Giant" is seldom a mention of "Giant (1956 film)"."""
        sentences = {s.sentence: s.text for passage in passages for s in passage.sentences}
        titles = dict.fromkeys(
            link.target
            for link in links(page, sentences, self._corpus)
            if page.links or " " in link.text or link.text == link.target
        )
        return list(filter(None, map(self._corpus.page, list(titles)[:FOR_A_LATER_STEP])))

    def _one_a_page(self, candidates: list[Passage]) -> list[Passage]:
        best: dict[str, Passage] = {}
        for _, passage in self._ranked(self._text, candidates):
            best.setdefault(passage.title, passage)
        return list(best.values())

    def _ranked(self, query: str, candidates: list[Passage]) -> list[tuple[float, Passage]]:
        candidates = list(dict.fromkeys(candidates))
        if not (self._reranker and candidates):
            return [(0.0, passage) for passage in candidates]
        scores = self._rerank(query, [passage.titled for passage in candidates])
        return sorted(zip(scores, candidates, strict=True), key=lambda pair: -pair[0])

    def _rerank(self, query: str, texts: Sequence[str]) -> list[float]:
        assert self._reranker
        scores = self._reranker(query, texts)
        self._relevance += scores
        return scores

    def _show(self, passages: list[Passage], notice: str, otherwise: str) -> Observation:
        """A line for each page, with its sentences in their own order."""
        self._shown += passages
        titles = tuple(dict.fromkeys(passage.title for passage in passages))
        lines = [notice] if notice else []
        for title, page in {passage.title: passage.page for passage in passages}.items():
            sentences = dict.fromkeys(s for p in passages if p.title == title for s in p.sentences)
            in_order = sorted(sentences, key=lambda sentence: sentence.sentence)
            lines.append(f"({label_of(page)}) {under_headings(in_order, page)}")
        if self._forced and passages:  # After a long read, a small model has lost the question.
            lines.append(self.task_id)
        return Observation("\n".join(lines) or otherwise, self._verbs, sources=titles)
