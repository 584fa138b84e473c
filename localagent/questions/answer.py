"""What a person gets for a question."""

from dataclasses import asdict, dataclass, replace
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from localagent.core.episode import Episode, Support


class Exchange(NamedTuple):
    """An earlier question and its answer, for a caller who has kept no more of them."""

    question: str
    text: str | None


@dataclass(frozen=True)
class Answer:
    """`text` is None if there is no answer. `guess` is then any that was withheld as doubtful.

    `confidence` is the chance that the answer or the guess is right, if the search can say.
    `quotes` are the sentences that support the answer. `passages` are all that the searches
    found, with the best of each search first.
    """

    question: str
    text: str | None
    quotes: tuple[Support, ...]
    confidence: float | None
    guess: str | None
    passages: tuple[Support, ...]
    searches: tuple[str, ...]
    episode: Episode

    @classmethod
    def of(cls, question: str, episode: Episode) -> "Answer":
        result, steps = episode.result, episode.steps
        in_turn = chain.from_iterable(zip_longest(*(step.passages for step in steps)))
        passages = (
            replace(passage[0], text=" ".join(sentence.text for sentence in passage))
            for passage in filter(None, in_turn)
        )
        return cls(
            question,
            result.answer,
            result.support,
            result.confidence,
            result.guess,
            tuple(dict.fromkeys(passages)),
            tuple(dict.fromkeys(step.query for step in steps if step.query)),
            episode,
        )

    @property
    def working(self) -> str:
        """How it was computed or picked from its quotes, where that is not plain."""
        return self.episode.result.working if self.text else ""

    @property
    def exchange(self) -> Exchange:
        """For a follow-up. A chain's last search names what the question only described."""
        asked = [step.query or "" for step in self.episode.steps[:-1]]
        is_a_chain = self.text and len(asked) > 1 and all(one.endswith("?") for one in asked)
        return Exchange(asked[-1] if is_a_chain else self.question, self.text)

    @property
    def is_verbatim(self) -> bool:
        """Whether the text is its quotes, which then need not be shown again."""
        return bool(self.quotes) and all(quote.text in (self.text or "") for quote in self.quotes)

    def to_json(self) -> dict[str, Any]:
        """docs/commands.md explains each key."""
        return {
            "question": self.question,
            "answer": self.text,
            "confidence": self.confidence,
            "guess": self.guess,
            "working": self.working,
            "citations": [
                {"title": q.title, "quote": q.text, "source": q.source} for q in self.quotes
            ],
            "support": list(map(asdict, self.quotes)),
            "passages": [
                {"title": p.title, "text": p.text, "source": p.source} for p in self.passages
            ],
            "searches": self.searches,
            "sources": self.episode.sources,
        }
