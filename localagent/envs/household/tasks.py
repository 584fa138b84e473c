"""The household's tasks: generated ones, and ALFWorld's folders of games."""

import hashlib
import logging
from pathlib import Path

from localagent.core.benchmark import Selection, Task, Tasks
from localagent.core.errors import LocalAgentError
from localagent.envs.household.annotations import KINDS, human_goal, room_of
from localagent.envs.household.gamefile import GAME_FILE, counts, read_game
from localagent.envs.household.generator import generate
from localagent.system.files import sha256_of

SPLIT_SIZES = {"train": 3553, "valid_train": 200, "valid_seen": 140, "valid_unseen": 134}
log = logging.getLogger("localagent")


def generated_tasks(selection: Selection) -> Tasks:
    """The hash changes if the generator does."""
    tasks, digest = [], hashlib.sha256(selection.wording.encode())
    for seed in selection.seeds:
        made = generate(selection.task, seed, selection.wording)
        arguments = {"task": made.kind, "seed": seed, "wording": selection.wording}
        groups = {"kind": made.kind, "room": made.room}
        tasks.append(Task(made.game.name, generated=arguments, groups=groups))
        digest.update(made.game.problem.encode())
    return tasks, digest.hexdigest()


def split_folder(data: Path, split: str | None) -> Path:
    """The folder of one split. A folder that holds several must be told which."""
    if not data.exists():
        raise LocalAgentError(
            f"There is no data at {data}. Fetch the games with `localagent pull alfworld`, "
            "or use --generated N."
        )
    nearby = [data, *data.glob("*/"), *data.glob("json*/*/")]
    found = {path.name: path for path in nearby if path.name in SPLIT_SIZES}
    if split in found or (split is None and len(found) <= 1):
        return found[split] if split else next(iter(found.values()), data)
    raise LocalAgentError(
        f"{data} holds these splits: {', '.join(sorted(found)) or 'none'}. Choose one with --split."
    )


def game_tasks(folder: Path, human_goals: bool = False) -> Tasks:
    """The games that the official benchmark counts, and a hash of them.

    With `human_goals`, a task's text is the goal that a person wrote.
    """
    tasks, digest = [], hashlib.sha256()
    for path in [folder] if folder.is_file() else sorted(folder.rglob(GAME_FILE)):
        try:
            if not counts(path, read_game(path)):
                continue
        except LocalAgentError as error:  # It stays in, and fails, so the score is not flattered.
            log.warning("%s", error)
        label, name = path.absolute().parent.parent.name, path.relative_to(folder).as_posix()
        kind = KINDS.get(label.partition("-")[0], "other")
        groups = {"kind": kind, "room": room_of(label) or "other"}
        words = human_goal(path) if human_goals else ""
        tasks.append(Task(name.removesuffix(f"/{GAME_FILE}"), words, game=name, groups=groups))
        digest.update(f"{name} {sha256_of(path)}{words}".encode())
    if not tasks:
        raise LocalAgentError(
            f"{folder} holds no solvable {GAME_FILE} file. Fetch the games with "
            "`localagent pull alfworld`, or use --generated N."
        )
    if SPLIT_SIZES.get(folder.name, len(tasks)) != len(tasks):
        log.warning(
            "%s has %d games that count, and the official split has %d. Scores will not compare.",
            folder,
            len(tasks),
            SPLIT_SIZES[folder.name],
        )
    return tasks, digest.hexdigest()
