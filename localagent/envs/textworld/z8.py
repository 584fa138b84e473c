"""A game that `tw-make` built: a Z-machine story file, and the JSON that describes it."""

import json
import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.system.files import MEGABYTE, parse_json, read_text, require_file

STORY_SUFFIX = ".z8"
MAX_STORY = MEGABYTE // 2
MAX_COMMAND = 190
_BANNER = re.compile(r"\A(?:[ _|\\/$<>]*\n)+")
_PROMPT = re.compile(r"(?s)\s*(?:Would you like to RESTART.*|\n>[^\n]*)\Z")
# The parser would take what follows as a second command, such as `save` or `quit`.
_CHAINED = re.compile(r"(?i)\bthen\b")


@dataclass(frozen=True)
class Story:
    name: str
    code: bytes
    description: dict[str, Any]

    @property
    def kind(self) -> str:
        """The challenge that made it, such as `cooking`, or else `custom`."""
        metadata = self.description.get("metadata")
        label = str(metadata.get("uuid")) if isinstance(metadata, dict) else ""
        kinds = ("simple", "cooking", "coin_collector", "treasure_hunter")
        return next((kind for kind in kinds if label.startswith(f"tw-{kind}")), "custom")


def is_story(path: Path) -> bool:
    beside = path.suffix in (".json", ".ni") and path.with_suffix(STORY_SUFFIX).is_file()
    return beside or path.suffix == STORY_SUFFIX


def read_story(path: Path) -> Story:
    """`path` is any of the files that tw-make wrote for it."""
    require_file(path, "game file")
    path = path.with_suffix(STORY_SUFFIX)
    require_file(path, "game file")
    with path.open("rb") as stream:
        code = stream.read(MAX_STORY + 1)
    if not _is_whole(code):  # The interpreter would end the process.
        raise LocalAgentError(f"{path} is cut short, or is no TextWorld game. Run tw-make again.")
    if not (beside := path.with_suffix(".json")).is_file():
        raise LocalAgentError(f"{beside} is missing. tw-make writes it: keep it beside the game.")
    description = parse_json(read_text(beside, "game file", 16 * MEGABYTE), beside)
    if not isinstance(description, dict):
        raise LocalAgentError(f"{beside} does not describe a game. Run tw-make again.")
    return Story(str(path), code, description)


def _is_whole(code: bytes) -> bool:
    """A version 8 header gives the length in eighths, and the sum of the bytes after it."""
    length, checksum = 8 * int.from_bytes(code[26:28]), int.from_bytes(code[28:30])
    return (
        64 < length <= len(code) <= MAX_STORY
        and code[0] == 8
        and sum(code[64:length]) % 65536 == checksum
    )


class StoryEngine:
    """One story in play, on TextWorld's own interpreter."""

    def __init__(self, story: Story) -> None:
        import textworld

        # TextWorld opens only files, and only in the encoding that it wrote.
        self._folder = TemporaryDirectory(prefix="localagent-")
        path = Path(self._folder.name, f"game{STORY_SUFFIX}")
        path.write_bytes(story.code)
        path.with_suffix(".json").write_text(json.dumps(story.description))
        try:
            with warnings.catch_warnings(action="ignore"):
                self._env = textworld.start(str(path), textworld.EnvInfos(admissible_commands=True))
            self._env.seed(1)
            self._state = self._env.reset()
        except (MemoryError, OSError):
            raise
        except Exception as error:
            detail = " ".join(f"{type(error).__name__} {error}".split())[:200]
            raise LocalAgentError(
                f"TextWorld cannot load the game {story.name} ({detail}). Run tw-make again."
            ) from None
        self._game = self._state["game"]
        self.templates: list[str] = self._game.command_templates

    def names_of(self, kind: str) -> list[str]:
        """Everything in the game of a type or its subtypes, whether seen or not."""
        kinds = {kind, *self._game.kb.types.descendants(kind)}
        return [name for name, own in self._game.objects_names_and_types if own in kinds]

    def reset(self) -> str:
        self._state = self._env.reset()
        return _tidied(_BANNER.sub("", self._state.feedback))

    def step(self, command: str) -> str:
        if _CHAINED.search(command) or len(command.encode()) > MAX_COMMAND:
            return "Give one short command at a time."
        self._state, _, _ = self._env.step(command)
        status = f"Score: {self._state['score'] or 0} of {self._game.max_score}."
        return f"{_tidied(self._state.feedback)}\n{status}"

    @property
    def commands(self) -> list[str]:
        return list(self._state["admissible_commands"])

    @property
    def over(self) -> bool:
        return bool(self._state["won"] or self._state["lost"])

    @property
    def score(self) -> float:
        share = (self._state["score"] or 0) / (self._game.max_score or 1)
        return 1.0 if self._state["won"] else min(max(share, 0.0), 0.99)


def _tidied(text: str) -> str:
    lines = (line.strip() for line in _PROMPT.sub("", text).splitlines())
    return "\n".join(line for line in lines if line)
