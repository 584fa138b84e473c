"""A Z-machine story file, and the JSON in which TextWorld describes its own."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.system.files import MEGABYTE, parse_json, read_text, require_file

COMPILED = ".z8"
"""What TextWorld compiles a game to."""
STORY_SUFFIXES = tuple(f".z{version}" for version in range(3, 9))
MAX_STORY = MEGABYTE // 2
_KINDS = {
    "tw-simple": "simple", "tw-cooking": "cooking", "tw-coin_collector": "coin_collector",
    "tw-treasure_hunter": "treasure_hunter", "tw-iqa-cleanup": "commonsense",
}  # fmt: skip
_LENGTH_UNITS = {3: 2, 4: 4, 5: 4, 6: 8, 7: 8, 8: 8}


@dataclass(frozen=True)
class Story:
    """One with no `description` is played with free commands."""

    name: str
    code: bytes
    description: dict[str, Any] | None


def kind_of(description: dict[str, Any] | None) -> str:
    """The challenge that made it, such as `cooking`, or else `custom`. With no JSON, `story`."""
    if description is None:
        return "story"
    metadata = description.get("metadata")
    label = str(metadata.get("uuid")) if isinstance(metadata, dict) else ""
    return next((kind for start, kind in _KINDS.items() if label.startswith(start)), "custom")


def is_game(path: Path) -> bool:
    """Whether it is a story, or a file that tw-make writes."""
    suffix = path.suffix.lower()
    if suffix in (".json", ".ni") and path.with_suffix(COMPILED).is_file():
        return True
    if suffix == ".json" and path.is_file():
        text = read_text(path, "game file", 16 * MEGABYTE)
        return '"quests"' in text and '"infos"' in text
    return suffix in STORY_SUFFIXES


def read_story(path: Path) -> Story:
    """`path` is the story, or any of the files that tw-make wrote for it."""
    require_file(path, "game file")
    path = path.with_suffix(COMPILED) if path.suffix in (".json", ".ni") else path
    require_file(path, "game file")
    with path.open("rb") as stream:
        code = stream.read(MAX_STORY + 1)
    if not _is_whole(code):  # The interpreter would end the process.
        raise LocalAgentError(f"{path} is cut short, or is no Z-machine story. Get it again.")
    described = path.suffix == COMPILED and (beside := path.with_suffix(".json")).is_file()
    return Story(str(path), code, read_description(beside) if described else None)


def read_description(path: Path) -> dict[str, Any]:
    description = parse_json(read_text(path, "game file", 16 * MEGABYTE), path)
    if not isinstance(description, dict):
        raise LocalAgentError(f"{path} does not describe a game. Run tw-make again.")
    return description


def _is_whole(code: bytes) -> bool:
    """The header gives the version, the length, and the sum of the bytes after it."""
    length = int.from_bytes(code[26:28]) * _LENGTH_UNITS.get(int.from_bytes(code[:1]), 0)
    checksum = int.from_bytes(code[28:30])
    return 64 < length <= len(code) <= MAX_STORY and sum(code[64:length]) % 65536 == checksum
