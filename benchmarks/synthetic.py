"""Synthetic abstracts and questions, with the word frequencies of running English text."""

import json
from itertools import product

import numpy as np

from localagent.system.files import atomic

PAGES_A_FILE = 500_000
VOCABULARY = 3_000_000
FUNCTION_WORDS = "the of and in a is to was by for on as an with from it at that which its he"
_SYLLABLES = [c + v for c in "bcdfghklmnprstvwz" for v in ("a", "e", "i", "o", "u", "ar", "on")]


class Language:
    """Zipf's law in two regimes: exponent 1 over the commonest 10,000 words, and 1.6 beyond."""

    def __init__(self):
        words = FUNCTION_WORDS.split()
        rng = np.random.default_rng(0)
        words += rng.permutation(["".join(pair) for pair in product(_SYLLABLES, repeat=2)]).tolist()
        picks = np.array(_SYLLABLES, object)[rng.integers(len(_SYLLABLES), size=(4, VOCABULARY))]
        self.words = np.array([*words, *picks.sum(axis=0)][:VOCABULARY], object)
        ranks = np.arange(1.0, VOCABULARY + 1)
        shares = np.cumsum(1 / (ranks + 0.5) * np.minimum(1, (10_000 / ranks) ** 0.6))
        # A table of ranks in proportion is far quicker to draw from than the distribution.
        self._table = np.searchsorted(shares, np.linspace(0, shares[-1], 100_000_000, False))

    def draw(self, rng, count, rare=False):
        start = int(0.65 * len(self._table)) if rare else 0
        return self.words[self._table[rng.integers(start, len(self._table), count)]].tolist()


def write_files(folder, count):
    """`count` JSON Lines files. A page has a title of its own and about 55 words."""
    paths = [folder / f"pages-{number}.jsonl" for number in range(count)]
    if all(path.exists() for path in [*paths, folder / "questions.json"]):
        return paths
    language, titles = Language(), set()
    for number, path in enumerate(paths):
        rng = np.random.default_rng(number)
        lengths = np.clip(rng.lognormal(3.75, 0.65, PAGES_A_FILE), 8, 400).astype(int).tolist()
        words, names = language.draw(rng, sum(lengths)), language.draw(rng, 2 * PAGES_A_FILE, True)
        at, questions = 0, []
        with atomic(path) as draft, draft.open("w") as out:
            for page, length in enumerate(lengths):
                title = name = f"{names[2 * page]} {names[2 * page + 1]}".title()
                title += f" ({len(titles)})" if title in titles else ""
                titles.add(title)
                own, at = words[at : at + length], at + length
                text = ". The ".join(" ".join(own[n : n + 20]) for n in range(0, length, 20))
                out.write(f'{{"title": "{title}", "text": "{name} is {text}."}}\n')
                if number == 0 and page % 1000 == 0:
                    asked = [*own[:7], name, *language.draw(rng, 7)]
                    questions.append(f"Which {' '.join(asked)}?")
        if questions:
            (folder / "questions.json").write_text(json.dumps(questions))
    return paths
