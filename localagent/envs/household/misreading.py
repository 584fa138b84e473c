"""Likely wrong readings of a goal, so that a lesson can show what to do after one.

They come from a linear classifier over words. It only makes lessons, and no agent uses it.
"""

import random
import re
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import astuple
from itertools import pairwise

import numpy as np

from localagent.envs.household.annotations import Annotation
from localagent.envs.household.chores import LAMP, Chore
from localagent.envs.household.gamefile import TASK_KINDS
from localagent.envs.household.generator import GeneratedTask

_BUCKETS = 2**14
_LEARNING_RATE = 0.3


class Guesser:
    def __init__(self, annotations: Iterable[Annotation]) -> None:
        known = [(one.words, astuple(one.chore)) for one in annotations if one.chore]
        random.Random(0).shuffle(known)
        self._kind, self._target, self._home = (
            _Classifier([(words, chore[part]) for words, chore in known]) for part in range(3)
        )

    def guess(self, words: str, made: GeneratedTask) -> Chore | None:
        """Its best reading of the words, if that can be carried out in this room."""
        places = {place.kind for place in made.places}
        objects = Counter(thing.kind for thing in made.objects)
        kind = self._kind.best(words, TASK_KINDS)
        home = LAMP if kind == "examine" else self._home.best(words, places)
        chore = Chore(kind, self._target.best(words, objects.keys() - {LAMP}), home)
        furnished = set(chore.needs) <= places | objects.keys()
        enough = objects[chore.target] >= chore.copies
        return chore if furnished and enough and not chore.obstacle else None


class _Classifier:
    """Softmax regression, trained in one pass."""

    def __init__(self, examples: list[tuple[str, str]]) -> None:
        self._labels = sorted({label for _, label in examples})
        self._weights = np.zeros((_BUCKETS, len(self._labels)))
        for words, label in examples:
            features = _features(words)
            scores = self._weights[features].sum(0)
            odds = np.exp(scores - scores.max())
            self._weights[features] -= _LEARNING_RATE * odds / odds.sum()
            self._weights[features, self._labels.index(label)] += _LEARNING_RATE

    def best(self, words: str, allowed: Iterable[str]) -> str:
        scores = dict(zip(self._labels, self._weights[_features(words)].sum(0), strict=True))
        return max(sorted(allowed), key=lambda label: scores.get(label, -np.inf))


def _features(text: str) -> list[int]:
    words = re.findall(r"[a-z]+", text.lower())
    terms = [*words, *map(" ".join, pairwise(words))]
    return sorted({zlib.crc32(term.encode()) % _BUCKETS for term in terms})
