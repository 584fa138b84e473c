"""The built-in briefings, by the name that run folders and adapters record."""

from collections.abc import Callable

from localagent.core.environment import Briefing
from localagent.envs.games.household import household_briefing
from localagent.envs.games.textworld import textworld_briefing
from localagent.envs.shop.shop import shop_briefing
from localagent.envs.tools.toolbox import tools_briefing
from localagent.envs.wikipedia.environment import wikipedia_briefing

BRIEFINGS: dict[str, Callable[[], Briefing]] = {
    "household": household_briefing,
    "questions": lambda: wikipedia_briefing("questions"),
    "claims": lambda: wikipedia_briefing("claims"),
    "cooking": lambda: textworld_briefing("cooking"),
    "textworld": lambda: textworld_briefing("textworld"),
    "shop": shop_briefing,
    "tools": tools_briefing,
}
