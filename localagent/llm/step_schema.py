"""The possible steps as a JSON Schema, for a server, and the way back from its JSON to a step."""

import json
from collections import Counter
from typing import Any

from localagent.core.actions import Parameter, Verb
from localagent.core.calls import Call, Schema
from localagent.core.errors import LocalAgentError
from localagent.core.language import StepForm

CHARACTERS_A_TOKEN = 4
"""A schema limits text in characters, and the settings in tokens."""
_LONGEST_COUNTED = 1500
"""llama.cpp refuses a schema with a far greater `maxLength`."""


def step_schema(form: StepForm) -> Schema:
    """`{"thought": ..., "action": {"do": "search[<query>]", "query": ...}}`"""
    options, tools = form.options, {}
    if form.grammar == "admissible" and options.admissible is not None:
        allowed = [command for command in options.admissible if command not in options.banned]
        actions = [record({"do": {"enum": allowed or list(options.admissible)}})]
    else:
        called = [verb for verb in options.verbs if verb.schema]
        tools = {f"tool{n}": _rooted(verb, f"tool{n}") for n, verb in enumerate(called)}
        actions = [
            record({"do": {"enum": [verb.name]}, "arguments": {"$ref": f"#/$defs/{name}"}})
            for verb, name in zip(called, tools, strict=True)
        ]
        worded = [verb for verb in options.verbs if not verb.schema]
        actions += _worded(worded, form, options.banned) or _worded(worded, form, ())
    if not actions:
        raise LocalAgentError("The environment offers no action. Give it a verb, or end the task.")
    thought = {"thought": _text(form.thought_tokens)} if form.thought_tokens else {}
    return record(thought | {"action": {"anyOf": actions}}) | ({"$defs": tools} if tools else {})


def without_lengths(schema: Schema) -> Schema:
    def unbound(node: Schema) -> Schema:
        lengths = [key for key in ("minLength", "maxLength") if isinstance(node.get(key), int)]
        return {key: value for key, value in node.items() if key not in lengths}

    plain: Schema = json.loads(json.dumps(schema), object_hook=unbound)
    return plain


def read_step(reply: str, form: StepForm) -> tuple[str, str]:
    """The thought and the action. A reply of another shape is the action, and will not parse."""
    try:
        step = json.loads(reply)
        return one_line(step.get("thought", "")), _spelt(step["action"], form.options.verbs)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return "", one_line(reply)


def record(properties: Schema) -> Schema:
    shape = {"properties": properties, "required": list(properties)}
    return {"type": "object", **shape, "additionalProperties": False}


def one_line(text: str) -> str:
    return " ".join(text.split())


def _worded(verbs: list[Verb], form: StepForm, banned: tuple[str, ...]) -> list[Schema]:
    """A banned action is withheld where its verb has at most one slot."""
    actions = []
    for verb in verbs:
        slots, properties = _slots(verb), {}
        for key, slot in slots.items():
            observed = slot.observed is not None and form.grammar != "syntax"
            names = slot.observed if observed else slot.choices
            if names is None:
                pattern = {"type": "string", "pattern": f"^({slot.pattern})$"}
                properties[key] = pattern if _is_portable(slot) else _text(form.action_tokens)
            else:
                kept = [n for n in names if len(slots) > 1 or _filled(verb, [n]) not in banned]
                properties[key] = {"enum": kept}
        if {"enum": []} not in properties.values() and verb.template not in banned:
            actions.append(record({"do": {"enum": [verb.usage]}} | properties))
    return actions


def _is_portable(slot: Parameter) -> bool:
    """Whether every server reads the pattern alike, and it cannot match a closing quote."""
    return bool(slot.pattern) and not any(
        m in (slot.pattern or "") for m in (".", "[^", "\\", "(?")
    )


def _slots(verb: Verb) -> dict[str, Parameter]:
    """Under distinct keys, none of which is `do`."""
    uses, slots = Counter(["do"]), {}
    for part in verb.parts:
        if isinstance(part, Parameter):
            uses[part.name] += 1
            slots[part.name if uses[part.name] == 1 else f"{part.name}{uses[part.name]}"] = part
    return slots


def _filled(verb: Verb, values: list[str]) -> str:
    remaining = iter(values)
    return "".join(part if isinstance(part, str) else next(remaining) for part in verb.parts)


def _spelt(action: dict[str, Any], verbs: tuple[Verb, ...]) -> str:
    for verb in verbs:
        if verb.schema and action["do"] == verb.name:
            return str(Call(verb.name, action["arguments"]))
        if action["do"] == verb.usage:
            return _filled(verb, [one_line(action[key]) for key in _slots(verb)])
    return one_line(action["do"])


def _text(tokens: int) -> Schema:
    longest = CHARACTERS_A_TOKEN * tokens
    limit = {"maxLength": longest} if longest <= _LONGEST_COUNTED else {}
    return {"type": "string", "minLength": 1} | limit


def _rooted(verb: Verb, name: str) -> Any:
    """A tool's schema, with its references pointing to where it now lies."""

    def moved(node: dict[str, Any]) -> dict[str, Any]:
        if isinstance(target := node.get("$ref"), str) and target.startswith("#"):
            node["$ref"] = f"#/$defs/{name}{target[1:]}"
        return node

    return json.loads(verb.schema or "{}", object_hook=moved) | {"additionalProperties": False}
