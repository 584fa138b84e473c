"""What the actions of a question call. The setting `search` picks one of these."""

from typing import Protocol

from localagent.core.actions import Verb
from localagent.core.environment import Observation
from localagent.core.episode import Attempt

SEARCH_VERSION = 3
"""Runs record this. Raise it when a search would show other text, so that none resumes across."""


class Search(Protocol):
    @property
    def verbs(self) -> tuple[Verb, ...]: ...

    def reset(self) -> None:
        """Forget what has been shown."""

    def act(self, verb: str, words: str) -> Observation: ...

    def weigh(self, attempt: Attempt) -> Attempt:
        """An answered and quoted attempt, with its confidence if this search can give one."""
