"""Rules about answers, which voting, citing and scoring share."""

import re
import string
from collections import Counter

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")
_WANTS_EXPLANATION = re.compile(
    r"(?i)\b(why|explain|describe|summari[sz]e|tell me about|difference between|what happen\w+"
    r"|how (do|does|did|is|are|was|were|can|could|to|come))\b"
)
_POINTING = re.compile(r"\b(he|she|it|they|him|her|them|his|its|their)\b")
_FRAME = re.compile(
    r"\b(and|but|so|then|who|what|when|where|which|why|how|many|much|is|are|was|were|do|does|did"
    r"|has|have|had|get|in|of|to|from|at|for|about)\b"
)


def normalise(answer: str) -> str:
    """HotpotQA's rule: lower case, with no ASCII punctuation, articles or extra spaces."""
    return " ".join(_ARTICLE.sub(" ", answer.lower().translate(_NO_PUNCTUATION)).split())


def wants_explanation(question: str) -> bool:
    """An explanation can be worded in many ways, where a fact is copied from a page."""
    return bool(_WANTS_EXPLANATION.search(question))


def lacks_subject(question: str) -> bool:
    """As "And when did he die?" does: it has a pronoun, and at most one word of substance."""
    rest, pronouns = _POINTING.subn("", normalise(question))
    return bool(pronouns) and len(_FRAME.sub("", rest).split()) <= 1


def holds(text: str, words: str) -> bool:
    """Whether the words stand in the text, whole and in a row."""
    return f" {normalise(words)} " in f" {normalise(text)} "


def exact_match(answer: str, gold: str) -> bool:
    return normalise(answer) == normalise(gold)


def f1(answer: str, gold: str) -> float:
    shared, given, wanted = word_overlap(answer, gold)
    return 2 * shared / (given + wanted) if shared else 0.0


def word_overlap(answer: str, gold: str) -> tuple[int, int, int]:
    """How many words they share, and how many each has.

    As in HotpotQA's scorer, yes, no and noanswer earn no partial credit.
    """
    given, wanted = normalise(answer), normalise(gold)
    shared = (Counter(given.split()) & Counter(wanted.split())).total()
    barred = given != wanted and {given, wanted} & {"yes", "no", "noanswer"}
    return 0 if barred else shared, len(given.split()), len(wanted.split())
