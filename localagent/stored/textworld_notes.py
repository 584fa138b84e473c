"""Version 2 of TextWorld's notes, which numbered no text but the goal, and left failures bare."""

from localagent.core.episode import Attempt
from localagent.envs.textworld import notes


def compact(attempt: Attempt, level: str) -> list[str]:
    return notes.noted(attempt, level, notes.plain_note)
