"""When the tools are too many to list, the few that match some words."""

import re
from collections.abc import Sequence

from localagent.core.actions import Verb
from localagent.retrieval.ranking import Ranker, terms

ALL_THAT_FIT, FIRST_OFFER, ONE_FINDING = 8000, 4000, 1500
"""In characters of their listing."""


def listed(verb: Verb) -> str:
    return f"{verb.usage}: {verb.description}"


def too_many(verbs: Sequence[Verb]) -> bool:
    return sum(len(listed(verb)) for verb in verbs) > ALL_THAT_FIT


def matching(words: str, verbs: Sequence[Verb], room: int) -> list[Verb]:
    """The best matches that fit in `room`, and always the very best. A name counts twice."""
    texts = [_terms(f"{verb.name} {verb.name} {verb.description}") for verb in verbs]
    found: list[Verb] = []
    for _, place in Ranker(texts).best(_terms(words)):
        room -= len(listed(verbs[place]))
        if room < 0 and found:
            break
        found.append(verbs[place])
    return found


def _terms(text: str) -> list[str]:
    return terms(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))
