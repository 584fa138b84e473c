"""Checked reading of a TOML table into a dataclass."""

from dataclasses import MISSING, fields
from types import UnionType
from typing import Any, TypeVar, get_origin

from localagent.core.errors import LocalAgentError

Record = TypeVar("Record")


def from_table(kind: type[Record], table: object, where: object) -> Record:
    """Refuses unknown keys, missing keys and values of the wrong type, naming each."""
    known = {field.name: field for field in fields(kind)}  # type: ignore[arg-type]
    if not isinstance(table, dict):
        raise LocalAgentError(f"{where} must be a table with keys from: {', '.join(known)}.")
    for key, value in table.items():
        if key not in known:
            raise LocalAgentError(
                f"{where} has the unknown key {key!r}. Known: {', '.join(known)}."
            )
        if not has_type(value, known[key].type):
            raise LocalAgentError(
                f"In {where}, {key} is {value!r}. It must be {type_name(known[key].type)}."
            )
    for key, field in known.items():
        if key not in table and field.default is MISSING and field.default_factory is MISSING:
            raise LocalAgentError(f"{where} lacks the key {key!r}. Add it.")
    return kind(**table)


def has_type(value: object, kind: Any) -> bool:
    """Like `isinstance`, but a whole number is a float too, and a truth value is no number."""
    if isinstance(kind, UnionType):
        return any(has_type(value, option) for option in kind.__args__)
    if get_origin(kind) is list:
        return isinstance(value, list) and all(has_type(item, kind.__args__[0]) for item in value)
    if get_origin(kind) is dict:
        return isinstance(value, dict)
    if isinstance(value, bool):
        return kind is bool
    return isinstance(value, kind) or (isinstance(value, int) and isinstance(0.0, kind))


def type_name(kind: Any) -> str:
    return kind.__name__ if type(kind) is type else str(kind)
