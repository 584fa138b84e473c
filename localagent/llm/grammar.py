"""The possible steps, as a grammar in llguidance's Lark syntax."""

import json
import math
from collections.abc import Iterable
from dataclasses import replace

from localagent.core.actions import Parameter, Verb
from localagent.core.errors import LocalAgentError
from localagent.core.language import StepForm
from localagent.llm.call_grammar import call_rules

_CONTROL = r"\x00-\x1f\x7f"
# Free text could otherwise spell a special token or a thinking tag in ordinary tokens.
_NO_MARKUP = r"~/(?s:.*)(<\||<\/?think>)(?s:.*)/"


def step_grammar(form: StepForm) -> str:
    """A thought if one is wanted, then one action, each on its own line."""
    verbs = form.options.verbs
    called = [(verb.name, verb.schema) for verb in verbs if verb.schema]
    calls = [f"call{number}" for number in range(len(called))]
    rules = "".join(call_rules(rule, *tool) for rule, tool in zip(calls, called, strict=True))
    plain = replace(form.options, verbs=tuple(verb for verb in verbs if not verb.schema))
    worded = bool(plain.verbs or not calls)
    action = f"({' | '.join(calls + ['ACTION'] * worded)})" if calls else "ACTION"
    thought = f'{_literal(form.labels.thought)} THOUGHT "\\n"' if form.thought_tokens else ""
    return (
        f'start: {thought} {_literal(form.labels.action)} {action} "\\n"\n'
        f"THOUGHT: {_free_text('')}\n{rules}"
    ) + (f"ACTION: {_actions(replace(form, options=plain))}\n" if worded else "")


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
