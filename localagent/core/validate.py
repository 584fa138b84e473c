"""From plain data to a typed record, with one clear error for the first fault."""

from dataclasses import MISSING, fields
from functools import cache
from typing import Any, TypeVar

from localagent.core.errors import LocalAgentError

Record = TypeVar("Record")


def from_table(kind: type[Record], table: Any, where: object) -> Record:
    """A dataclass from what a person wrote. No key is passed over, and no value is converted."""
    from pydantic import ValidationError

    model = _strict_model(kind)  # type: ignore[arg-type]
    try:
        model.model_validate(table)
    except ValidationError as error:
        fault = error.errors()[0]
        key, value = next(iter(fault["loc"]), "the table"), fault["input"]
        known = ", ".join(model.model_fields)
        messages = {
            "extra_forbidden": f"has the unknown key {key!r}. Known: {known}.",
            "missing": f"lacks the key {key!r}. Add it.",
        }
        wrong = f"says that {key} is {value!r}. {fault['msg'].replace('Input', 'It', 1)}."
        raise LocalAgentError(f"{where} {messages.get(fault['type'], wrong)}") from None
    return kind(**table)


def from_stored(kind: type[Record], value: object, where: object, remedy: str) -> Record:
    """A record from the JSON that localagent stored."""
    from pydantic import ValidationError

    try:
        record: Record = _adapter(kind).validate_python(value)  # type: ignore[arg-type]
    except ValidationError as error:
        fault = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, fault["loc"])), fault["msg"]]))
        raise LocalAgentError(f"{where} is damaged ({cause}). {remedy}") from None
    return record


class Unchecked:
    """Marks a stored field that a user's own environment may have filled with any type."""

    def __get_pydantic_core_schema__(self, source: object, handler: object) -> dict[str, str]:
        return {"type": "any"}


@cache
def _strict_model(kind: Any) -> Any:
    from pydantic import ConfigDict, create_model

    slots: dict[str, Any] = {}
    for field in fields(kind):
        required = field.default is MISSING and field.default_factory is MISSING
        slots[field.name] = (field.type, ... if required else None)
    return create_model(kind.__name__, __config__=ConfigDict(strict=True, extra="forbid"), **slots)


@cache
def _adapter(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)
