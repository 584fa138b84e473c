"""The seam between an agent and the world it acts in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from localagent.core.actions import Action, Verb
from localagent.core.episode import Attempt, acts
from localagent.core.errors import LocalAgentError
from localagent.core.settings import Settings

FINISH, GIVE_UP = "finish", "give_up"
Notes = Callable[[Attempt, str], list[str]]
"""From an attempt and a compaction level, to a text for the task and one for each observation."""


@dataclass(frozen=True)
class Observation:
    """What the environment printed, and what can be done next.

    `admissible` is an engine's own list of valid commands, where it has one. `answer` is what
    the agent gave to `finish`. `reward` is 1 for a task won.
    """

    text: str
    verbs: tuple[Verb, ...] = ()
    admissible: tuple[str, ...] | None = None
    sources: tuple[str, ...] = ()
    done: bool = False
    answer: str | None = None
    reward: float | None = None


class Environment(Protocol):
    """One task. It may also have a `briefing` attribute and a `task_id` attribute."""

    def reset(self) -> Observation:
        """Start over. The observation's text states the task."""

    def step(self, action: Action) -> Observation: ...


class Unscored(Environment, Protocol):
    """A person's own goal. They judge it by what has changed."""

    def changes(self, attempt: Attempt) -> list[str]: ...


@dataclass(frozen=True)
class Briefing:
    """How a kind of environment is presented to a model.

    In the instructions, `{actions}` stands for the verbs with their descriptions and `{verbs}`
    for their names. `examples` is TOML text, shown at `{examples}` or else at the end.
    `settings` are defaults.
    `focused` is the briefing that takes this one's place when the search is focused.
    `family` names a broader briefing, whose adapters play this one's tasks too.

    `compact` writes the notes, which an adapter learns byte for byte. So before changing them,
    append the old function to `earlier_notes`. That raises their version.
    """

    name: str = "custom"
    instructions: str = "Complete the task, one action at a time. The actions are:\n{actions}"
    direct_instructions: str = "Answer with this action:\n{actions}"
    examples: str = ""
    compact: Notes | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    focused: "Briefing | None" = None
    earlier_notes: tuple[Notes | None, ...] = ()
    family: str | None = None

    @property
    def defaults(self) -> dict[str, Any]:
        return {"notes_version": len(self.earlier_notes) + 1, **self.settings}

    def notes(self, version: int) -> Notes | None:
        versions = (*self.earlier_notes, self.compact)
        if version > len(versions):
            raise LocalAgentError(
                f"This release has no version {version} of the {self.name} notes. "
                "Upgrade localagent."
            )
        return versions[version - 1]

    def under(self, settings: Settings) -> "Briefing":
        return self.focused if self.focused and settings.search == "focused" else self


def briefing_of(environment: Environment) -> Briefing:
    return getattr(environment, "briefing", None) or Briefing()


def concluded(environment: Environment, attempt: Attempt) -> Attempt:
    """An environment of pages has the last word: it cites an answer, or withholds it."""
    conclude = getattr(environment, "cite", None) if briefing_of(environment).focused else None
    return conclude(attempt) if conclude and acts(attempt.method) else attempt
