"""A dialogue, as a chat template that takes tools writes it, with JSON in `<tool_call>`."""

import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from localagent.core.actions import call_verb
from localagent.core.calls import Call
from localagent.core.dialogue import Dialogue, Turn, declared
from localagent.llm.chat import render, without_thinking
from localagent.llm.header import Header

OPENING, CLOSING = "<tool_call>", "</tool_call>"
_PROBE = Dialogue(
    (call_verb("probe", "A-TOOL", {"properties": {"word": {"type": "string"}}}),),
    "A-TASK",
    (Turn("", Call("probe", {"word": "A-VALUE"}), "A-RESULT"),),
)


def has_own_format(header: Header, insist: bool) -> bool:
    """In its own format SmolLM3 writes no thought, and mostly says that it has no tools."""
    suits = header.metadata.get("general.architecture") != "smollm3"
    return (suits or insist) and takes_tools(header.metadata.get("tokenizer.chat_template"))


@lru_cache(maxsize=4)
def takes_tools(template: str | None) -> bool:
    """Whether it shows all parts of a dialogue, and itself asks for calls in that form."""
    try:
        whole = rendered(template or "", _PROBE)
        opening = rendered(template or "", Dialogue(_PROBE.tools, _PROBE.task))
    except Exception:  # A template is a program, and may fail in any way.
        return False
    shows_all = all(f"A-{part}" in whole for part in ("TOOL", "TASK", "VALUE", "RESULT"))
    return shows_all and bool(re.search(rf'{OPENING}\s*\{{\s*"name".*"arguments"', opening))


def rendered(
    template: str,
    dialogue: Dialogue,
    defuse: Callable[[str], str] = str,
    start: str = "",
    end: str = "",
) -> str:
    """All text but the template's own goes through `defuse`."""
    messages = [(role, defuse(text)) for role, text in dialogue.opening]
    for turn in dialogue.turns:
        said = [defuse(turn.text)] if turn.text else []
        if turn.call:  # Spelt out here, since SmolLM3's template drops a message's `tool_calls`.
            call = _as_json({"name": turn.call.name, "arguments": turn.call.arguments})
            said += [OPENING, defuse(call), CLOSING]
        messages.append(("assistant", "\n".join(said)))
        messages.append(("tool" if turn.call else "user", defuse(turn.result)))
    tools = [json.loads(defuse(_as_json(declared(tool)))) for tool in dialogue.tools]
    listed = [{"role": role, "content": text} for role, text in messages]
    return without_thinking(render(template, listed, start, end, tools=tools))


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
