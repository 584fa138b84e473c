"""A person's own games, as those to practise on and those that are held back."""

import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from localagent.core.benchmark import Selection, Task
from localagent.core.environment import Environment
from localagent.core.errors import LocalAgentError
from localagent.envs.household.gamefile import GAME_FILE
from localagent.experiments.spec import RunSpec
from localagent.system.user_code import is_reference
from localagent.teaching.recipe import shipped_recipes

MOST_HELD_BACK = 10
_FIRST_SEED = 1_000_000
"""Far from the seeds that `eval --generated` takes, so that those tasks are never taught."""


@dataclass(frozen=True)
class OwnGames:
    """`held_back` runs the games that are never taught. `digest` changes if any game does.

    `files` are the other games. An environment that makes its tasks from seeds has none.
    """

    held_back: RunSpec
    files: list[Task]
    digest: str

    def nth(self, number: int) -> tuple[str, Callable[[], Environment]]:
        """A name for the task to play in that turn, and a way to make it."""
        if self.files:
            lap, place = divmod(number, len(self.files))
            task = random.Random(lap).sample(self.files, len(self.files))[place]
        else:
            seed = _FIRST_SEED + MOST_HELD_BACK + number
            task = Task(f"seed-{seed}", generated={"seed": seed})
        return task.id, partial(self.held_back.open, task)


def names_games(text: str) -> bool:
    """Whether it is a folder of games or an environment, and so no recipe."""
    return text not in shipped_recipes() and (Path(text).is_dir() or is_reference(text))


def adapter_name(source: str) -> str:
    return (
        source.rpartition(":")[2].lower() if is_reference(source) else Path(source).resolve().name
    )


def own_games(source: str) -> OwnGames:
    if is_reference(source):
        spec = RunSpec(source, Selection(generated=MOST_HELD_BACK, first_seed=_FIRST_SEED))
        return OwnGames(spec := spec.checked(), [], spec.tasks()[1])
    benchmark = "alfworld" if any(Path(source).rglob(GAME_FILE)) else "textworld"
    spec = RunSpec(benchmark, Selection(source)).checked()
    tasks, digest = spec.tasks()
    if unread := [task.id for task in tasks if not task.groups]:
        raise LocalAgentError(f"{unread[0]} in {source} cannot be played. Mend or remove it.")
    if len(tasks) < 2:
        raise LocalAgentError(
            f"{source} holds one game, and one must be held back. Add more: 50 or so teach well."
        )
    spec = replace(spec, sample=min(MOST_HELD_BACK, max(1, len(tasks) // 5)))
    held = {task.id for task in spec.tasks()[0]}
    return OwnGames(spec, [task for task in tasks if task.id not in held], digest)
