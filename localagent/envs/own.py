"""A user's own environment, by import path. A fault in it becomes one error that says where."""

import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from localagent.core.actions import Action
from localagent.core.environment import Observation, briefing_of
from localagent.core.errors import LocalAgentError
from localagent.core.references import load_function


def is_reference(text: str) -> bool:
    return text.rpartition(":")[2].isidentifier() and ":" in text and not Path(text).exists()


def absolute(reference: str) -> str:
    source, _, name = reference.rpartition(":")
    return f"{Path(source).absolute()}:{name}" if source.endswith(".py") else reference


@cache
def _maker(reference: str) -> Callable[..., Any]:
    return load_function(reference, Path())


class OwnEnvironment:
    """`reference` names a class or function that makes a task from a seed."""

    def __init__(self, reference: str, seed: int) -> None:
        self._reference = reference
        self._made = self._guarded(lambda: _maker(absolute(reference))(seed))
        self.briefing = briefing_of(self._made)
        self.task_id = str(getattr(self._made, "task_id", f"seed-{seed}"))

    def reset(self) -> Observation:
        return self._observed(lambda: self._made.reset())

    def step(self, action: Action) -> Observation:
        return self._observed(lambda: self._made.step(action))

    def _observed(self, call: Callable[[], Any]) -> Observation:
        if not isinstance(seen := self._guarded(call), Observation):
            raise LocalAgentError(
                f"{self._reference} gave a {type(seen).__name__}. "
                "Return an Observation from reset and step."
            )
        return seen

    def _guarded(self, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except LocalAgentError:
            raise
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            where = "" if last.filename == __file__ else f", at {last.filename}:{last.lineno}"
            raise LocalAgentError(
                f"{self._reference} failed ({type(error).__name__}: {error}{where}). It must take "
                "a seed, and give an object with reset() and step(action)."
            ) from None
