"""A tool, and the mark that a person puts on one."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from localagent.core.actions import Verb, call_verb
from localagent.core.calls import Schema
from localagent.core.errors import LocalAgentError

Function = TypeVar("Function", bound=Callable[..., Any])
LONGEST_DESCRIPTION, LONGEST_SCHEMA = 600, 100_000
MARKS = "_localagent_tool"


@dataclass(frozen=True)
class Tool:
    """A `repeatable` tool is one of our own that touches nothing, so a replay may run it again."""

    verb: Verb
    run: Callable[[dict[str, Any]], Any]
    seconds: float | None = None
    repeatable: bool = False


def tool(
    function: Callable[..., Any] | None = None,
    *,
    side_effects: bool = False,
    seconds: float | None = None,
) -> Any:
    """Mark a function. With `side_effects`, each call needs approval. `seconds` is its time-out."""

    def mark(function: Function) -> Function:
        setattr(function, MARKS, (side_effects, seconds))
        return function

    return mark(function) if function else mark


def checked_verb(name: str, description: str, schema: Schema, side_effects: bool) -> Verb:
    """The schema must simply list its properties, as `schemas.flattened` makes it do."""
    try:
        if len(json.dumps(schema)) > LONGEST_SCHEMA:
            raise ValueError(f"its schema is over {LONGEST_SCHEMA:,} characters")
        notes = [
            f"{key}: {value['description']}"
            for key, value in schema.get("properties", {}).items()
            if isinstance(value, dict) and "description" in value
        ]
        about = " ".join(" ".join([description, *notes]).split())[:LONGEST_DESCRIPTION]
        verb = call_verb(name, about, schema, side_effects)
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise unusable(name, str(error)) from None
    return verb


def unusable(name: str, fault: str) -> LocalAgentError:
    return LocalAgentError(
        f"The tool {name} cannot be used ({fault}). Mend it, or leave it out with --skip {name}."
    )
