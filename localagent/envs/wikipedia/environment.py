"""Wikipedia as an environment: the ReAct paper's search, lookup and finish."""

from collections import Counter
from dataclasses import replace
from functools import cache

from localagent.core.actions import Action, Parameter, Verb
from localagent.core.environment import Briefing, Observation
from localagent.core.episode import Attempt
from localagent.core.errors import LocalAgentError
from localagent.core.language import Rerank
from localagent.envs.prompts import bundled_briefing
from localagent.envs.wikipedia.citations import Reading
from localagent.envs.wikipedia.focused import FocusedWikipedia
from localagent.retrieval.corpus import Corpus, Paths, opening
from localagent.retrieval.page import Page, clean, title_key
from localagent.retrieval.shortlist import sentences_of

VERDICTS = ("SUPPORTS", "REFUTES", "NOT ENOUGH INFO")
CLAIM = "Claim:"
NEAR_MISSES = ("passages", "titles")
PASSAGES, TITLES = 3, 5
_FOCUSED = {"search": "focused", "max_steps": 4, "thought_tokens": 32}
_READING = (
    Verb("search[{title}]", "opens the page with that title, or else shows the closest ones"),
    Verb("lookup[{words}]", "shows the next sentence of the open page that holds the words"),
)
_ANSWER = Verb("finish[{answer}]", "ends the task with a short answer")
_VERDICT = Verb(
    "finish[{verdict}]",
    f"ends the task with one of: {', '.join(VERDICTS)}",
    (Parameter("verdict", VERDICTS),),
)


class Wikipedia:
    """A question to answer, or with `claim=True` a claim to judge, from the pages of `corpus`.

    A search that names no page gives the best `passages`, or only `titles` as in the paper.
    """

    def __init__(
        self,
        text: str,
        corpus: Corpus | Paths,
        *,
        claim: bool = False,
        near_miss: str = "passages",
    ) -> None:
        if not text.strip():
            raise LocalAgentError(f"The {'claim' if claim else 'question'} is empty. Write one.")
        if near_miss not in NEAR_MISSES:
            raise LocalAgentError(f"near_miss is {near_miss!r}. Choose passages or titles.")
        self.task_id = f"{CLAIM if claim else 'Question:'} {clean(text)}"
        self.briefing = wikipedia_briefing("claims" if claim else "questions", near_miss)
        self.corpus = corpus if isinstance(corpus, Corpus) else Corpus(corpus)
        self.language = self.corpus.store.stemmer
        self._verbs = (*_READING, _VERDICT if claim else _ANSWER)
        self.text, self._near_miss = clean(text), near_miss
        self.reset()

    def reset(self) -> Observation:
        self._page: Page | None = None
        self._searches: Counter[str] = Counter()
        self._lookup = ("", 0)
        return Observation(self.task_id, self._verbs)

    def step(self, action: Action) -> Observation:
        argument = action.arguments[0].strip()
        if action.verb == "finish":
            return Observation("", done=True, answer=argument)
        text, sources = self._search(argument) if action.verb == "search" else self._find(argument)
        return Observation(text, self._verbs, sources=tuple(sources))

    def focused(
        self, rerank: Rerank | None, abstain: bool, broad: bool = False
    ) -> FocusedWikipedia:
        """The same task, with the focused search."""
        return FocusedWikipedia(
            self.task_id,
            self.text,
            self.corpus,
            self.briefing,
            self._verbs[-1],
            rerank,
            abstain,
            broad,
        )

    def cite(self, attempt: Attempt) -> Attempt:
        """A plain search quotes what supports its answer, and never withholds one."""
        read = [
            sentence
            for step in attempt.steps
            for title in step.sources
            if (page := self.corpus.page(title))
            for sentence in sentences_of(page)
            if sentence.text in step.observation
        ]
        reading = Reading(self.text, read, self.corpus.store, rerank=None)
        return replace(attempt, support=reading.support(attempt))

    def _search(self, query: str) -> tuple[str, list[str]]:
        page = self.corpus.page(query)
        if page and page.candidates:
            return f"{page.title} may mean: {'; '.join(page.candidates[: 2 * TITLES])}.", []
        if page and (page != self._page or self._near_miss == "titles"):
            self._page, self._lookup = page, ("", 0)
            return opening(page), [page.title]
        if self._near_miss == "titles":
            titles = [hit.page.title for hit in self.corpus.search(query, TITLES)]
            return f"No such page. Similar: {'; '.join(titles) or 'none'}.", []
        # Asking again moves down the ranking, past the page itself if there is one.
        start = bool(page) + PASSAGES * self._searches[title_key(query)]
        self._searches[title_key(query)] += 1
        hits = self.corpus.search(query, start + PASSAGES)[start:]
        if not hits:
            return f"{'Nothing more' if start else 'Nothing'} matches. Try other words.", []
        if not page:
            self._page, self._lookup = hits[0].page, ("", 0)
        lead = "That page is open. Others:" if page else "No such page. Closest:"
        passages = " ".join(f"({hit.page.title}) {hit.text}" for hit in hits)
        return f"{lead} {passages}", [hit.page.title for hit in hits]

    def _find(self, words: str) -> tuple[str, list[str]]:
        if self._page is None:
            return "No page is open. Search first.", []
        key = title_key(words)
        matches = [sentence for sentence in self._page.sentences if key in title_key(sentence)]
        shown = self._lookup[1] if self._lookup[0] == key else 0
        if shown >= len(matches):
            return f"No {'more results' if shown else 'result'} in {self._page.title}.", []
        self._lookup = (key, shown + 1)
        return f"({shown + 1} of {len(matches)}) {matches[shown]}", [self._page.title]


@cache
def wikipedia_briefing(name: str, near_miss: str = "passages") -> Briefing:
    """The paper's titles are a kind of plain search, so they make that the default."""
    settings = {
        "max_steps": 5 if name == "claims" else 7,
        "search": "plain" if near_miss == "titles" else "focused",
    }
    examples = "titles.toml" if near_miss == "titles" else "examples.toml"
    plain = bundled_briefing(name, examples, settings=settings)
    focused = replace(
        bundled_briefing(f"{name}-focused", settings=_FOCUSED),
        name=name,
        direct_instructions=plain.direct_instructions,
    )
    return replace(plain, focused=focused)
