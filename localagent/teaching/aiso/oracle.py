"""What is right in a state, given the gold pages. Each function gives one head's examples.

The states are made up: gold pages mixed with the distractors that the functions really return.
"""

import math
import random
from collections.abc import Iterator

from localagent.agents.aiso.environment import PAGES_A_SEARCH, SeekerEnvironment
from localagent.agents.aiso.features import Features
from localagent.agents.aiso.heads import Heads
from localagent.agents.aiso.seeker import EVIDENCE, Move, Seeker
from localagent.agents.loop import run_attempt
from localagent.core.benchmark import Task
from localagent.core.episode import Attempt
from localagent.core.policy import Decision, Options
from localagent.core.settings import Settings
from localagent.envs.wikipedia.environment import Wikipedia
from localagent.retrieval.corpus import Corpus
from localagent.teaching.aiso.fitting import Group

MIXES, WALK, REACH = 8, 5, 4


class Lesson:
    """One training question."""

    def __init__(self, task: Task, corpus: Corpus, seed: int) -> None:
        self.task, self.gold, self._rng = task, task.evidence[0], random.Random(seed)
        self.features = Features(task.text, corpus)
        self._pages = SeekerEnvironment(Wikipedia(task.text, corpus))
        self._found = [page.title for page in self._pages.upcoming("search", task.text)[:12]]
        if corpus.store.embedder:
            self._found += [page.title for page in self._pages.upcoming("dense", task.text)[:4]]

    def for_the_filter(self) -> Iterator[Group]:
        rng, sources = self._rng, [*self.gold, *self._found[:2]]
        linked = [link.target for title in sources for link in self.features.links(title)]
        pool = dict.fromkeys([*self._found, *rng.sample(linked, min(6, len(linked)))])
        wrong = [title for title in pool if title not in self.gold]
        for mix in range(MIXES):
            # The search's own best hits are the hardest, and the evidence tends to keep them.
            hard = [title for title in wrong[:3] if rng.random() < 0.5]
            some = [*hard, *rng.sample(wrong, min(len(wrong), rng.randint(1, 4)))]
            titles = [*dict.fromkeys(some), *(title for title in self.gold if rng.random() < 0.8)]
            titles = self._found[:PAGES_A_SEARCH] if mix == 0 else titles
            yield self.features.pairs_of(titles), [title in self.gold for title in titles]

    def for_the_arguments(self, heads: Heads) -> Iterator[tuple[Group, Group]]:
        """Examples for the link and the query, after a first search and with a gold page lost."""
        for lost in (None, self._rng.choice(self.gold)):
            seeker = Seeker(self.features, heads)
            seeker.admit([title for title in self._found if title != lost][:PAGES_A_SEARCH])
            missing = [title for title in self.gold if title not in seeker.seen]
            wanted = frozenset[str]().union(*(self.features.note(title).terms for title in missing))
            links = seeker.links()
            words = (
                self.features.query_words(seeker.evidence) if missing and seeker.evidence else {}
            )
            yield (
                ([row for _, row in links], [target in missing for target, _ in links]),
                ([*words.values()], [not wanted.isdisjoint(self.features.terms(w)) for w in words]),
            )

    def for_the_policy(self, heads: Heads) -> tuple[list[Group], Seeker]:
        """A walk of fixed length, so that the number of steps says nothing about being done."""
        dense = self.features.corpus.store.embedder and self._rng.random() < 0.8
        seeker = Seeker(self.features, heads, () if dense else ("dense",))
        groups: list[Group] = []
        taken: list[Move] = []

        def wander(attempt: Attempt, options: Options) -> Decision | None:
            if attempt.steps:
                seeker.learn(taken[-1], attempt.steps[-1])
            moves = seeker.moves()
            costs = [self._cost(move) for move in moves]
            groups.append(([*moves.values()], [cost == min(costs) for cost in costs]))
            onward = [move for move in moves if move.function != "answer"]
            if not onward or len(taken) == WALK:
                return None
            taken.append(self._rng.choice(onward) if taken else onward[0])
            return Decision("", taken[-1].action)

        run_attempt(self._pages, wander, Settings(loop_guard=False), "aiso")
        return groups, seeker

    def for_the_sentences(self, seeker: Seeker) -> Group:
        rows = self.features.sentences(seeker.evidence)
        return [*rows.values()], [list(key) in self.task.facts for key in rows]

    def misled(self, heads: Heads) -> Seeker:
        """A seeker that met no gold page."""
        seeker = Seeker(self.features, heads)
        seeker.admit([title for title in self._found if title not in self.gold][:EVIDENCE])
        return seeker

    def _cost(self, move: Move) -> float:
        """The repeats of a move that reach a gold page not yet seen. If none is near, answer."""
        if move.function == "answer":
            return REACH + 0.5
        upcoming = self._pages.upcoming(move.verb, move.argument)
        ranks = (rank for rank, page in enumerate(upcoming) if page.title in self.gold)
        return next((1 + rank // PAGES_A_SEARCH for rank in ranks), math.inf)
