"""Version 2 of TextWorld's notes.

They numbered no text but the goal, and kept no thing's condition. They read a room's lines as one,
and so missed what followed a line with no full stop.
"""

import re
from dataclasses import replace

from localagent.core.episode import Attempt
from localagent.envs.textworld import notes

_ROOM = re.compile(r"(?ms)(^-= [^\n]+ =-\n[^\n]*\n)(.*?)(?=\nYour score has just|\nScore: |\Z)")


def compact(attempt: Attempt, level: str) -> list[str]:
    steps = tuple(replace(step, observation=_joined(step.observation)) for step in attempt.steps)
    joined = replace(attempt, task=_joined(attempt.task), steps=steps)
    return notes.noted(joined, level, notes.plain_note)


def _joined(text: str) -> str:
    return _ROOM.sub(lambda room: room[1] + room[2].replace("\n", " "), text, count=1)
