"""Worked examples, read from TOML."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from localagent.core.environment import GIVE_UP
from localagent.core.episode import Attempt, Step, acts
from localagent.core.errors import LocalAgentError
from localagent.system.files import parse_toml


@dataclass(frozen=True)
class Example:
    task: str
    steps: tuple[Step, ...]
    reasoning: str

    @property
    def gives_up(self) -> bool:
        return self.steps[-1].action == GIVE_UP

    def as_attempt(self, method: str) -> Attempt:
        """Standard and CoT see only the last action, and CoT reaches it by `reasoning`."""
        if acts(method):
            return Attempt(self.task, method, steps=self.steps)
        return Attempt(self.task, method, steps=(Step(self.reasoning, self.steps[-1].action, ""),))


@lru_cache(maxsize=16)
def parse_examples(text: str, where: str = "The examples file") -> tuple[Example, ...]:
    try:
        return tuple(_example(**table) for table in _tables(text, where))
    except (TypeError, KeyError, AttributeError, IndexError):
        raise LocalAgentError(
            f"{where} is not a list of examples. It needs [[examples]] tables, each with a `task` "
            "and with `steps` that hold `thought`, `action` and `observation` as text."
        ) from None


def _tables(text: str, where: str) -> list[Any]:
    document = parse_toml(text, where)
    return list(document["examples"]) if document else []


def _example(task: str, steps: list[dict[str, str]], reasoning: str = "") -> Example:
    parsed = tuple(_step(**step) for step in steps)
    thoughts = " ".join([step.thought for step in parsed[:-1]] + [parsed[-1].thought])
    return Example(task.strip(), parsed, reasoning.strip() or thoughts)


def _step(action: str, thought: str = "", observation: str = "") -> Step:
    return Step(thought.strip(), action.strip(), observation.strip())
