"""The goals that people wrote for ALFRED's tasks (Shridhar et al., 2020)."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.core.settings import derive_seed
from localagent.envs.household.chores import LAMP, Chore
from localagent.system.files import MEGABYTE, parse_json, read_text
from localagent.system.rows import read_records

ANNOTATIONS = "traj_data.json"
KINDS = {
    "pick_and_place_simple": "put",
    "look_at_obj_in_light": "examine",
    "pick_clean_then_place_in_recep": "clean",
    "pick_heat_then_place_in_recep": "heat",
    "pick_cool_then_place_in_recep": "cool",
    "pick_two_obj_and_place": "put-two",
}
_ROOMS = {"": "kitchen", "2": "livingroom", "3": "bedroom", "4": "bathroom"}
_REMEDY = "Unpack ALFWorld's json_2.1.1_json.zip over the games"


@dataclass(frozen=True)
class Annotation:
    """A person's words for a chore. The chore is None if no text game can set it."""

    words: str
    chore: Chore | None
    room: str | None


def room_of(task_folder: str) -> str | None:
    """The folder's name ends in a floor plan, whose hundreds digit gives its kind of room."""
    plan = task_folder.rpartition("-")[2]
    return _ROOMS.get(plan[:-2]) if plan.isdigit() else None


def human_goal(game: Path) -> str:
    """One of the goals beside a game file. It is always the same one, wherever the file lies."""
    path = game.parent / ANNOTATIONS
    if not path.is_file():
        raise LocalAgentError(
            f"There is no {ANNOTATIONS} beside {game}. {_REMEDY}, or leave out --human-goals."
        )
    goals = _read(path)["goals"]
    return str(goals[derive_seed(*goals) % len(goals)])


def training_goals(folder: Path) -> list[Annotation]:
    """For teachers only: the chore is the answer. Only a `train` split is ever read."""
    found = []
    for task, row in _training_rows(folder):
        try:
            chore = _chore(row["task_type"], row["pddl_params"])
            found += [Annotation(_tidy(words), chore, room_of(task)) for words in row["goals"]]
        except (KeyError, TypeError, AttributeError):
            raise LocalAgentError(
                f"The task {task} in {folder} lacks its task_type, pddl_params or goals. Mend it."
            ) from None
    if not found:
        raise LocalAgentError(
            f"{folder} holds no goals_train.jsonl, and no train folder with {ANNOTATIONS} files. "
            "Unpack ALFWorld's json_2.1.1_json.zip there."
        )
    return found


def _training_rows(folder: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    if table := min(folder.glob("goals_train.jsonl*"), default=None):
        for _, row in read_records(table, "table of goals", ["goals"]):
            yield str(row.get("task")).partition("/")[0], row
        return
    for path in sorted(folder.glob(f"**/train/*/*/{ANNOTATIONS}")):
        yield path.parent.parent.name, _read(path)


def _read(path: Path) -> dict[str, Any]:
    record = parse_json(read_text(path, "annotation file", 16 * MEGABYTE), path)
    try:
        written = [_tidy(one["task_desc"]) for one in record["turk_annotations"]["anns"]]
    except (KeyError, TypeError, AttributeError):
        written = []
    if not any(written):
        raise LocalAgentError(f"{path} has no task_desc in its turk_annotations. {_REMEDY}.")
    return dict(record, goals=[words for words in written if words])


def _tidy(words: str) -> str:
    return " ".join(words.split())


def _chore(task_type: str, given: dict[str, Any]) -> Chore | None:
    if task_type not in KINDS or given["object_sliced"]:
        return None
    return Chore(
        KINDS[task_type], given["object_target"].lower(), given["parent_target"].lower() or LAMP
    )
