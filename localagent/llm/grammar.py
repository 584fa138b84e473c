"""The possible steps, as a grammar in llguidance's Lark syntax."""

import json
import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from localagent.core.actions import Parameter, Verb
from localagent.core.calls import keywords
from localagent.core.errors import LocalAgentError
from localagent.core.language import StepForm

_CONTROL = r"\x00-\x1f\x7f"
# Free text could otherwise spell a special token or a thinking tag in ordinary tokens.
_NO_MARKUP = r"~/(?s:.*)(<\||<\/?think>)(?s:.*)/"
_SPACING = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
_FORMATS = ("date", "time", "date-time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid")


def step_grammar(form: StepForm) -> str:
    """A thought if one is wanted, then one action, each on its own line."""
    verbs = form.options.verbs
    calls = [_call(verb) for verb in verbs if verb.schema]
    plain = replace(form.options, verbs=tuple(verb for verb in verbs if not verb.schema))
    worded = bool(plain.verbs or not calls)
    action = f"({' | '.join(calls + ['ACTION'] * worded)})" if calls else "ACTION"
    thought = f'{_literal(form.labels.thought)} THOUGHT "\\n"' if form.thought_tokens else ""
    return (
        f'start: {thought} {_literal(form.labels.action)} {action} "\\n"\n'
        f"THOUGHT: {_free_text('')}\n"
    ) + (f"ACTION: {_actions(replace(form, options=plain))}\n" if worded else "")


def fault_in(verb: Verb) -> str | None:
    """Why a call's schema makes no grammar, if it doesn't."""
    from llguidance import LLMatcher

    failed, messages = LLMatcher.validate_grammar_with_warnings(f"start: {_call(verb)}")
    return messages[0].strip().partition("\n")[0].split(": ", 1)[-1][:200] if failed else None


def _call(verb: Verb) -> str:
    """The required keywords, then any of the optional ones in their order."""
    root = json.loads(verb.schema or "{}", object_hook=_for_llguidance)

    def argument(name: str, first: bool = False) -> str:
        value = {
            "allOf": [root["properties"][name]],
            "$defs": {"root": root},
            "x-guidance": _SPACING,
        }
        return f"{_literal(', ' * (not first) + name + '=')} %json {json.dumps(value)}"

    def onward(names: list[str], then: list[str]) -> str:
        given = (argument(name, first=not place) for place, name in enumerate(names))
        return " ".join([*given, *(f"({argument(name)})?" for name in then)])

    required, optional = keywords(root)
    arguments = onward(required, optional) if required else ""
    if optional and not required:
        starts = (onward([name], optional[place + 1 :]) for place, name in enumerate(optional))
        arguments = f"({' | '.join(starts)})?"
    return f'{_literal(verb.name + "(")} {arguments} ")"'


def _for_llguidance(node: dict[str, Any]) -> dict[str, Any]:
    """Each argument is a schema of its own, with the whole under `$defs`. A format that
    llguidance doesn't know, such as `path`, is only an annotation."""
    if isinstance(target := node.get("$ref"), str):
        if not target.startswith("#"):
            raise ValueError(f"it refers to {target}, outside itself")
        node["$ref"] = f"#/$defs/root{target[1:]}"
    for key in ("format", "$id", "$schema"):
        if isinstance(node.get(key), str) and node[key] not in _FORMATS:
            del node[key]
    return node


def _actions(form: StepForm) -> str:
    options = form.options
    if form.grammar == "admissible" and options.admissible is not None:
        spellings = [(_literal(command), 1.0) for command in options.admissible]
    else:
        spellings = [_verb(verb, observed=form.grammar != "syntax") for verb in options.verbs]
    total = sum(count for _, count in spellings)
    if not total:
        raise LocalAgentError("The environment offers no action. Give it a verb, or end the task.")
    actions = " | ".join(f"({spelling})" for spelling, count in spellings if count)
    if options.banned and total > len(options.banned):
        return f"({actions}) & ~{_one_of(options.banned)}"
    return actions


def _verb(verb: Verb, observed: bool) -> tuple[str, float]:
    """A verb's rule, and how many actions it allows."""
    pieces, count, parts = [], 1.0, verb.parts
    for part, following in zip(parts, [*parts[1:], ""], strict=True):
        if isinstance(part, str):
            pieces.append(_literal(part))
            continue
        names = part.observed if observed and part.observed is not None else part.choices
        if names == ():
            return "", 0
        pieces.append(_one_of(names) if names else _open_slot(part, following))
        count *= len(names) if names else math.inf
    return " ".join(pieces), count


def _open_slot(parameter: Parameter, following: str | Parameter) -> str:
    if parameter.pattern:
        return "/" + parameter.pattern.replace("\\/", "/").replace("/", "\\/") + "/"
    closes = isinstance(following, str) and following.startswith(("]", ")"))
    return _free_text("\\" + str(following)[0] if closes else "")


def _free_text(also_not: str) -> str:
    return f"(/[^ {_CONTROL}{also_not}][^{_CONTROL}{also_not}]*/ & {_NO_MARKUP})"


def _one_of(texts: Iterable[str]) -> str:
    return "(" + " | ".join(_literal(text) or '""' for text in texts) + ")"


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f") if text else ""
