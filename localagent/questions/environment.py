"""The one environment for questions and claims. Its settings pick the search that it calls."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from localagent.core.actions import Action, Parameter, Verb
from localagent.core.environment import FINISH, GIVE_UP, Briefing, Observation
from localagent.core.episode import Attempt, Reply
from localagent.core.errors import LocalAgentError
from localagent.core.language import Helpers, Read, Rerank
from localagent.core.settings import Chosen, layered
from localagent.llm.helpers import SmallModels
from localagent.questions.confidence import LIKELY
from localagent.questions.quotes import UNDECIDED, VERDICTS, Quoter
from localagent.questions.search import Search
from localagent.questions.search.facts import Facts
from localagent.questions.search.finding import Finder
from localagent.questions.search.links import Links
from localagent.questions.search.passages import Passages
from localagent.questions.search.reading import Reader
from localagent.questions.search.titles import Titles
from localagent.questions.settings import Searching, Seeking, settled
from localagent.retrieval.corpus import Corpus, Paths
from localagent.retrieval.languages import is_foreign
from localagent.retrieval.page import clean
from localagent.system.briefings import bundled_briefing

CLAIM = "Claim:"
_ANSWER = Verb("finish[{answer}]", "ends the task with a short answer")
_VERDICT = Verb(
    "finish[{verdict}]",
    f"ends the task with one of: {', '.join(VERDICTS)}",
    (Parameter("verdict", VERDICTS),),
)
_GIVE_UP = Verb(GIVE_UP, "ends the task when the pages do not hold the answer")
_DEFAULTS = {
    "reader": {"max_steps": 12, "thought_tokens": 32, "broad": True},
    "focused": {"max_steps": 4, "thought_tokens": 32},
}


class Wikipedia:
    """A question to answer, or with `claim=True` a claim to judge, from the pages of `corpus`.

    Until an agent prepares it, it has the plain search. `near_miss` is that setting's default.
    """

    def __init__(
        self, text: str, corpus: Corpus | Paths, *, claim: bool = False, near_miss: str = "passages"
    ) -> None:
        if not text.strip():
            raise LocalAgentError(f"The {'claim' if claim else 'question'} is empty. Write one.")
        self.text, self.claim, self._near_miss = clean(text), claim, near_miss
        self.task_id = f"{CLAIM if claim else 'Question:'} {self.text}"
        self.corpus = corpus if isinstance(corpus, Corpus) else Corpus(corpus, fresh=True)
        self.prepare({"search": "plain"}, SmallModels())

    def prepare(self, chosen: Chosen, helpers: Helpers) -> Chosen:
        chosen = {"near_miss": self._near_miss, **chosen}
        decided = {
            **settled(chosen, self.claim, self.corpus.store.stemmer, helpers),
            "near_miss": chosen["near_miss"],
        }
        self.briefing = briefing_for(self.claim, chosen | decided)
        settings = layered(self.briefing.defaults, chosen, decided)
        self._settings = own = settings.of(Searching)
        self._helpers, self._relevance, self._replies = helpers, list[float](), list[Reply]()
        self.search: Search
        if own.search == "plain":
            self.search = Titles(self.corpus, own.near_miss)
        elif own.search == "links":
            self.search = Links(self.text, self.corpus, settings.of(Seeking).passages, own.broad)
        elif own.search == "reader":
            read = partial(self._recorded_reply, helpers.reader(own.reader))
            finder = Finder(self.corpus.store, self._recorded_rerank if own.rerank else None, own)
            self.search = Facts(self.text, self.claim, Reader(finder, read))
        else:
            self.search = Passages(self.text, self.corpus, self._rerank, own.broad)
        self._must_read = self._may_give_up
        return decided

    def reset(self) -> Observation:
        self.search.reset()
        self._must_read = self._may_give_up
        table = self.search.likeliest if isinstance(self.search, Facts) else None
        return Observation(f"{self.task_id}\n{table.shown}" if table else self.task_id, self._verbs)

    def step(self, action: Action) -> Observation:
        words = action.arguments[0].strip() if action.arguments else ""
        if action.verb not in (FINISH, GIVE_UP):
            return self._searched(action.verb, words)
        if self._must_read:
            # A model may refuse a personal question unread, though the pages are the person's own.
            seen = self._searched("search", self.text)
            return replace(seen, text=f"Read before you decide. For the question:\n{seen.text}")
        answer = self.search.in_full(words) if isinstance(self.search, Facts) else words
        return Observation("", done=True, answer=answer if action.verb == FINISH else None)

    def conclude(self, attempt: Attempt) -> Attempt:
        """Quote the answer and weigh it. If it is too doubtful, it is kept only as a guess."""
        if attempt.answer is not None:
            if not (attempt.support or isinstance(self.search, Facts)):
                attempt = replace(attempt, support=self._quoter(attempt).quotes())
            attempt = self.search.weigh(attempt)
        elif attempt.stop_reason == "finished":
            attempt = replace(attempt, stop_reason="gave_up")
        is_doubtful = (
            attempt.confidence is not None and attempt.confidence < self._settings.confidence
        )
        if is_doubtful and self._settings.abstain and attempt.answer != UNDECIDED:
            attempt = replace(attempt, answer=UNDECIDED, support=(), guess=attempt.answer)
            if not self.claim:
                attempt = replace(attempt, answer=None, stop_reason="unsupported")
        return self._with_record(attempt)

    def quoted(self, attempt: Attempt) -> Attempt:
        """For a goal that these pages helped with. Other tools did too, so nothing is withheld."""
        quoter = self._quoter(attempt)
        support = () if attempt.answer is None else quoter.quotes() or quoter.closest()
        return self._with_record(replace(attempt, support=support))

    def _with_record(self, attempt: Attempt) -> Attempt:
        """What the small models have said since the last conclusion, which a replay needs."""
        relevance, self._relevance = tuple(self._relevance), []
        replies, self._replies = tuple(self._replies), []
        return replace(attempt, relevance=relevance, replies=replies)

    def _quoter(self, attempt: Attempt) -> Quoter:
        return Quoter(
            self.text,
            attempt,
            self.corpus.store,
            self._rerank if isinstance(self.search, Passages) else None,
        )

    @property
    def _may_give_up(self) -> bool:
        """A claim has NOT ENOUGH INFO instead."""
        return isinstance(self.search, Facts | Passages) and not self.claim

    @property
    def _verbs(self) -> tuple[Verb, ...]:
        finish = _VERDICT if self.claim else _ANSWER
        if isinstance(self.search, Facts) and (answers := self.search.answers):
            slot = finish.parameters[0] if self.claim else Parameter("answer")
            finish = replace(finish, parameters=(replace(slot, observed=answers),))
        giving_up = [_GIVE_UP] if self._may_give_up and self._settings.abstain else []
        if giving_up and isinstance(self.search, Facts) and self.search.results and not answers:
            return (*self.search.verbs, *giving_up)
        return (*self.search.verbs, finish, *giving_up)

    @property
    def _rerank(self) -> Rerank | None:
        return self._rerank_in_any_language if self._settings.rerank else None

    def _rerank_in_any_language(self, query: str, passages: Sequence[str]) -> list[float]:
        """For a model that reads for itself. It makes do if it lacks the multilingual reranker."""
        is_needed = is_foreign(query) or is_foreign(" ".join([query, *passages[:3]]))
        return self._recorded_rerank(query, passages, is_needed and self._helpers.can_rerank(True))

    def _recorded_rerank(
        self, query: str, passages: Sequence[str], multilingual: bool
    ) -> list[float]:
        multilingual |= self.corpus.store.stemmer != "english"
        scores = self._helpers.rerank(query, passages, multilingual)
        self._relevance += scores
        return scores

    def _recorded_reply(self, read: Read, prompt: str, choices: Sequence[str]) -> Reply:
        self._replies.append(read(prompt, choices))
        return self._replies[-1]

    def _searched(self, verb: str, words: str) -> Observation:
        seen = self.search.act(verb, words)
        self._must_read &= verb in ("calculate", "lookup")
        titles = dict.fromkeys(sentence.title for passage in seen.passages for sentence in passage)
        return replace(seen, verbs=self._verbs, sources=tuple(titles))


def briefing_for(claim: bool, chosen: Chosen) -> Briefing:
    name = "claims" if claim else "questions"
    return _briefing(
        name, chosen.get("search", Searching.search), chosen.get("near_miss") == "titles"
    )


@cache
def _briefing(name: str, search: str, only_titles: bool) -> Briefing:
    examples = "titles.toml" if only_titles else "examples.toml"
    plain = bundled_briefing(name, examples, settings={"max_steps": 5 if name == "claims" else 7})
    if search not in _DEFAULTS:
        return plain
    # A doubtful verdict becomes NOT ENOUGH INFO, which may well be right, so its bar is higher.
    bar = {"confidence": LIKELY} if name == "claims" else {}
    own = bundled_briefing(f"{name}-{search}", settings=_DEFAULTS[search] | bar)
    return replace(own, name=name, direct_instructions=plain.direct_instructions)
