"""What each head is shown: how a passage, link, word or sentence overlaps with the question.

No feature names a word, so what is learnt on one corpus carries over to another.
"""

import math
import re
from functools import cache
from itertools import groupby, pairwise

import numpy as np

from localagent.agents.aiso.heads import Numbers
from localagent.agents.aiso.study import Note, Study, spaced_words
from localagent.retrieval.corpus import Corpus
from localagent.retrieval.page import WORD, unqualified
from localagent.retrieval.passages import Link

Evidence = dict[str, float]
"""Titles, best first, each with the chance that the answer needs it."""
Row = list[float]
_YEAR, _NUMBER = re.compile(r"\b(1[0-9]|20)[0-9]{2}\b"), re.compile(r"[0-9]")
_LIFE = re.compile(r"\bborn\b|[0-9]{4} ?[-\u2013]")
_RARE = 0.5


class Features(Study):
    def __init__(self, question: str, corpus: Corpus) -> None:
        super().__init__(question, corpus)
        self.pair, self._own = cache(self._pair), cache(self._own_features)
        self._toward = cache(self._toward_features)

    def pairs_of(self, titles: list[str]) -> Numbers:
        """For the filter: each passage beside each one, itself included."""
        return np.array([[self.pair(one, other) for other in titles] for one in titles], np.float32)

    def _pair(self, one: str, other: str) -> Row:
        first, second = self.note(one), self.note(other)
        shared = (first.terms & second.terms) - self.asked
        return [
            *self._own(one), *self._own(other), *self._toward(one, other),
            *self._toward(other, one), *self.kind, one == other, first.name == second.name,
            self.coverage(first.terms | second.terms),
            self.coverage(first.name_terms | second.name_terms),
            math.log1p(self.weight(term for term in shared if self.rarity(term) > _RARE)),
        ]  # fmt: skip

    def _own_features(self, title: str) -> Row:
        note, name = self.note(title), unqualified(title)
        sentences = list(note.sentence_terms.values()) or [[]]
        pairs = {pair for terms in sentences for pair in pairwise(terms)} & self.pairs
        runs = groupby(pairwise(self.terms(self.question)), pairs.__contains__)
        before, named, after = self.question.partition(name)
        capitals = {
            t for w in WORD.findall(self.question)[1:] if not w.islower() for t in self.terms(w)
        }
        return [
            self.coverage(note.terms), self.coverage(note.title_terms), self.coverage(sentences[0]),
            self.coverage(note.terms - note.title_terms), max(map(self.coverage, sentences)),
            self.share(frozenset(capitals), note.terms), len(pairs) / (len(self.pairs) or 1),
            math.log1p(max((len(list(run)) for held, run in runs if held), default=0)),
            max(map(self.rarity, self.asked & note.terms), default=0),
            note.name in self.words, bool(named), self.weight(note.name_terms),
            # Whether the question's name is longer than this page's.
            bool(named and re.search(r".\b[A-Z]\w* $", before[-40:])),
            bool(named and re.match(r":? [A-Z0-9]", after)),
            self.share(note.name_terms, self.asked), name != title,
            self.share(note.title_terms - note.name_terms, self.asked),
            self.share(frozenset(sentences[0][:5]), self.asked),
            math.log1p(len(note.terms)), bool(_LIFE.search(note.sentences.get(0, ""))),
        ]  # fmt: skip

    def _toward_features(self, one: str, other: str) -> Row:
        """How the first passage leads to the second, and what it adds to it."""
        first, second = self.note(one), self.note(other)
        mentioning = [
            first.sentence_terms[place]
            for place, sentence in first.sentences.items()
            if one != other and second.name in first.words and second.name in spaced_words(sentence)
        ]
        return [
            bool(mentioning), max(map(self.coverage, mentioning), default=0),
            max((self.coverage(set(s) - first.title_terms) for s in mentioning), default=0),
            bool(mentioning) and unqualified(other) in " ".join(first.sentences.values()),
            second.name in first.name, self.share(second.name_terms, first.terms),
            self.share(second.name_terms - self.asked, first.terms - first.title_terms),
            self.coverage(first.terms - second.terms),
            self.coverage(first.name_terms - second.terms),
        ]  # fmt: skip

    def link(self, link: Link, source: str, evidence: Evidence) -> Row:
        """Only the link and its surroundings count: the page behind it has not been read."""
        note, terms = self.note(source), frozenset(self.terms(link.text))
        sentence, end = note.sentences[link.sentence], link.start + len(link.text)
        before, after = self.terms(sentence[: link.start]), self.terms(sentence[end:])
        qualifier = frozenset(self.terms(link.target)) - terms
        others = [chance for title, chance in evidence.items() if title != source]
        return [
            *self.kind, evidence[source], max(others, default=0), self.coverage(note.terms),
            note.name in self.words, self.weight(terms), len(terms), self.share(terms, self.asked),
            self.share(terms, note.title_terms), self.share(qualifier, self.asked),
            self.share(qualifier, note.terms), bool(qualifier),
            link.text == unqualified(link.target),
            self.coverage(set(before + after) - note.title_terms), self.coverage(before[-3:]),
            self.coverage(before[-8:]), self.coverage(after[:4]), math.log1p(link.sentence),
            link.start == 0, sentence[end + 1 : end + 2].isupper(),
            bool(re.search(r"[A-Z]\w* $", sentence[: link.start][-40:])),
            math.log1p(len(self.links(source))),
        ]  # fmt: skip

    def query_words(self, evidence: Evidence) -> dict[str, Row]:
        """The words that a new query could use: the question's, and the best passage's."""
        (best, chance), *rest = evidence.items()
        note, seconds = self.note(best), self.note(rest[0][0]).terms if rest else frozenset()
        rows: dict[str, Row] = {}
        for place, text in [(-1, self.question), *note.sentences.items()]:
            words = [(word, terms[0]) for word in WORD.findall(text) if (terms := self.terms(word))]
            near = [term in self.asked and term not in note.title_terms for _, term in words]
            overlap = self.coverage({term for _, term in words} - note.title_terms)
            for at, (word, term) in enumerate(words):
                rows.setdefault(word.lower(), [
                    *self.kind, chance, rest[0][1] if rest else 0, note.name in self.words,
                    self.coverage(note.terms), self.rarity(term), term in self.asked,
                    term in note.terms, term in note.title_terms, term in seconds,
                    word[0].isupper() and at > 0, word.isdigit(), math.log(2 + place),
                    at / len(words), overlap, sum(near[max(0, at - 5) : at]),
                    sum(near[at + 1 : at + 4]), at > 1 and words[at - 1][0][0].isupper(),
                    at + 1 < len(words) and words[at + 1][0][0].isupper(),
                ])  # fmt: skip
        return rows

    def sentences(self, evidence: Evidence) -> dict[tuple[str, int], Row]:
        rows = {}
        for rank, (title, chance) in enumerate(evidence.items()):
            note = self.note(title)
            others = [(self.note(other), p) for other, p in evidence.items() if other != title]
            elsewhere = others[0][0].terms if others else frozenset()
            for place in note.sentences:
                shared = [
                    chance,
                    rank,
                    others[0][1] if others else 0,
                    *self.kind,
                    *self._own(title),
                ]
                rows[title, place] = shared + self._sentence(note, place, others, elsewhere)
        return rows

    def _sentence(
        self, note: Note, place: int, others: list[tuple[Note, float]], elsewhere: frozenset[str]
    ) -> Row:
        text, ordered = note.sentences[place], note.sentence_terms[place]
        terms, words = frozenset(ordered), spaced_words(text)
        earlier = [set(some) for at, some in note.sentence_terms.items() if at < place]
        rest = [set(some) for at, some in note.sentence_terms.items() if at != place]
        beyond = self.coverage(terms - note.title_terms)
        return [
            place == 0, place == 1, math.log1p(place), math.log1p(len(rest)),
            math.log1p(len(terms)),
            self.coverage(terms), beyond, self.coverage(terms.difference(*earlier)),
            self.coverage(terms.difference(*rest)), self.coverage(terms - elsewhere),
            beyond - max((self.coverage(some - note.title_terms) for some in rest), default=0),
            len(self.pairs.intersection(pairwise(ordered))) / (len(self.pairs) or 1),
            max((p for other, p in others if other.name in words), default=0),
            max((p for other, p in others if other.name in note.words), default=0),
            max((p * self.share(other.name_terms, terms) for other, p in others), default=0),
            max((p for other, p in others if note.name in other.words), default=0),
            bool(_YEAR.search(text)), bool(_NUMBER.search(_YEAR.sub("", text))),
            math.log1p(sum(word[0].isupper() for word in WORD.findall(text)[1:])),
        ]  # fmt: skip
