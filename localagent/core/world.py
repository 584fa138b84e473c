"""The seam between the commands and a kind of environment."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from localagent.core.benchmark import Benchmark, Selection, Task
from localagent.core.environment import Briefing, Environment, Errands
from localagent.core.episode import Episode
from localagent.core.settings import Chosen

RANDOM = "random"
"""The baseline that picks among an engine's valid commands."""


@dataclass(frozen=True)
class World:
    """`envs/__init__.py` lists each under its briefing's name."""

    briefing: Callable[[Chosen], Briefing]
    """Its prompts, notes and default settings, given the settings that were chosen."""
    model: str
    adapter: str | None = None
    """The default, where it fits the model."""
    untaught: str = ""
    """A warning for when its default model plays with no adapter."""
    policies: Mapping[str, str] = field(default_factory=lambda: {RANDOM: RANDOM})
    """Its baselines by name. Each is `RANDOM`, or a function as `package.module:name`."""
    benchmark: Benchmark | None = None
    answers: bool = False
    """Whether its tasks can be finished at once with an answer."""
    settings: tuple[type, ...] = ()
    """The records of its own settings."""
    narrowed: "Callable[[Selection, Chosen], World] | None" = None
    """The more exact world for a selection's tasks, under the settings that a person chose."""
    game_file: Callable[[Path, Selection], tuple[Selection, Task] | None] = lambda *_: None
    """The task in a file that `play` is given, if the file is one of this world's."""
    own_goal: Callable[[Selection, Callable[[Environment], Episode]], Errands] | None = None
    """The tasks for `selection.goal`. It may have the agent read the goal first."""
