"""The table of strategies. A strategy makes an episode out of attempts."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from localagent.core.benchmark import Scores, Selection, Task
from localagent.core.environment import Environment
from localagent.core.episode import Episode
from localagent.core.errors import LocalAgentError, UsageError
from localagent.core.settings import Settings
from localagent.system.user_code import is_reference

if TYPE_CHECKING:
    from localagent.agents.job import Job
    from localagent.llm.spec import ModelSpec

STRATEGIES = {
    "standard": "localagent.agents.methods:STANDARD",
    "cot": "localagent.agents.methods:COT",
    "cot-sc": "localagent.agents.methods:COT_SC",
    "act": "localagent.agents.methods:ACT",
    "react": "localagent.agents.methods:REACT",
    "react-then-cot-sc": "localagent.agents.methods:REACT_THEN_COT_SC",
    "cot-sc-then-react": "localagent.agents.methods:COT_SC_THEN_REACT",
    "reflexion": "localagent.agents.reflexion:REFLEXION",
    "aiso": "localagent.agents.aiso.strategy:AISO",
}


@dataclass(frozen=True)
class Strategy:
    """The fields from `adapter` on are for one that has trained parts of its own."""

    run: Callable[["Job"], Episode]
    acts: bool = True
    """Whether it ever takes an action other than `finish`."""
    thinks: bool = True
    settings: tuple[str, ...] = ()
    """The settings that it uses and most strategies do not."""
    only_answers: bool = False
    """Whether it needs a task that can be finished at once with an answer."""
    adapter: str | None = None
    """Its default adapter. It then takes only adapters that were taught for it."""
    worlds: tuple[str, ...] = ()
    """Where those adapters work, beyond the world that a card names."""
    course: str | None = None
    """The function that teaches them, as `package.module:name`."""
    load: Callable[["ModelSpec"], Any] = lambda spec: spec.load()
    check: Callable[[Settings], None] = lambda settings: None
    environment: Callable[[Environment, Settings], Environment] = lambda task, settings: task
    """A task with the strategy's own actions, for `replay`."""
    options: Callable[[Selection], dict[str, Any]] = lambda selection: {}
    """What else decides its results, for the manifest."""
    score: Callable[[Task, Episode], Scores] = lambda task, episode: {}
    rates: tuple[str, ...] = ()
    """Which of those scores are only ever 0 or 1."""
    parts: tuple[str, ...] = ()
    """The strategies whose finished attempts it can take from another run of a grid."""


def strategy_named(name: str | None) -> Strategy:
    """None is the default."""
    name = Settings.strategy if name is None else name
    if is_reference(name):
        from localagent.agents.trial import own_strategy

        return own_strategy(name)
    if name not in STRATEGIES:
        raise UsageError(
            f"No strategy is called {name!r}. Choose: {', '.join(STRATEGIES)}, or FILE.py:NAME."
        )
    strategy: Strategy = resolve_name(STRATEGIES[name])
    return strategy


def refuse_for_a_game(name: str | None) -> None:
    if strategy_named(name).only_answers:
        raise LocalAgentError(f"The strategy {name} answers questions. Use react or act.")
