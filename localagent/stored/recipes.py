"""What recipes could name in earlier releases."""

import re
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.stored import LAST_RELEASE

_MOVED = {
    "localagent.teaching.household_teacher": "localagent.envs.household.teacher",
    "localagent.teaching.shop_teacher": "localagent.envs.shop.teacher",
}
_GONE = ("localagent.teaching.cooking_teacher", "localagent.envs.textworld.cooking.teacher")
_TOOL_LESSONS = re.compile(
    r"localagent\.(teaching\.tool_lessons|envs\.tools\.(lessons|varied|drills))"
)


def upgraded_recipe(table: dict[str, Any]) -> dict[str, Any]:
    """For a recipe, or one of its rounds."""
    upgraded = {key: value for key, value in table.items() if key != "dense"}
    for key in ("environment", "teacher"):
        module, _, name = str(table.get(key)).rpartition(":")
        if module in _GONE:
            raise LocalAgentError(
                f"The cooking teacher is gone. Follow models/textworld.toml, or use commit "
                f"{LAST_RELEASE}."
            )
        if _TOOL_LESSONS.fullmatch(module):
            raise LocalAgentError(
                "The lessons for tools are gone, since granite-350m needs none. "
                f"To teach them, use commit {LAST_RELEASE}."
            )
        if module in _MOVED:
            upgraded[key] = f"{_MOVED[module]}:{name}"
    if isinstance(rounds := table.get("rounds"), list):
        upgraded["rounds"] = [upgraded_recipe(r) if isinstance(r, dict) else r for r in rounds]
    return upgraded
