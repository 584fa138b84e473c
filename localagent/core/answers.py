"""When two answers count as the same. Voting and scoring share this rule."""

import re
import string

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")


def normalise(answer: str) -> str:
    """HotpotQA's rule: lower case, with no ASCII punctuation, articles or extra spaces."""
    return " ".join(_ARTICLE.sub(" ", answer.lower().translate(_NO_PUNCTUATION)).split())


def holds(text: str, words: str) -> bool:
    """Whether the words stand in the text, whole and in a row."""
    return f" {normalise(words)} " in f" {normalise(text)} "
