"""The seam between an agent and a model that has its own way of calling tools."""

import json
import re
from dataclasses import dataclass
from itertools import cycle
from typing import Any, Protocol, runtime_checkable

from localagent.core.actions import Verb
from localagent.core.calls import Call
from localagent.core.environment import FINISH
from localagent.core.language import StepForm
from localagent.core.policy import Decision, Options
from localagent.core.settings import setting

GOAL = "Goal: "
"""It opens the request in a task's text. Today's date and earlier requests may come before it."""
NO_TOOL = "No tool does what was asked. Tell the user so."
TODAY, DATE = re.compile(r"(?m)^Today is .*\n"), re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class Calling:
    """The settings of a world whose actions are calls of tools."""

    own_format: bool | None = setting(
        None, "Use the model's own way of calling tools. [if it has one, and is not SmolLM3]"
    )
    grounding: bool = setting(True, "Refuse values that are in neither the goal nor a result. [on]")


@dataclass(frozen=True)
class Turn:
    """What the model said, any call that it made, and what came back."""

    text: str
    call: Call | None
    result: str


@dataclass(frozen=True)
class Dialogue:
    """`earlier` holds a conversation's requests before this `task`, each with its answer.

    It has no system message. A template writes its own, and ours did not help.
    """

    tools: tuple[Verb, ...]
    task: str
    turns: tuple[Turn, ...] = ()
    earlier: tuple[tuple[str, str], ...] = ()

    @property
    def opening(self) -> list[tuple[str, str]]:
        """The messages up to the task, each with its role."""
        texts = [*(text for exchange in self.earlier for text in exchange), self.task]
        return list(zip(cycle(["user", "assistant"]), texts))


@runtime_checkable
class ToolCaller(Protocol):
    context_size: int

    def calls_tools(self, insist: bool) -> bool:
        """Whether this very model has a way of its own, which suits it or is insisted on."""

    def count(self, text: str) -> int: ...

    def measure(self, dialogue: Dialogue) -> int:
        """Its length in tokens."""

    def converse(self, dialogue: Dialogue, form: StepForm, seed: int) -> Decision:
        """Write one turn. Words before a call are its thought, and words alone are an answer."""


def tools_among(options: Options) -> tuple[Verb, ...]:
    return tuple(verb for verb in options.verbs if verb.name != FINISH)


def may_answer(options: Options) -> bool:
    return any(verb.name == FINISH for verb in options.verbs)


def answering(text: str) -> str:
    return str(Call(FINISH, {"answer": text.strip()}))


def declared(tool: Verb) -> dict[str, Any]:
    """As OpenAI's API takes a tool, and so as chat templates do."""
    schema = json.loads(tool.schema or "{}", object_hook=_without_labels)
    parameters = {"type": "object", "properties": {}} | schema
    function = {"name": tool.name, "description": tool.description, "parameters": parameters}
    return {"type": "function", "function": function}


def _without_labels(node: dict[str, Any]) -> dict[str, Any]:
    """These cost tokens, and tell a model nothing."""
    is_a_schema = isinstance(node.get("type"), str) or "anyOf" in node
    idle = ["title", "$schema"] if is_a_schema else []
    idle += ["additionalProperties"] if node.get("additionalProperties") is False else []
    return {key: value for key, value in node.items() if key not in idle}
