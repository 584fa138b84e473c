"""The seam between an agent and the world it acts in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, runtime_checkable

from localagent.core.actions import Action, Verb
from localagent.core.episode import Attempt, Support
from localagent.core.language import Helpers
from localagent.core.settings import Chosen, Positive, setting

FINISH, GIVE_UP = "finish", "give_up"
Notes = Callable[[Attempt, str], list[str]]
"""From an attempt and a compaction level, to a text for the task and one for each observation."""


@dataclass(frozen=True)
class Observation:
    """What the environment printed, and what can be done next.

    `admissible` is an engine's own list of valid commands, where it has one. `answer` is what
    the agent gave to `finish`. `reward` is 1 for a task won. After a search, `query` is what was
    searched for, and `passages` holds the sentences of each passage that is shown. `futile` are
    the actions that have been seen to fail in this place, and would fail again.
    """

    text: str
    verbs: tuple[Verb, ...] = ()
    admissible: tuple[str, ...] | None = None
    sources: tuple[str, ...] = ()
    done: bool = False
    answer: str | None = None
    reward: float | None = None
    query: str | None = None
    passages: tuple[tuple[Support, ...], ...] = ()
    futile: tuple[str, ...] = ()


class Environment(Protocol):
    """One task. It may also have a `briefing` attribute and a `task_id` attribute."""

    def reset(self) -> Observation:
        """Start over. The observation's text states the task."""

    def step(self, action: Action) -> Observation: ...


@runtime_checkable
class Prepared(Environment, Protocol):
    """An environment that has settings of its own, and the last word on each attempt."""

    def prepare(self, chosen: Chosen, helpers: Helpers) -> Chosen:
        """Get ready for an attempt. Returns the settings that it has decided for itself."""

    def conclude(self, attempt: Attempt) -> Attempt: ...


class Unscored(Environment, Protocol):
    """A person's own goal. They judge it by what has changed."""

    def changes(self, attempt: Attempt) -> list[str]: ...


@dataclass(frozen=True)
class Errands:
    """A task for each part of a person's goal, under the words in which it was understood.

    `left` has a sentence for each part that cannot be tried.
    """

    parts: Mapping[str, Unscored]
    left: tuple[str, ...] = ()


@dataclass(frozen=True)
class Briefing:
    """How a kind of environment is presented to a model.

    In the instructions, `{actions}` stands for the verbs with their descriptions and `{verbs}`
    for their names. `examples` is TOML text, shown at `{examples}` or else at the end.
    `settings` are defaults.
    `family` names a broader briefing, whose adapters play this one's tasks too.
    With `takes_calls`, its actions are calls of tools, which a model may make in its own way.

    `compact` writes the notes, which an adapter learns byte for byte. So before changing them,
    freeze the old function in stored/notes.py, and raise `notes_version`.
    """

    name: str = "custom"
    instructions: str = "Complete the task, one action at a time. The actions are:\n{actions}"
    direct_instructions: str = "Answer with this action:\n{actions}"
    examples: str = ""
    compact: Notes | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    notes_version: int = 1
    family: str | None = None
    takes_calls: bool = False

    @property
    def defaults(self) -> dict[str, Any]:
        return {"notes_version": self.notes_version, **self.settings}


@dataclass(frozen=True)
class Shortening:
    """The settings of a world whose briefing has notes."""

    compaction: Literal["none", "brief", "notes", "recall"] = setting(
        "none", "How a game's or a shop's text is shortened for the model."
    )
    notes_version: Positive = 1


def briefing_of(environment: Environment) -> Briefing:
    return getattr(environment, "briefing", None) or Briefing()


def prepare(environment: Environment, chosen: Chosen, helpers: Helpers) -> Chosen:
    return environment.prepare(chosen, helpers) if isinstance(environment, Prepared) else {}


def conclude(environment: Environment, attempt: Attempt) -> Attempt:
    return environment.conclude(attempt) if isinstance(environment, Prepared) else attempt
