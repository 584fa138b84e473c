"""The action `search`: one simple question, from its best passages to a few words."""

import math
from collections.abc import Sequence
from dataclasses import replace

from localagent.core.answers import canonical, holds
from localagent.core.episode import Support
from localagent.core.language import Read
from localagent.questions.quotes import UNDECIDED, VERDICTS
from localagent.questions.reader import WORDING, YES_OR_NO, grounded, reply_to
from localagent.questions.search.excerpts import is_in_a_list
from localagent.questions.search.extract import Extract
from localagent.questions.search.finding import Finder, Ranking
from localagent.questions.tables.table import is_a_row
from localagent.questions.values import whole_date, with_its_rate
from localagent.retrieval.languages import are_foreign
from localagent.retrieval.passages import Passage

FIRST, WIDER = (12, 4, 120), (24, 6, 240)
"""What each stage passes on: passages to rerank, passages to skim, and words to read."""
MARGIN = 6.0
"""A passage that scores this far below the best is not worth reading."""
FROM_A_ROW, FROM_A_LIST = "from one row", "from a list"
_MOST_DOUBT, _LEAST_LOG_PROBABILITY = 6.0, -3.0
_FOREIGN_PASSAGES = 2


class Reader:
    """It reads more widely if it is asked again."""

    def __init__(self, finder: Finder, read: Read) -> None:
        self.finder, self._read = finder, read
        self.reset()

    def reset(self) -> None:
        self.finder.reset()
        self._asked = set[str]()

    def extract(self, question: str, claim: bool, known: Sequence[Support] = ()) -> Extract:
        """`known` sentences are read along with those that the search finds."""
        question = self.finder.respelt(question)
        candidates, passages, words = WIDER if canonical(question) in self._asked else FIRST
        self._asked.add(canonical(question))
        ranking = self.finder.ranking(question, candidates)
        if not (ranked := [*ranking.passages.items()]):
            return Extract()
        best = [p for p, score in ranked[:passages] if score > ranked[0][1] - MARGIN]
        if ranking.multilingual and are_foreign(question, best[:1]):
            return Extract(UNDECIDED, passages=best) if claim else self._sentence(ranking, best)
        relevance = self.finder.sentences(ranking, best)
        likeliest = _skimmed(relevance, words)
        shown = list(dict.fromkeys([*known, *(one for one in relevance if one in likeliest)]))
        reply = reply_to(question, shown, claim, self._read)
        signs = {"log_probability": max(reply.log_probability, _LEAST_LOG_PROBABILITY)}
        found: tuple[str, Support] | None
        if claim:
            verdict = VERDICTS[WORDING.verdicts.index(reply.text) if reply.text else -1]
            found = verdict, likeliest[0]
            signs |= {"refutes": verdict == "REFUTES", "undecided": verdict == UNDECIDED}
        elif (judgement := reply.text.lower()) in YES_OR_NO:
            found = judgement, likeliest[0]
        elif not (found := grounded(reply.text, [*likeliest, *known])):
            return Extract(passages=best)
        text, quote = found
        if not claim:
            signs["doubt"] = max(-_MOST_DOUBT, min(reply.doubt, _MOST_DOUBT))
            signs["mentions"] = math.log1p(sum(holds(one.text, text) for one in relevance))
            signs["length"] = math.log(len(text.split()))
            signs["in_the_best_passage"] = quote in best[0].sentences
        if self.finder.rerank:
            signs["relevance"] = relevance.get(quote, 0.0) * (-1 if text == UNDECIDED else 1)
        if not holds(question, "year"):
            text = whole_date(text, quote.text)
        extract = Extract(text, () if text == UNDECIDED else (quote,), signs, best)
        if not (source := next((one for one in best if quote in one.sentences), None)):
            return extract
        self.finder.remember(source.page)
        if source.page.file_name and self.finder.rerank and not claim:
            signs["coverage"] = self.finder.coverage(question, source.titled)
            signs["is_an_echo"] = (
                text.lower() not in YES_OR_NO and self.finder.coverage(text, question) == 1
            )
        return extract if claim else self._in_its_setting(extract, text, quote, source)

    def _in_its_setting(
        self, extract: Extract, text: str, quote: Support, source: Passage
    ) -> Extract:
        """With a remark if it is only one of several, and a price with what it is for."""
        if source.page.laid_out and is_a_row(quote.text):
            return replace(extract, remark=FROM_A_ROW)
        is_listed = is_in_a_list(source.page, quote.sentence, self.finder.store)
        text = with_its_rate(text, quote.text) if source.page.file_name else text
        return replace(extract, text=text, remark=FROM_A_LIST if is_listed else "")

    def _sentence(self, ranking: Ranking, best: list[Passage]) -> Extract:
        """No small reader is good enough in other languages, so the best sentence is the answer."""
        if not self.finder.rerank:
            return Extract(passages=best)
        relevance = self.finder.sentences(ranking, best[:_FOREIGN_PASSAGES])
        quote = max(relevance, key=relevance.__getitem__)
        return Extract(quote.text, (quote,), {"sentence": relevance[quote]}, best, "quote")


def _skimmed(relevance: dict[Support, float], room: int) -> list[Support]:
    """The best sentences that fit the reader."""
    ordered = sorted(relevance, key=lambda one: -relevance[one])
    # A page's first sentence says who is meant, and has a person's dates in full.
    opening = [one for one in relevance if (one.title, one.sentence) == (ordered[0].title, 0)]
    kept = dict[str, Support]()
    for one in [*ordered[:2], *opening[:1], *ordered[2:]]:
        length = len(one.text.split())
        if one.text not in kept and (length <= room or len(kept) < 2):
            kept[one.text] = one
            room -= length
    return [*kept.values()]
