"""Likely wrong readings of a goal, so that a lesson can show what to do after one.

They come from a linear classifier over words. It only makes lessons, and no agent uses it.
"""

import random
import re
import zlib
from collections.abc import Iterable
from dataclasses import astuple
from heapq import nlargest
from itertools import pairwise, product

import numpy as np

from localagent.envs.household.annotations import Annotation
from localagent.envs.household.chores import LAMP, Chore
from localagent.envs.household.generator import GeneratedTask

_GUESSES = 5
_BUCKETS = 2**16
_LEARNING_RATES = (0.2, 0.1, 0.05)


class Guesser:
    def __init__(self, annotations: Iterable[Annotation]) -> None:
        known = [(one.words, astuple(one.chore)) for one in annotations if one.chore]
        random.Random(0).shuffle(known)
        self._parts = [
            _Classifier([(words, chore[part]) for words, chore in known]) for part in range(3)
        ]

    def guesses(self, words: str, made: GeneratedTask) -> list[Chore]:
        """Its best readings, the likeliest first. Like a player, it knows only the places."""
        places = {place.kind for place in made.places} | {LAMP}
        kinds, targets, homes = (part.scores(words) for part in self._parts)
        scored = {
            Chore(kind, target, home): kinds[kind] + targets[target] + homes[home]
            for kind in kinds
            for target in nlargest(_GUESSES, targets, key=targets.__getitem__)
            for home in homes
        }
        possible = (one for one in scored if places.issuperset(one.needs) and not one.obstacle)
        return nlargest(_GUESSES, possible, key=scored.__getitem__)


class _Classifier:
    """Softmax regression, trained in a few passes."""

    def __init__(self, examples: list[tuple[str, str]]) -> None:
        self._labels = sorted({label for _, label in examples})
        self._weights = np.zeros((_BUCKETS, len(self._labels)))
        read = [(_features(words), self._labels.index(label)) for words, label in examples]
        for rate, (features, label) in product(_LEARNING_RATES, read):
            scores = self._weights[features].sum(0)
            odds = np.exp(scores - scores.max())
            self._weights[features] -= rate * odds / odds.sum()
            self._weights[features, label] += rate

    def scores(self, words: str) -> dict[str, float]:
        return dict(zip(self._labels, self._weights[_features(words)].sum(0), strict=True))


def _features(text: str) -> list[int]:
    words = re.findall(r"[a-z]+", text.lower())
    terms = [*words, *(f"{word[:3]}-" for word in words), *map(" ".join, pairwise(words))]
    return sorted({zlib.crc32(term.encode()) % _BUCKETS for term in terms})
