"""One spelling for what people type in several ways. Pages and queries both pass through it."""

import re
import unicodedata

_SYMBOL = re.compile(r"[#\u266f+](?<=[A-Za-z].)(?:(?<=\+)\+|(?!\w))")
_SYMBOL_NAMES = {"++": "plusplus", "#": "sharp", "\u266f": "sharp", "+": "plus"}
_SHORT_NAME = re.compile(r"(?<![^\W_])[A-Za-z]$")
_GROUPED = re.compile(r"\d(?<![\d.,]\d)\d{0,2}(?:(?:,\d\d)*([,.' \u2019])\d{3}(?:\1\d{3})*)(?!\d)")
_SEPARATOR = re.compile(r"\D")
# NFKC would turn 10⁶ into 106, and 1½ into 11/2.
_SHIFTED = re.compile("[\u00b2\u00b3\u00b9\u00bc-\u00be\u2070-\u2089\u2150-\u215e](?<=[0-9].)")
# Stress marks, Hebrew's and Arabic's vowel marks, and the soft hyphen: readers don't type them.
_UNTYPED = re.compile("[\u00ad\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u05c7\u064b-\u0652]")
_CYRILLIC = str.maketrans("\u0451\u0401\u0450\u045d", "\u0435\u0415\u0435\u0438")
_CYRILLIC_MARKED = re.compile("[\u0451\u0401\u0450\u045d]")


def respelt(text: str) -> str:
    """`C#` becomes `Csharp`, `2,750` becomes `2750`, and stress marks go."""
    if not text.isascii():
        text = _UNTYPED.sub("", unicodedata.normalize("NFKC", _SHIFTED.sub(r" \g<0>", text)))
        text = _CYRILLIC_MARKED.sub(lambda letter: letter[0].translate(_CYRILLIC), text)
    if "+" in text or "#" in text or "\u266f" in text:
        text = _SYMBOL.sub(_named, text)
    return _GROUPED.sub(_ungrouped, text)


def _named(symbol: re.Match[str]) -> str:
    """`C++` is not `C`, but `Disney+` is still found by `Disney`."""
    before = symbol.string[max(0, symbol.start() - 2) : symbol.start()]
    return f"{'' if _SHORT_NAME.search(before) else ' '}{_SYMBOL_NAMES[symbol[0]]} "


def _ungrouped(number: re.Match[str]) -> str:
    """A space or a dot may part two numbers, or start a fraction, so those parts stay as well."""
    whole = _SEPARATOR.sub("", number[0])
    return f"{whole} {number[0]}" if number[1] in ". " else whole
