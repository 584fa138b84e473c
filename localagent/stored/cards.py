"""Adapters' cards of format 1, and the adapters that no longer ship."""

from typing import Any

from localagent.stored import LAST_RELEASE
from localagent.stored.settings import upgraded_settings

_RETIRED = {
    "cooking": "`textworld`",
    "household-templates": "`household`",
    "questions-135m": "`questions`",
    "tools": "The model `granite-350m`, with no adapter,",
}


def upgraded_card(card: dict[str, Any]) -> dict[str, Any]:
    if card.get("format") != 1 or not isinstance(card.get("settings"), dict):
        return card
    settings = upgraded_settings(card["settings"], card.get("environment"))
    also = {"also": ["claims"]} if settings.get("strategy") == "aiso" else {}
    return {"notes_version": 1} | card | also | {"format": 2, "settings": settings}


def retired(name: str) -> str:
    """What to add to the error that there is no such adapter."""
    if name not in _RETIRED:
        return ""
    return f" {_RETIRED[name]} has replaced it. Commit {LAST_RELEASE} has its file."
