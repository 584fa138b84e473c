"""The household, and ALFWorld as its benchmark."""

from dataclasses import replace
from pathlib import Path

from localagent.core.benchmark import Benchmark, Selection, Task, Tasks
from localagent.core.errors import UsageError
from localagent.core.world import RANDOM, World
from localagent.envs.household.annotations import human_goal
from localagent.envs.household.environment import Household, household_briefing
from localagent.envs.household.gamefile import GAME_FILE, TASK_KINDS, read_game
from localagent.envs.household.own_goal import errands_for
from localagent.envs.household.tasks import game_tasks, generated_tasks, split_folder
from localagent.llm.catalogue import TINY_MODEL


def _check(selection: Selection, acts: bool) -> Selection:
    if selection.task not in (None, *TASK_KINDS):
        raise UsageError(f"The house has no {selection.task} tasks. Use: {', '.join(TASK_KINDS)}.")
    if not selection.data:
        if selection.human_goals:
            raise UsageError("People wrote no goals for generated games. Give ALFWorld's games.")
        return selection
    return replace(selection, data=str(split_folder(Path(selection.data), selection.split)))


def _tasks(selection: Selection) -> Tasks:
    if not selection.data:
        return generated_tasks(selection)
    return game_tasks(Path(selection.data), selection.human_goals)


def _open(task: Task, selection: Selection) -> Household:
    if task.generated:
        return Household.generated(**task.generated)
    game = read_game(Path(selection.data or "", task.game or ""))
    return Household(replace(game, words=task.text or None))


def _game_file(path: Path, selection: Selection) -> tuple[Selection, Task]:
    game = path / GAME_FILE if path.is_dir() else path
    words = human_goal(game) if selection.human_goals else ""
    task = Task(path.parent.name, words, game=str(path))
    return Selection(human_goals=selection.human_goals), task


HOUSEHOLD = World(
    lambda chosen: household_briefing(),
    model=TINY_MODEL,
    adapter="household",
    policies={RANDOM: RANDOM, "teacher": "localagent.envs.household.teacher:teach_household"},
    benchmark=Benchmark(
        _open, _tasks, ("data", "generated", "split", "task", "human_goals"), check=_check
    ),
    game_file=_game_file,
    own_goal=errands_for,
)
