"""The seam between an agent and the world it acts in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from localagent.core.actions import Action, Verb
from localagent.core.episode import Attempt
from localagent.core.files import bundled, read_text
from localagent.core.settings import Settings

FINISH, GIVE_UP = "finish", "give_up"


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


@dataclass(frozen=True)
class Briefing:
    """How a kind of environment is presented to a model.

    In the instructions, `{actions}` stands for the verbs with their descriptions and `{verbs}`
    for their names. `examples` is TOML text. `compact` takes an attempt and a compaction level,
    and gives a text for the task and one for each observation. `settings` are defaults.
    `focused` is the briefing that takes this one's place when the search is focused.
    """

    name: str = "custom"
    instructions: str = "Complete the task, one action at a time. The actions are:\n{actions}"
    direct_instructions: str = "Answer with this action:\n{actions}"
    examples: str = ""
    compact: Callable[[Attempt, str], list[str]] | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    focused: "Briefing | None" = None

    def under(self, settings: Settings) -> "Briefing":
        return self.focused if self.focused and settings.search == "focused" else self


def bundled_briefing(name: str, **rest: Any) -> Briefing:
    """The briefing whose texts are in `environments/NAME`."""
    files = {
        "instructions": "instructions.txt", "direct_instructions": "direct.txt",
        "examples": "examples.toml",
    }  # fmt: skip
    paths = {key: bundled("environments", f"{name}/{file}") for key, file in files.items()}
    texts: dict[str, Any] = {
        key: read_text(path, "prompt") for key, path in paths.items() if path.exists()
    }
    return Briefing(name, **(texts | rest))


def briefing_of(environment: Environment) -> Briefing:
    return getattr(environment, "briefing", None) or Briefing()


def concluded(environment: Environment, attempt: Attempt) -> Attempt:
    """An environment of pages has the last word: it cites an answer, or withholds it."""
    conclude = getattr(environment, "cite", None) if briefing_of(environment).focused else None
    return conclude(attempt) if conclude and attempt.method in ("act", "react") else attempt
