"""When the tools are too many to list, the few that match some words."""

import re
from collections.abc import Sequence
from dataclasses import replace

from localagent.core.actions import Verb
from localagent.retrieval.ranking import Ranker, terms

ALL_THAT_FIT, FIRST_OFFER, ONE_FINDING = 14_000, 4000, 1500
"""In characters of their listing. A whole list is cached, while matches are read anew each goal."""
_WIDE_CONTEXT, _SHORT_DESCRIPTION = 8192, 600


def listed(verb: Verb) -> str:
    return f"{verb.usage}: {verb.about}"


def too_many(verbs: Sequence[Verb]) -> bool:
    return _length(verbs) > ALL_THAT_FIT


def fitted(verbs: Sequence[Verb]) -> list[Verb]:
    """Long descriptions are cut only if there is no room for them."""
    short = [replace(verb, description=verb.description[:_SHORT_DESCRIPTION]) for verb in verbs]
    return short if too_many(verbs) else list(verbs)


def context_for(verbs: Sequence[Verb]) -> int | None:
    """A wider context, if they would leave the default one little room for results."""
    return _WIDE_CONTEXT if _length(verbs) > FIRST_OFFER else None


def _length(verbs: Sequence[Verb]) -> int:
    return sum(len(listed(verb)) for verb in verbs)


def matching(words: str, verbs: Sequence[Verb], room: int) -> list[Verb]:
    """The best matches that fit in `room`, and always the very best."""
    found: list[Verb] = []
    for _, place in ranker_of(verbs).best(words_of(words)):
        room -= len(listed(verbs[place]))
        if room < 0 and found:
            break
        found.append(verbs[place])
    return found


def ranker_of(verbs: Sequence[Verb]) -> Ranker:
    """A name counts twice."""
    return Ranker([words_of(f"{verb.name} {verb.name} {verb.about}") for verb in verbs])


def words_of(text: str) -> list[str]:
    return terms(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))
