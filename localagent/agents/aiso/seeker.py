"""The seeker: a few passages of evidence in place of a transcript, and a choice of what to try.

After each step the filter rescores the evidence together with the new passages. Two heads propose
a query and a link, and the policy picks among those, the question's own searches, and answering.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from localagent.agents.aiso.features import Evidence, Features
from localagent.agents.aiso.heads import Heads, Row, row, sigmoid
from localagent.core.episode import Step

EVIDENCE, QUERY_WORDS = 4, 8
FUNCTIONS = ("search", "rewrite", "dense", "link", "answer")
"""`search` and `dense` take the question as it is. `rewrite` is a search with a trained query."""


@dataclass(frozen=True)
class Move:
    function: str
    argument: str = ""
    promise: float = 0.0

    @property
    def verb(self) -> str:
        return "search" if self.function == "rewrite" else self.function

    @property
    def action(self) -> str:
        return f"{self.verb}[{self.argument}]"


class Seeker:
    """`without` names the functions, or the `filter`, to do without."""

    def __init__(self, features: Features, heads: Heads, without: Collection[str] = ()) -> None:
        self.features, self._heads, self._without = features, heads, without
        self.evidence: Evidence = {}
        self.seen: set[str] = set()
        self._moves: list[Move] = []
        self._exhausted: set[str] = set()
        self._gained = 0.0

    def learn(self, move: Move, step: Step) -> None:
        """Take in what a move showed."""
        self._moves.append(move)
        if not step.sources:
            self._exhausted.add(move.action)
        self.admit(step.sources)
        self._gained = max((self.evidence.get(title, 0) for title in step.sources), default=0)

    def admit(self, titles: Sequence[str]) -> None:
        self.seen.update(titles)
        titles = list(dict.fromkeys([*self.evidence, *titles]))
        if "filter" in self._without:
            self.evidence = dict.fromkeys(titles, 0.5)
        elif titles:
            # Each passage is lifted by its best partner, and lowered by its strongest rival.
            scores = self._heads["filter"](self.features.pairs_of(titles))
            partner, rival = np.logaddexp.reduce(scores, axis=1).T
            ranked = sorted(zip(titles, sigmoid(partner - rival), strict=True), key=lambda p: -p[1])
            self.evidence = dict(ranked[:EVIDENCE])

    def moves(self) -> dict[Move, Row]:
        """What could be done now, each with what the policy is shown of it."""
        question = self.features.question
        moves = [Move("search", question), Move("dense", question), *self._query(), *self._link()]
        moves = [
            move
            for move in moves
            if move.action not in self._exhausted
            and not (move.function in self._without or move.verb in self._without)
        ]
        if self._moves or not moves:
            moves.append(Move("answer"))
        return {move: self._describe(move) for move in moves}

    def choose(self, caution: float) -> Move:
        """`caution` is taken off the logit of answering, since a step costs less than an error."""
        moves = self.moves()
        scores = self._heads["policy"](list(moves.values()))[:, 0]
        penalties = [caution if move.function == "answer" else 0.0 for move in moves]
        return list(moves)[int(np.argmax(scores - penalties))]

    def links(self) -> list[tuple[str, Row]]:
        return [
            (link.target, self.features.link(link, source, self.evidence))
            for source in list(self.evidence)[:EVIDENCE]
            for link in self.features.links(source)
            if link.target not in self.seen
        ]

    def sentences(self) -> dict[tuple[str, int], float]:
        """Each sentence of the evidence, with the chance that it supports the answer."""
        rows = self.features.sentences(self.evidence)
        return dict(zip(rows, self._heads["sentence"].chances(list(rows.values())), strict=True))

    def _link(self) -> list[Move]:
        links = self.links()
        chances = self._heads["link"].chances([features for _, features in links])
        return [Move("link", links[int(np.argmax(chances))][0], max(chances))] if links else []

    def _query(self) -> list[Move]:
        """The rare words that the missing page most likely holds, in their own order."""
        rows = self.features.query_words(self.evidence) if self.evidence else {}
        chances = self._heads["query"].chances(list(rows.values()))
        worth = {
            word: chance * self.features.weight(self.features.terms(word))
            for word, chance in zip(rows, chances, strict=True)
        }
        best = sorted(worth, key=worth.__getitem__, reverse=True)[:QUERY_WORDS]
        query = " ".join(word for word in rows if word in best)
        return [Move("rewrite", query, sum(worth[word] for word in best))] if best else []

    def _describe(self, move: Move) -> Row:
        titles, features = list(self.evidence)[:2], self.features
        notes = [features.note(title) for title in titles]
        done = [earlier.function for earlier in self._moves]
        return row(
            function=[move.function == function for function in FUNCTIONS],
            promise=move.promise,
            uses_of_function=done.count(move.function),
            uses_of_move=self._moves.count(move),
            uses_of_each=[done.count(function) for function in FUNCTIONS[:-1]],
            best_chances=[*self.evidence.values(), 0, 0, 0][:3],
            last_gain=self._gained,
            question_kind=features.kind,
            coverage=features.coverage(term for note in notes for term in note.terms),
            named_in_question=sum(note.name in features.words for note in notes),
            naming_each_other=sum(a.name in b.words for a in notes for b in notes if a is not b),
        )
