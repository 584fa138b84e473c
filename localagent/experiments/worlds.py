"""The tasks of TextWorld's games and of the shop."""

import hashlib
import logging
from importlib.metadata import version
from pathlib import Path

from localagent.core.errors import LocalAgentError
from localagent.core.files import sha256_of
from localagent.envs.games.alfworld import require_engine
from localagent.envs.games.cooking import DIFFICULTY
from localagent.envs.games.story import STORY_SUFFIX, read_story
from localagent.envs.shop.catalogue import open_catalogue
from localagent.envs.shop.goals import make_goal
from localagent.experiments.tasks import Task

GOALS = 200
log = logging.getLogger("localagent")


def story_tasks(data: Path) -> tuple[list[Task], str]:
    """One game or a folder's, and a hash of them."""
    paths = [data] if data.is_file() else sorted(data.rglob(f"*{STORY_SUFFIX}"))
    if not paths:
        raise LocalAgentError(
            f"There is no {STORY_SUFFIX} game at {data}. Make some with tw-make, "
            "or use --generated N."
        )
    tasks, digest = [], hashlib.sha256()
    for path in paths:
        try:
            groups = {"kind": read_story(path).kind}
        except LocalAgentError as error:  # It stays in, and fails, so the score is not flattered.
            log.warning("%s", error)
            groups = {}
        name = path.relative_to(data).as_posix()
        tasks.append(Task(path.stem if name == "." else name, game=name, groups=groups))
        digest.update(f"{name} {sha256_of(path)}".encode())
    return tasks, digest.hexdigest()


def cooking_tasks(seeds: range) -> tuple[list[Task], str]:
    require_engine()
    groups = {"kind": "cooking"}
    tasks = [Task(f"cooking-{seed}", generated={"seed": seed}, groups=groups) for seed in seeds]
    return tasks, f"textworld {version('textworld')} {DIFFICULTY}"


def shop_tasks(data: str | None, split: str, seeds: range, human: bool) -> tuple[list[Task], str]:
    """The sample shop is too small to split, so its goals take every product."""
    catalogue, part = open_catalogue(data), split if data else None
    tasks = []
    for seed in seeds:
        goal = make_goal(catalogue, part, seed, human)
        arguments = {"seed": seed, "split": part, "human": human}
        groups = {"options": str(len(goal.options))}
        tasks.append(
            Task(f"{part or 'goal'}-{seed}", goal.text, generated=arguments, groups=groups)
        )
    return tasks, hashlib.sha256(f"{catalogue.sha256} {part} {human}".encode()).hexdigest()
