"""ALFWorld's `game.tw-pddl` files."""

import re
from dataclasses import dataclass
from pathlib import Path

from localagent.core.errors import LocalAgentError
from localagent.system.files import MEGABYTE, parse_json, read_text

GAME_FILE = "game.tw-pddl"
TASK_KINDS = ("put", "examine", "clean", "heat", "cool", "put-two")
WORDINGS = ("move", "put")
_GOAL = re.compile(r'"task":\s*\[\s*\{\s*"rhs":\s*"([^"]+)"\s*\}\s*\]')


@dataclass(frozen=True)
class Game:
    """`words` is the goal as a person wrote it. It is shown in place of the game's own sentence."""

    name: str
    domain: str
    grammar: str
    problem: str
    solvable: bool = True
    words: str | None = None

    @property
    def goal(self) -> str | None:
        """The sentence that sets the task."""
        match = _GOAL.search(self.grammar)
        return match[1] if match else None

    @property
    def wording(self) -> str:
        """`put` for files that say `put X in/on Y`, and `move` for today's `move X to Y`."""
        return "put" if "put {o} in/on {r}" in self.grammar else "move"

    def to_json(self) -> dict[str, object]:
        return {
            "pddl_domain": self.domain,
            "grammar": self.grammar,
            "pddl_problem": self.problem,
            "solvable": self.solvable,
        }


def read_game(path: Path) -> Game:
    """Read a game file, or the one in a trial's folder."""
    if (path / GAME_FILE).is_file():
        path /= GAME_FILE
    data = parse_json(read_text(path, "game file", 4 * MEGABYTE), path)
    for key in ("pddl_domain", "grammar", "pddl_problem"):
        if not isinstance(data, dict) or not isinstance(data.get(key), str):
            raise LocalAgentError(f"{path} has no {key!r} text. Give an ALFWorld {GAME_FILE} file.")
    solvable = bool(data.get("solvable"))
    return Game(str(path), data["pddl_domain"], data["grammar"], data["pddl_problem"], solvable)


def counts(path: Path, game: Game) -> bool:
    """The official filter: no unsolvable games, no movable containers and no slicing."""
    folder = path.absolute().parent.parent.name
    return game.solvable and "movable" not in folder and "Sliced" not in folder
