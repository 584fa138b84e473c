"""A call, such as `add(a=1, b=[2, 3])`: keyword arguments, each with a JSON value."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

Schema = dict[str, Any]
"""The JSON Schema of an object. Its properties are the keywords."""

NAME = r"[\w.$@-]+"
_KEYWORD = re.compile(rf"\s*({NAME})\s*=\s*")
_SEPARATOR = re.compile(r"\s*(?:,|$)")
_DEEPEST_SKETCH = 4


@dataclass(frozen=True)
class Call:
    name: str
    arguments: dict[str, Any]

    def __str__(self) -> str:
        pairs = (f"{k}={json.dumps(v, ensure_ascii=False)}" for k, v in self.arguments.items())
        return f"{self.name}({', '.join(pairs)})"


def read_call(text: str) -> Call | None:
    """Whatever its name and its keywords are."""
    found = re.fullmatch(rf"({NAME})\((.*)\)", text)
    return Call(found[1], given) if found and (given := _pairs(found[2])) is not None else None


def read_arguments(text: str, schema: Schema) -> dict[str, Any] | None:
    """None unless `text` has every required keyword and no unknown one. Types are not checked."""
    (required, optional), given = keywords(schema), _pairs(text)
    return given if given is None or {*required} <= {*given} <= {*required, *optional} else None


def _pairs(text: str) -> dict[str, Any] | None:
    arguments: dict[str, Any] = {}
    at, text = 0, text.strip()
    while at < len(text):
        keyword = _KEYWORD.match(text, at)
        if not keyword or keyword[1] in arguments:
            return None
        try:
            arguments[keyword[1]], at = json.JSONDecoder().raw_decode(text, keyword.end())
        except (ValueError, RecursionError):
            return None
        if not (separator := _SEPARATOR.match(text, at)):
            return None
        at = separator.end()
    return arguments


def leaves(value: Any) -> Iterator[Any]:
    """The plain values in it, however they are nested."""
    if not isinstance(value, dict | list):
        yield value
        return
    for part in value.values() if isinstance(value, dict) else value:
        yield from leaves(part)


def keywords(schema: Schema) -> tuple[list[str], list[str]]:
    """The required ones, and the optional ones."""
    names, required = schema.get("properties", {}), schema.get("required", ())
    return [n for n in names if n in required], [n for n in names if n not in required]


def referred(pointer: str, root: Schema) -> Any:
    """What a `$ref` points to, or None."""
    target: Any = root
    for key in pointer.split("/")[1:]:
        target = target.get(key) if isinstance(target, Mapping) else None
    return target


def sketch(schema: Schema) -> str:
    """The arguments as a prompt shows them: `a=<integer>, b=<list of string, optional>`."""
    required, optional = keywords(schema)
    return ", ".join(
        f"{name}=<{_kind(schema['properties'][name], schema, 0)}"
        f"{', optional' if name in optional else ''}>"
        for name in required + optional
    )


def _kind(value: Any, root: Schema, depth: int) -> str:
    if not isinstance(value, Mapping) or depth > _DEEPEST_SKETCH:
        return "any"

    def inner(part: Any) -> str:
        return _kind(part, root, depth + 1)

    if "$ref" in value:
        return inner(referred(str(value["$ref"]), root))
    if "enum" in value or "const" in value:
        choices = value.get("enum") or [value.get("const")]
        return " or ".join(json.dumps(choice, ensure_ascii=False) for choice in choices)
    if options := value.get("anyOf") or value.get("oneOf") or value.get("allOf"):
        return " or ".join(map(inner, options))
    if fields := value.get("properties"):
        return "{" + ", ".join(f'"{name}": {inner(part)}' for name, part in fields.items()) + "}"
    if "prefixItems" in value:
        return f"[{', '.join(map(inner, value['prefixItems']))}]"
    if "items" in value:
        return f"list of {inner(value['items'])}"
    kind = value.get("format") or value.get("type", "any")
    return " or ".join(kind) if isinstance(kind, list) else str(kind)
