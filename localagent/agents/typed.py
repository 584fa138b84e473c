"""What a person means by a command, as in interactive fiction. No model's step comes here."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product

from rapidfuzz import fuzz, process

from localagent.core.actions import SLOT, Verb, parse_action
from localagent.core.policy import Options

MOST_OFFERED = 6
_DIRECTIONS = {"n": "north", "s": "south", "e": "east", "w": "west", "u": "up", "d": "down"}
_SAME_VERB = {
    "inventory": "i, inv", "look": "l, look around", "examine": "x, look at, read, inspect",
    "take": "get, grab, pick up", "put": "move, place, insert, put down", "close": "shut",
    "go": "go to, walk to, walk", "use": "turn on, switch on, light", "clean": "wash, rinse",
    "heat": "warm", "cool": "chill",
}  # fmt: skip
_USUAL = {other: verb for verb, others in _SAME_VERB.items() for other in others.split(", ")}
_ARTICLES = {"the", "a", "an", "some", "my"}
_PREPOSITIONS = {
    "in",
    "on",
    "in/on",
    "into",
    "onto",
    "to",
    "from",
    "off",
    "with",
    "inside",
    "using",
}
_WORD = re.compile(r"in/on|[^\W\d_]+|\d+")
_CLOSE = 60

Name = tuple[str, ...]


@dataclass(frozen=True)
class Unclear:
    """It costs no turn. `reply` says what might have been meant."""

    reply: str


def meant(typed: str, options: Options) -> str | Unclear:
    """The action that the words come to, if there is just one."""
    lowered = " ".join(typed.lower().split())
    named = [verb for verb in options.verbs if any(p.observed for p in verb.parameters)]
    possible = options.admissible or ()
    for text in (typed, lowered):
        if text in possible or (not (named and possible) and parse_action(text, options.verbs)):
            return text
    verb, names = _understood(lowered)
    # What is possible now comes first. Anything else that the player has seen, the game may refuse.
    fixed = [one.template for one in options.verbs if not SLOT.search(one.template)]
    for actions in (possible, [*fixed, *_with_seen_names(named, verb, names)]):
        if found := _fitting(actions, verb, names):
            if len(found) == 1:
                return found[0]
            return Unclear(f"Which do you mean? {_listed(found)}")
    forms = possible or [verb.usage for verb in options.verbs]
    plain = " ".join([verb, *map(" ".join, names)])
    close = process.extract(plain, forms, scorer=fuzz.ratio, limit=3, score_cutoff=_CLOSE)
    if best := [text for text, score, _ in close if score >= close[0][1] - 3]:
        return Unclear(f"Did you mean: {_listed(best)}?")
    return Unclear("That is not something you can do here. `?` shows what is.")


def _understood(command: str) -> tuple[str, list[Name]]:
    """Its verb in the usual word, and the names that follow."""
    words = _WORD.findall(command.lower())
    if len(words) == 1 and words[0] in (*_DIRECTIONS, *_DIRECTIONS.values()):
        words.insert(0, "go")
    length = 2 if " ".join(words[:2]) in _USUAL else 1
    first = " ".join(words[:length])
    verb, names = _USUAL.get(first, first), [list[str]()]
    for word in words[length:]:
        if word in _PREPOSITIONS:
            names.append([])
        else:
            names[-1].append(_DIRECTIONS.get(word, word) if verb == "go" else word)
    # `type A key` keeps its A.
    kept = (name[1:] if name[0] in _ARTICLES and name[1:] else name for name in names if name)
    return verb, [tuple(name) for name in kept]


def _fitting(actions: Iterable[str], verb: str, names: list[Name]) -> list[str]:
    """Those with each name in its place. Names given in full win over parts of longer ones."""
    fitting, exact = [], []
    for action in dict.fromkeys(actions):
        own_verb, own = _understood(action)
        enough = len(names) <= len(own) and (names or not own or verb != "look")
        if own_verb == verb and enough and all(map(_is_short_for, names, own)):
            fitting.append(action)
            if names == own[: len(names)] and (names or not own):
                exact.append(action)
    return exact or fitting


def _is_short_for(typed: Name, name: Name) -> bool:
    """`key` for `brass key`, and `soap bar` for `soapbar 2`."""
    letters = "".join(word for word in name if not word.isdigit())
    return set(typed) <= set(name) or "".join(typed) in (letters, "".join(name))


def _with_seen_names(verbs: list[Verb], verb: str, names: list[Name]) -> Iterator[str]:
    for one in verbs:
        slots = [part for part in one.parts if not isinstance(part, str)]
        if _understood(one.template)[0] != verb or len(slots) != len(names):
            continue
        choices = [
            [seen for seen in slot.observed or () if _is_short_for(name, _name(seen))]
            for slot, name in zip(slots, names, strict=True)
        ]
        yield from (SLOT.sub("{}", one.template).format(*filled) for filled in product(*choices))


def _name(text: str) -> Name:
    return tuple(_WORD.findall(text.lower()))


def _listed(actions: list[str]) -> str:
    more = f", or {len(actions) - MOST_OFFERED} more" if len(actions) > MOST_OFFERED else ""
    return "; ".join(actions[:MOST_OFFERED]) + more
