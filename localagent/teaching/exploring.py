"""Blind play with no model, which finds the points that a student never reaches by itself."""

import random
import re

from localagent.core.actions import Parameter, Verb
from localagent.core.episode import Attempt
from localagent.core.policy import Decision, Options, Policy

FOLLOWS_THE_TEXT = 0.7
"""The chance that an action is made of what one sentence names, and not of any known names."""
_DRAWS = 30


def explorer(rng: random.Random) -> Policy:
    """It fills a verb's slots with what has been printed. It never reads the engine's own list."""

    def decide(attempt: Attempt, options: Options) -> Decision | None:
        texts = [attempt.task, *(step.observation for step in attempt.steps)]
        for _ in range(_DRAWS):
            text, sentence = rng.choice([texts[0], texts[-1], rng.choice(texts)]), None
            if rng.random() < FOLLOWS_THE_TEXT:
                text = sentence = rng.choice(sentences(text) or [""])
            drawn = (_filled(verb, text, sentence is not None, rng) for verb in options.verbs)
            if actions := [action for action in drawn if action and action not in options.banned]:
                return Decision("", rng.choice(actions))
        return None

    return decide


def sentences(text: str) -> list[str]:
    return [part for part in re.split(r"[.!?]\s|\n", text) if part.strip()]


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _filled(verb: Verb, text: str, only_named: bool, rng: random.Random) -> str | None:
    """With `only_named`, the text must name each value, or the last word of a verb with no slot."""
    parts, lowered = verb.parts, text.lower()
    if verb.schema or verb.side_effects:
        return None
    if only_named and len(parts) == 1 and verb.name.lower().rpartition(" ")[2] not in lowered:
        return None
    pieces = []
    for part in parts:
        values = [part] if isinstance(part, str) else _values(part, text)
        if only_named and not isinstance(part, str):
            values = [value for value in values if value.lower() in lowered]
        if not values:
            return None
        pieces.append(rng.choice(values))
    return "".join(pieces)


def _values(slot: Parameter, text: str) -> list[str]:
    listed = slot.choices if slot.observed is None else slot.observed
    if listed is not None:
        return list(listed)
    return [word for word in words(text) if re.fullmatch(slot.pattern or ".+", word)]
