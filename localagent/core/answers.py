"""Rules about answers, which voting, citing and scoring share."""

import re
import string

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")
_WANTS_EXPLANATION = re.compile(
    r"(?i)\b(why|explain|describe|summari[sz]e|tell me about|difference between|what happen\w+"
    r"|how (do|does|did|is|are|was|were|can|could|to|come))\b"
)


def normalise(answer: str) -> str:
    """HotpotQA's rule: lower case, with no ASCII punctuation, articles or extra spaces."""
    return " ".join(_ARTICLE.sub(" ", answer.lower().translate(_NO_PUNCTUATION)).split())


def wants_explanation(question: str) -> bool:
    """An explanation can be worded in many ways, where a fact is copied from a page."""
    return bool(_WANTS_EXPLANATION.search(question))


def holds(text: str, words: str) -> bool:
    """Whether the words stand in the text, whole and in a row."""
    return f" {normalise(words)} " in f" {normalise(text)} "
