"""A tool's call, as a grammar. What a grammar cannot express is left for the tool to check."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from localagent.core.actions import Verb
from localagent.core.calls import Schema, keywords

_OPTIONS = {
    "whitespace_flexible": False, "item_separator": ", ", "key_separator": ": ",
    "json_allow_general_unicode_escapes": True, "lenient": True, "coerce_one_of": True,
}  # fmt: skip
_FORMATS = ("date", "time", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")
_BITS = 64
"""llguidance can remember this many optional arguments as given."""


@lru_cache(maxsize=256)
def call_rules(rule: str, name: str, schema: str) -> str:
    """The required keywords in their order, then any of the optional ones, each at most once."""
    root = json.loads(schema, object_hook=_for_llguidance)
    required, optional = keywords(root)
    place = {word: f"{rule}_{number}" for number, word in enumerate(required + optional)}
    lines = [
        f"{own}: {_text(word + '=')} {_value(root['properties'][word], root)}"
        for word, own in place.items()
    ]
    arguments = ' ", " '.join(place[word] for word in required)
    if optional:
        bits = [(place[word], number % _BITS) for number, word in enumerate(optional)]
        more = (f'", " {own} {rule}_more::set_bit({bit}) %if bit_clear({bit})' for own, bit in bits)
        lines.append(f'{rule}_more::_: "" | {" | ".join(more)}')
        starts = " | ".join(f"{own} {rule}_more::{1 << bit:#x}" for own, bit in bits)
        arguments = f"{arguments} {rule}_more::0x0" if required else f"({starts})?"
    return "\n".join([f'{rule}: {_text(name + "(")} {arguments} ")"', *lines, ""])


def json_call_grammar(tools: Sequence[Verb]) -> str:
    """One call, as `{"name": ..., "arguments": {...}}` on a line of its own."""
    rules = [f"call{number}" for number in range(len(tools))]
    each = (_json_rules(r, t.name, t.schema) for r, t in zip(rules, tools, strict=True))
    start = _text('\n{"name": ')
    return f'start: {start} ({" | ".join(rules)}) "}}}}" "\\n"\n{"".join(each)}'


@lru_cache(maxsize=256)
def _json_rules(rule: str, name: str, schema: str) -> str:
    """The keywords in any order, each at most once. It cannot end before the required ones."""
    root = json.loads(schema, object_hook=_for_llguidance)
    required, optional = keywords(root)
    bits = [(f"{rule}_{n}", n % _BITS) for n in range(len(required + optional))]
    lines = [
        f"{own}: {_text(_text(word) + ': ')} {_value(root['properties'][word], root)}"
        for word, (own, _) in zip(required + optional, bits, strict=True)
    ]
    arguments = ""
    if bits:
        end = f'"" %if is_ones([0:{min(len(required), _BITS)}])' if required else '""'
        more = (f'", " {own} {rule}_more::set_bit({bit}) %if bit_clear({bit})' for own, bit in bits)
        lines.append(f"{rule}_more::_: {end} | {' | '.join(more)}")
        starts = " | ".join(f"{own} {rule}_more::{1 << bit:#x}" for own, bit in bits)
        arguments = f"({starts})" if required else f"({starts})?"
    head = _text(f'{_text(name)}, "arguments": {{')
    return "\n".join([f"{rule}: {head} {arguments}", *lines, ""])


def _value(schema: Any, root: Schema) -> str:
    """The strictest of these that llguidance takes: all of it, all but its patterns, its type."""
    from llguidance import LLMatcher

    whole = json.dumps({"allOf": [schema], "$defs": {"root": root}, "x-guidance": _OPTIONS})
    unpatterned = json.dumps(json.loads(whole, object_hook=_without_patterns))
    kind = {"type": schema["type"]} if isinstance(schema, dict) and "type" in schema else {}
    for attempt in (whole, unpatterned, json.dumps(kind | {"x-guidance": _OPTIONS})):
        if not LLMatcher.validate_grammar_with_warnings(f"start: %json {attempt}")[0]:
            return f"%json {attempt}"
    return f"%json {json.dumps({'x-guidance': _OPTIONS})}"


def _for_llguidance(node: dict[str, Any]) -> dict[str, Any]:
    """Each argument is a schema of its own, with the whole under `$defs`. A format that
    llguidance doesn't know, such as `path`, is only an annotation."""
    if isinstance(target := node.get("$ref"), str):
        del node["$ref"]
        node |= {"$ref": f"#/$defs/root{target[1:]}"} if target.startswith("#") else {}
    for key in ("format", "$id", "$schema"):
        if isinstance(node.get(key), str) and node[key] not in _FORMATS:
            del node[key]
    names = node.get("propertyNames")
    if isinstance(names, dict) and isinstance(names.get("enum"), list) and "properties" not in node:
        values = node.get("additionalProperties", {})
        listed = {str(name): values for name in names["enum"]}
        node |= {"properties": listed, "additionalProperties": False}
    return node


def _without_patterns(node: dict[str, Any]) -> dict[str, Any]:
    if isinstance(node.get("pattern"), str):
        del node["pattern"]
    if node.pop("patternProperties", None):
        node.pop("additionalProperties", None)
    return node


def _text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
