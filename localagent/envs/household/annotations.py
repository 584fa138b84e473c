"""The goals that people wrote for ALFRED's tasks (Shridhar et al., 2020)."""

from pathlib import Path

from localagent.core.errors import LocalAgentError
from localagent.core.settings import derive_seed
from localagent.system.files import MEGABYTE, parse_json, read_text

ANNOTATIONS = "traj_data.json"
_REMEDY = "Unpack ALFWorld's json_2.1.1_json.zip over the games"


def human_goal(game: Path) -> str:
    """One of the goals beside a game file. It is always the same one, wherever the file lies."""
    path = game.parent / ANNOTATIONS
    if not path.is_file():
        raise LocalAgentError(
            f"There is no {ANNOTATIONS} beside {game}. {_REMEDY}, or leave out --human-goals."
        )
    record = parse_json(read_text(path, "annotation file", 16 * MEGABYTE), path)
    try:
        written = [" ".join(one["task_desc"].split()) for one in record["turk_annotations"]["anns"]]
    except (KeyError, TypeError, AttributeError):
        written = []
    if not (goals := [words for words in written if words]):
        raise LocalAgentError(f"{path} has no task_desc in its turk_annotations. {_REMEDY}.")
    return goals[derive_seed(*goals) % len(goals)]
