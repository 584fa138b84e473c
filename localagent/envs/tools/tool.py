"""A tool, and the mark that a person puts on one."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from localagent.core.actions import Verb, call_verb
from localagent.core.calls import Schema
from localagent.core.errors import LocalAgentError

Function = TypeVar("Function", bound=Callable[..., Any])
LONGEST_SCHEMA = 100_000
_MARKS = "_localagent_tool"


@dataclass(frozen=True)
class Tool:
    """A `repeatable` tool is one of our own that touches nothing, so a replay may run it again.

    `settle` gives the values that a call would run with. Relative paths start from `folder`.
    """

    verb: Verb
    run: Callable[[dict[str, Any]], Any]
    seconds: float | None = None
    repeatable: bool = False
    settle: Callable[[dict[str, Any]], dict[str, Any]] = dict
    folder: Path = Path()


@dataclass(frozen=True)
class Marks:
    side_effects: bool = False
    seconds: float | None = None


def tool(
    function: Callable[..., Any] | None = None,
    *,
    side_effects: bool = False,
    seconds: float | None = None,
) -> Any:
    """Mark a function. With `side_effects`, each call needs approval. `seconds` is its time-out."""

    def mark(function: Function) -> Function:
        marked = getattr(function, "__func__", function)  # A method is made anew at each use.
        before = marks_of(marked)
        setattr(
            marked, _MARKS, Marks(side_effects or before.side_effects, seconds or before.seconds)
        )
        return function

    return mark(function) if function else mark


def marks_of(value: Any) -> Marks:
    found: Marks = own_attributes(value).get(_MARKS) or vars(type(value)).get(_MARKS, Marks())
    return found


def is_marked(value: Any) -> bool:
    return hasattr(value, _MARKS) or hasattr(type(value).__call__, _MARKS)


def own_attributes(value: Any) -> Mapping[str, Any]:
    """Like `vars`, but it runs none of the object's code, and takes any object."""
    try:
        found: Mapping[str, Any] = object.__getattribute__(value, "__dict__")
    except (AttributeError, TypeError):
        return {}
    return found


def checked_verb(name: str, description: str, schema: Schema, side_effects: bool) -> Verb:
    """The schema must simply list its properties, as `schemas.flattened` makes it do."""
    try:
        if len(json.dumps(schema)) > LONGEST_SCHEMA:
            raise ValueError(f"its schema is over {LONGEST_SCHEMA:,} characters")
        verb = call_verb(name, " ".join(description.split()), schema, side_effects)
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise unusable(name, str(error)) from None
    return verb


def unusable(name: str, fault: str) -> LocalAgentError:
    return LocalAgentError(
        f"The tool {name} cannot be used ({fault}). Mend it, or leave it out with --skip {name}."
    )
