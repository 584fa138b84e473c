"""A dialogue as the `messages` and `tools` of OpenAI's API, and the way back from its call."""

import json
import re
from typing import Any

from localagent.core.calls import Call
from localagent.core.dialogue import Dialogue, declared, may_answer, tools_among
from localagent.core.policy import Options
from localagent.llm.step_schema import one_line

_LONGEST_NAME = 60


def request_for(dialogue: Dialogue, options: Options) -> dict[str, Any]:
    names, usable = _api_names(dialogue), tools_among(options)
    messages: list[dict[str, Any]] = [{"role": r, "content": text} for r, text in dialogue.opening]
    for number, turn in enumerate(dialogue.turns):
        said: dict[str, Any] = {"role": "assistant", "content": turn.text}
        reply = {"role": "user", "content": turn.result}
        if call := turn.call:
            mark = f"call{number:05}"  # Mistral takes only nine letters and digits.
            made = {
                "name": names.get(call.name, "unknown"),
                "arguments": json.dumps(call.arguments),
            }
            said["tool_calls"] = [{"id": mark, "type": "function", "function": made}]
            reply |= {"role": "tool", "tool_call_id": mark}
        messages += [said, reply]
    tools = [declared(tool) for tool in usable or dialogue.tools]
    for tool in tools:
        tool["function"]["name"] = names[tool["function"]["name"]]
    choice = "none" if not usable else "auto" if may_answer(options) else "required"
    return {"messages": messages} | ({"tools": tools, "tool_choice": choice} if tools else {})


def action_for(name: str, arguments: Any, dialogue: Dialogue) -> str:
    """Arguments that are no JSON object give an action that will not parse."""
    name = next((own for own, sent in _api_names(dialogue).items() if sent == name), name)
    try:
        given = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
        return str(Call(name, dict(given or {})))
    except (ValueError, TypeError, RecursionError):
        return one_line(f"{name} {arguments}")


def _api_names(dialogue: Dialogue) -> dict[str, str]:
    """The API allows fewer names than we do."""
    names: dict[str, str] = {}
    for tool in dialogue.tools:
        name = re.sub(r"[^A-Za-z0-9_-]", "_", tool.name)[:_LONGEST_NAME]
        names[tool.name] = f"{name}{len(names)}" if name in names.values() else name
    return names
