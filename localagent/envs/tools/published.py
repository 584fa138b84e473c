"""Four public sets of requests with their tool calls, in one shape.

They are Seal-Tools (Wu et al., 2024), NesTools (Han et al., 2024), ACEBench (Chen et al., 2025)
and a sample of Glaive's function-calling set. Models wrote most of their text.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from localagent.core.actions import Verb
from localagent.core.calls import Schema, keywords
from localagent.core.errors import LocalAgentError
from localagent.envs.tools.tool import checked_verb
from localagent.system.rows import Record, read_records

EARLIER_RESULT = "API_call_"
"""How a value begins if an earlier call gives it."""
_TYPES = {
    "str": "string", "int": "integer", "float": "number", "bool": "boolean",
    "list": "array", "dict": "object",
}  # fmt: skip
_SPEAKER = re.compile(r"(?m)^(?:user|system): ")


@dataclass(frozen=True)
class Call:
    """`gives` has the name and type of each result, by the placeholder that stands for it."""

    verb: Verb
    arguments: dict[str, Any]
    gives: dict[str, tuple[str, str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    """`asked` is a question for a missing value, with its reply. `ending`: a result, an answer."""

    goal: str
    calls: list[Call]
    asked: tuple[str, str] | None = None
    ending: tuple[str, str] | None = None


@cache
def requests_in(folder: Path) -> list[Request]:
    """Those whose calls fit their tools, each goal once."""

    def rows(name: str) -> Iterator[Record]:
        path = folder / f"{name}.jsonl.xz"
        return (row for _, row in read_records(path, "file of tool calls", ()))

    tools = {row["api_name"]: row for row in rows("sealtools_tools")}
    readers: dict[str, Any] = {
        "sealtools_calls": lambda row: _sealtools(row, tools),
        "nestools": _nestools,
        "acebench_en": _acebench,
        "glaive_demo": _glaive,
    }
    found = {}
    for name, read in readers.items():
        for row in rows(name):
            try:
                request = read(row)
            except (LookupError, ValueError, TypeError, AttributeError, LocalAgentError):
                continue
            found[request.goal] = request
    return list(found.values())


def _sealtools(row: Record, tools: dict[str, Record]) -> Request:
    return _stated(row["query"], [_listed(tools[call["api"]], call) for call in row["calling"]])


def _nestools(row: Record) -> Request:
    tools = {tool["api_name"]: tool for tool in row["api"]}
    return _stated(row["task"], [_listed(tools[call["api_name"]], call) for call in row["call"]])


def _stated(goal: str, calls: list[Call]) -> Request:
    """These two sets often pass a value that the goal does not give."""
    for value in (value for call in calls for value in call.arguments.values()):
        parts = value if isinstance(value, list) else [value]
        if not all(isinstance(part, bool) or _given(part, goal) for part in parts):
            raise ValueError(value)
    return Request(goal, calls)


def _given(value: Any, text: str) -> bool:
    return str(value).startswith(EARLIER_RESULT) or str(value).lower() in text.lower()


def _listed(tool: Record, call: Record) -> Call:
    properties = {
        name: about | {"type": _TYPES[about["type"]]} for name, about in tool["parameters"].items()
    }
    schema = {"properties": properties, "required": tool["required"]}
    arguments = dict(call["parameters"])
    for name, value in arguments.items():
        is_text = isinstance(value, str) and not value.startswith(EARLIER_RESULT)
        if is_text and properties[name]["type"] != "string":
            arguments[name] = json.loads(value.lower())
    results = [(name, _TYPES[about["type"]]) for name, about in tool["responses"].items()]
    gives = dict(zip(call["responses"], results, strict=True))
    return _call(tool["api_name"], tool["api_description"], schema, arguments, gives)


def _acebench(row: Record) -> Request:
    ((name, arguments),) = row["ground_truth"].items()
    tool = {tool["name"]: tool for tool in row["function"]}[name]
    call = _call(name, tool["description"], tool.get("parameters") or tool["arguments"], arguments)
    if not row["id"].startswith("normal") or "profile" in row:
        raise ValueError(row["id"])
    return _dialogue([turn.strip() for turn in _SPEAKER.split(row["question"])[1:]], call)


def _glaive(row: Record) -> Request:
    turns = [turn["value"] for turn in row["conversations"]]
    at = [turn["from"] for turn in row["conversations"]].index("function_call")
    made = json.loads(turns[at])
    tool = {tool["name"]: tool for tool in json.loads(row["tools"])}[made["name"]]
    call = _call(tool["name"], tool["description"], tool["parameters"], made["arguments"])
    return _dialogue(turns[:at], call, (turns[at + 1], turns[at + 2].partition("\n")[0]))


def _dialogue(turns: list[str], call: Call, ending: tuple[str, str] | None = None) -> Request:
    if len(turns) == 1:
        return Request(turns[0], [call], None, ending)
    goal, question, reply = turns
    if question.startswith("[") or "\n" in goal + reply:  # It is an earlier call, or a list.
        raise ValueError(question)
    needed = [call.arguments[name] for name in keywords(json.loads(call.verb.schema or ""))[0]]
    if any(_given(value, reply) and not _given(value, goal) for value in needed):
        return Request(goal, [call], (question, reply), ending)
    return Request(f"{goal} {reply}", [call], None, ending)


def _call(name: str, about: str, schema: Schema, arguments: Record, gives: Any = None) -> Call:
    required, optional = keywords(schema)
    if not {*required} <= arguments.keys() <= {*required, *optional}:
        raise ValueError(arguments)
    in_order = {key: arguments[key] for key in (*required, *optional) if key in arguments}
    return Call(checked_verb(name, about, schema, False), in_order, gives or {})
