"""The page's conversations, a file each, which only their owner can read."""

import re
import threading
import uuid
from pathlib import Path
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.system.files import check_format, home, read_own_json, write_json

CONVERSATION_FORMAT = 1
MOST_TURNS = 200
Turn = dict[str, Any]
"""docs/formats.md lists its keys."""
_LONGEST_TITLE = 80
_writing = threading.Lock()


class NoConversation(LocalAgentError):
    pass


def listed() -> list[dict[str, str]]:
    """The latest first. A file that cannot be read is listed too, so that it can be deleted."""
    rows = []
    for path in _folder().glob("?" * 32 + ".json"):
        try:
            title, when = turns_of(path.stem)[0]["text"][:_LONGEST_TITLE], path.stat().st_mtime
        except (NoConversation, FileNotFoundError):
            continue
        except LocalAgentError:
            title, when = "A conversation that cannot be opened", 0
        rows.append((when, {"id": path.stem, "title": title}))
    return [row for _, row in sorted(rows, key=lambda row: -row[0])]


def turns_of(name: str) -> list[Turn]:
    if not (path := _file(name)).is_file():
        raise NoConversation("That conversation has been deleted. Start a new one.")
    try:
        stored = read_own_json(path, "conversation")
        check_format(stored["format"], CONVERSATION_FORMAT, path)
        if stored["turns"] and all(isinstance(turn["text"], str) for turn in stored["turns"]):
            return list(stored["turns"])
    except (KeyError, TypeError):
        pass
    raise LocalAgentError(f"{path} is damaged. Delete that conversation.")


def earlier_turns(name: str | None) -> list[Turn]:
    """Those that a new turn would follow."""
    if len(turns := turns_of(name) if name else []) >= MOST_TURNS:
        raise LocalAgentError(f"A conversation has at most {MOST_TURNS} turns. Start a new one.")
    return turns


def add(name: str | None, turn: Turn) -> str:
    """With no name, it starts a conversation. One that was deleted meanwhile stays deleted."""
    with _writing:
        turns, name = [*earlier_turns(name), turn], name or uuid.uuid4().hex
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        write_json(_file(name), {"format": CONVERSATION_FORMAT, "turns": turns})
    return name


def delete(name: str) -> None:
    with _writing:
        _file(name).unlink(missing_ok=True)


def _folder() -> Path:
    return home() / "conversations"


def _file(name: str) -> Path:
    if not re.fullmatch("[0-9a-f]{32}", name):
        raise NoConversation("There is no such conversation. Start a new one.")
    return _folder() / f"{name}.json"
