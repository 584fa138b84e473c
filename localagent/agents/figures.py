"""Whether a number is one that a text gives."""

import math
import re
from itertools import pairwise

_NUMBER = re.compile(
    r"\d{1,3}(?:[,'\u00a0\u202f]\d{3})+(?!\d)(?:\.\d+)?|(?:\d*\.)?\d+(?:[eE][-+]?\d\d?\b)?"
)
_UNITS = (*(10.0**power for power in (0, 1, 2, 3, 5, 6, 7, 9, 12)), 7, 12, 24, 30, 60, 365, 3600)
_COUNTING = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen",
    "- first second third fourth fifth sixth seventh eighth ninth tenth",
    "- january february march april may june july august september october november december",
    "- once twice",
    "- single double triple",
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELT = (
    {word: n for words in _COUNTING for n, word in enumerate(words.split())}
    | {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
    | {"half": 0.5, "quarter": 0.25, "pair": 2, "couple": 2, "both": 2, "dozen": 12}
    | {"decade": 10, "century": 100, "hundred": 100, "thousand": 1000, "million": 10**6}
)
_ONE = re.compile(r"(?i)\b(an?|per|each)\b")
_SPAN = re.compile(r"(?i)\b(minute|hour|day|week|month|year)\b")
_SMALL = 31
"""An answer may count, number a list or spell out a date."""


def gives(text: str, number: float) -> bool:
    """In figures or in words, and perhaps in another unit. Nothing needs to give 0."""
    if number == 0 or (number == 1 and _ONE.search(text)):
        return True
    spelt = [_SPELT[word] for word in re.findall("[a-z]+", text.lower()) if word in _SPELT]
    known = {
        *figures_in(text),
        *spelt,
        *map(sum, pairwise(spelt)),
        *([1] if _SPAN.search(text) else []),
    }
    readings = [one * factor for one in known for unit in _UNITS for factor in (unit, 1 / unit)]
    return abs(number) < 1e300 and any(math.isclose(abs(number), one) for one in readings)


def new_figures(answer: str, text: str) -> list[str]:
    """Those of the answer that the text lacks. One may be rounded, or be a share in percent."""
    known = figures_in(text)

    def is_known(figure: str) -> bool:
        value, places = _value(figure), len(figure.partition(".")[2])
        scales = (1, 100) if f"{figure}%" in answer else (1,)
        is_near = any(
            abs(one * by - value) <= 0.5001 / 10**places for one in known for by in scales
        )
        return is_near or value in known or (not places and value <= _SMALL)

    return [figure for figure in _NUMBER.findall(answer) if not is_known(figure[:100])]


def figures_in(text: str) -> set[float]:
    """Every way to read them: `1,500` may be one number, two, or one and a half."""
    with_commas = [found.replace(",", ".") for found in re.findall(r"\d+,\d+", text)]
    spaced = re.findall(r"\d{1,3}(?: \d{3})+", text)
    return {
        *map(_value, [*_NUMBER.findall(text), *re.findall(r"\d+", text), *with_commas, *spaced])
    }


def _value(figure: str) -> float:
    return float(re.sub(r"[^\d.eE+-]", "", figure[:100]))
