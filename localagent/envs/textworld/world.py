"""TextWorld's games. Cooking is a world of its own, with notes, a teacher and an adapter."""

import hashlib
import logging
from dataclasses import replace
from functools import lru_cache, partial
from importlib.metadata import version
from pathlib import Path

from localagent.core.benchmark import Benchmark, Scores, Selection, Task, Tasks
from localagent.core.episode import Episode
from localagent.core.errors import LocalAgentError
from localagent.core.settings import Settings
from localagent.core.world import RANDOM, World
from localagent.envs.engines import require_engine
from localagent.envs.textworld.cooking import DIFFICULTY
from localagent.envs.textworld.environment import TextWorld, textworld_briefing
from localagent.envs.textworld.z8 import STORY_SUFFIX, is_story, read_story
from localagent.llm.catalogue import TINY_MODEL
from localagent.system.files import sha256_of

log = logging.getLogger("localagent")


def _tasks(selection: Selection) -> Tasks:
    if selection.data:
        return _story_tasks(Path(selection.data))
    require_engine()
    tasks = [
        Task(f"cooking-{seed}", generated={"seed": seed}, groups={"kind": "cooking"})
        for seed in selection.seeds
    ]
    return tasks, f"textworld {version('textworld')} {DIFFICULTY}"


def _story_tasks(data: Path) -> Tasks:
    """One game, or a folder's."""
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


def _open(task: Task, selection: Selection) -> TextWorld:
    if task.generated:
        return TextWorld.cooking(**task.generated)
    return TextWorld(Path(selection.data or "", task.game or ""))


def _score(task: Task, episode: Episode, settings: Settings) -> Scores:
    reward = episode.result.reward or 0.0
    return {"success": float(episode.won), "score": reward, "lost": float(episode.lost)}


@lru_cache(maxsize=1)
def _narrowed(selection: Selection) -> World:
    tasks = _story_tasks(Path(selection.data))[0] if selection.data else []
    all_cooking = all(task.groups.get("kind", "cooking") == "cooking" for task in tasks)
    return COOKING if all_cooking else TEXTWORLD


def _game_file(path: Path, selection: Selection) -> tuple[Selection, Task] | None:
    return (Selection(str(path)), Task(path.stem, game=str(path))) if is_story(path) else None


TEXTWORLD = World(
    partial(textworld_briefing, "textworld"),
    model=TINY_MODEL,
    benchmark=Benchmark(_open, _tasks, ("data", "generated"), score=_score, rates=("lost",)),
    narrowed=_narrowed,
    game_file=_game_file,
)
COOKING = replace(
    TEXTWORLD,
    briefing=partial(textworld_briefing, "cooking"),
    adapter="cooking",
    policies={RANDOM: RANDOM, "teacher": "localagent.envs.textworld.teacher:teach_cooking"},
)
