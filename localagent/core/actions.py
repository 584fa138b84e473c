"""Verbs say what can be done; an action is one verb with its arguments."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from localagent.core.calls import NAME, Schema, keywords, read_arguments, sketch
from localagent.core.errors import LocalAgentError

SLOT = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Parameter:
    """What may fill a verb's slot. With no limit given, one line of free text.

    `choices` and `pattern` are syntax: they bind at every grammar level but `off`.
    `observed` lists the names printed so far, and binds from the `observed` level up.
    """

    name: str
    choices: tuple[str, ...] | None = None
    pattern: str | None = None
    observed: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if self.choices is not None and not self.choices:
            raise LocalAgentError(
                f"Parameter {self.name!r} has no choices. Give it one, or leave its verb out."
            )
        for choice in (*(self.choices or ()), *(self.observed or ())):
            if not choice or "\n" in choice:
                raise LocalAgentError(
                    f"Parameter {self.name!r} offers {choice!r}. A choice must be one line of text."
                )


@dataclass(frozen=True)
class Verb:
    """A command form, such as `take {object} from {place}` or `search[{query}]`.

    One with `side_effects` needs approval. `schema` is set by `call_verb`.
    """

    template: str
    description: str = ""
    parameters: tuple[Parameter, ...] = ()
    side_effects: bool = False
    schema: str | None = None

    @property
    def name(self) -> str:
        """The words before the first slot."""
        return self.template.partition("{")[0].rstrip(" [(")

    @property
    def usage(self) -> str:
        if self.schema:
            return f"{self.name}({sketch(json.loads(self.schema))})"
        return SLOT.sub(r"<\1>", self.template)

    @property
    def about(self) -> str:
        """Its description, and what its schema says of each keyword."""
        listed = json.loads(self.schema or "{}").get("properties", {}).items()
        notes = [
            f"{keyword}: {value['description']}"
            for keyword, value in listed
            if isinstance(value, dict) and "description" in value
        ]
        return " ".join(" ".join([self.description, *notes]).split()) if notes else self.description

    @property
    def parts(self) -> list[str | Parameter]:
        """The template in order, as literal text and parameters."""
        known = {parameter.name: parameter for parameter in self.parameters}
        return [
            known.get(piece) or Parameter(piece) if position % 2 else piece
            for position, piece in enumerate(SLOT.split(self.template))
            if piece
        ]


@dataclass(frozen=True)
class Action:
    text: str
    verb: str
    arguments: tuple[str, ...] = ()


def parse_action(text: str, verbs: Iterable[Verb]) -> Action | None:
    """The action that `text` spells, or None if it is malformed."""
    for verb in verbs:
        if match := _matcher(verb).fullmatch(text):
            slots = [value for name, value in match.groupdict().items() if name.startswith("slot")]
            if not verb.schema or read_arguments(slots[0], json.loads(verb.schema)) is not None:
                return Action(text, verb.name, tuple(slots))
    return None


def call_verb(name: str, description: str, schema: Schema, side_effects: bool = False) -> Verb:
    """A verb whose actions are calls, as core/calls.py spells them."""
    required, optional = keywords(schema)
    for word in (name, *required, *optional):
        if not re.fullmatch(NAME, word):
            raise ValueError(f"{word!r} is not a plain name")
    requires_the_unlisted = set(schema.get("required", ())) - set(required)
    is_composed = {"$ref", "allOf", "anyOf", "oneOf"} & set(schema)
    if requires_the_unlisted or is_composed:
        raise ValueError("its schema does not simply list its properties")
    slot = Parameter("arguments", pattern=".*")
    return Verb(name + "({arguments})", description, (slot,), side_effects, json.dumps(schema))


def keyword_arguments(action: Action, verb: Verb) -> dict[str, Any]:
    """The values in a call that `parse_action` accepted."""
    return read_arguments(action.arguments[0], json.loads(verb.schema or "{}")) or {}


@lru_cache(maxsize=256)
def _matcher(verb: Verb) -> re.Pattern[str]:
    pieces = []
    for position, part in enumerate(verb.parts):
        if isinstance(part, str):
            pieces.append(re.escape(part))
        else:
            choices = "|".join(map(re.escape, part.choices or ()))
            pieces.append(f"(?P<slot{position}>{choices or part.pattern or '.+?'})")
    return re.compile("".join(pieces))
