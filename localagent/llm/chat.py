"""A model's chat template, reduced to the text around a system message and a task."""

import json
import logging
import re
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any, NoReturn

from jinja2 import Template
from jinja2.sandbox import ImmutableSandboxedEnvironment

log = logging.getLogger("localagent")

# The template sees these marks and never a user's text, so that text cannot become markup.
_SYSTEM, _TASK = "LOCALAGENTSYSTEM", "LOCALAGENTTASK"
# Some templates print today's date, which would make runs differ from day to day.
_FIXED_DAY = datetime(2025, 1, 1)
# A tag of transformers' own, which only marks the text to train on.
_GENERATION = re.compile(r"(\{%[-+]?\s*(?:end)?)generation(\s*[-+]?%\})")


@dataclass(frozen=True)
class Frame:
    """`fault` says why plain text stands in for the template, if it does."""

    before: str = ""
    between: str = "\n\n"
    after: str = "\n"
    system_role: bool = False
    fault: str = ""


def chat_frame(template: str | None, start: str, end: str) -> Frame:
    """Falls back to a single user message, and then to plain text with a warning."""
    conversations = (
        [{"role": "system", "content": _SYSTEM}, {"role": "user", "content": _TASK}],
        [{"role": "user", "content": f"{_SYSTEM}\n\n{_TASK}"}],
    )
    cause = "it has none"
    for messages in conversations if template else ():
        try:
            before, rest = render(template or "", messages, start, end).split(_SYSTEM)
            between, after = rest.split(_TASK)
        except Exception as error:  # A template is a program, and may fail in any way.
            cause = f"{type(error).__name__}: {error}"
            continue
        after = without_thinking(after)
        if after.endswith("<|start|>assistant"):  # gpt-oss names a channel before any text.
            after += "<|channel|>final<|message|>"
        return Frame(before, between, after, system_role=bool(between.strip()))
    log.warning("The model's chat template is unusable (%s). Using plain text instead.", cause)
    return Frame(fault=f"unusable ({cause}), so plain text is used")


def without_thinking(text: str) -> str:
    """Some templates open a long train of thought whatever they are told."""
    return text.rstrip() + "\n\n</think>\n\n" if text.rstrip().endswith("<think>") else text


def render(
    template: str, messages: list[dict[str, Any]], start: str = "", end: str = "", **more: Any
) -> str:
    def refuse(message: str) -> NoReturn:
        raise ValueError(message)

    return _compiled(template).render(
        messages=messages,
        add_generation_prompt=True,
        enable_thinking=False,
        bos_token=start,
        eos_token=end,
        raise_exception=refuse,
        strftime_now=_FIXED_DAY.strftime,
        **more,
    )


@lru_cache(maxsize=4)
def _compiled(template: str) -> Template:
    jinja = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    jinja.filters["tojson"] = lambda value, **_: json.dumps(value, ensure_ascii=False)
    return jinja.from_string(_GENERATION.sub(r"\1with\2", template))
