"""A tool, and how a typed Python function becomes one."""

import asyncio
import inspect
import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

from localagent.core.actions import Verb, call_verb
from localagent.core.calls import Schema
from localagent.core.errors import LocalAgentError
from localagent.llm.grammar import fault_in
from localagent.system.user_code import load_file

Function = TypeVar("Function", bound=Callable[..., Any])
LONGEST_DESCRIPTION, LONGEST_SCHEMA = 600, 100_000
_MARKS = "_localagent_tool"
log = logging.getLogger("localagent")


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
        setattr(function, _MARKS, (side_effects, seconds))
        return function

    return mark(function) if function else mark


def checked_verb(name: str, description: str, schema: Schema, side_effects: bool) -> Verb:
    """Refuses a tool whose calls the grammar could not keep well formed."""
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
        if fault := fault_in(verb):
            raise ValueError(fault)
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise _unusable(name, str(error)) from None
    return verb


def from_function(function: Callable[..., Any]) -> Tool:
    from pydantic import PydanticUserError, TypeAdapter

    name, about = getattr(function, "__name__", repr(function)), inspect.getdoc(function)
    if not (inspect.isroutine(function) and about):
        raise _unusable(name, "a tool is a function with a docstring")
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise _unusable(name, f"{parameter} cannot be given by name")
        if parameter.annotation is parameter.empty:
            raise _unusable(name, f"{parameter.name} has no type")
    try:
        caller: TypeAdapter[Any] = TypeAdapter(cast(Any, function))
        schema = caller.json_schema()
    except (PydanticUserError, NameError, TypeError) as error:
        raise _unusable(name, str(error).split(". ")[0]) from None

    def run(arguments: dict[str, Any]) -> Any:
        result = caller.validate_python(arguments)  # It builds dates and dataclasses, and calls.
        return asyncio.run(result) if inspect.iscoroutine(result) else result

    side_effects, seconds = getattr(function, _MARKS, (False, None))
    return Tool(checked_verb(name, about, schema, side_effects), run, seconds)


def functions_in(path: Path) -> list[Callable[..., Any]]:
    """The public functions with docstrings that the file defines, and any marked with `tool`."""
    module, found = load_file(path), []
    for name, value in vars(module).items():
        if name.startswith("_") or not inspect.isroutine(value):
            continue
        own = getattr(value, "__module__", None) == module.__name__
        if hasattr(value, _MARKS) or (own and value.__doc__):
            found.append(value)
        elif own:
            log.warning("%s in %s has no docstring, so it is not a tool.", name, path)
    if not found:
        raise LocalAgentError(f"{path} has no tool. Give it a typed function with a docstring.")
    return list(dict.fromkeys(found))


def _unusable(name: str, fault: str) -> LocalAgentError:
    return LocalAgentError(
        f"The tool {name} cannot be used ({fault}). Mend it, or leave it out with --skip {name}."
    )
