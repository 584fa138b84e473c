"""The household, and ALFWorld as its benchmark."""

from dataclasses import replace
from pathlib import Path

from localagent.core.benchmark import Benchmark, Selection, Task, Tasks
from localagent.core.world import RANDOM, World
from localagent.envs.household.environment import Household, household_briefing
from localagent.envs.household.tasks import game_tasks, generated_tasks, split_folder
from localagent.llm.catalogue import TINY_MODEL


def _check(selection: Selection, acts: bool) -> Selection:
    if not selection.data:
        return selection
    return replace(selection, data=str(split_folder(Path(selection.data), selection.split)))


def _tasks(selection: Selection) -> Tasks:
    return game_tasks(Path(selection.data)) if selection.data else generated_tasks(selection)


def _open(task: Task, selection: Selection) -> Household:
    if task.generated:
        return Household.generated(**task.generated)
    return Household(Path(selection.data or "", task.game or ""))


HOUSEHOLD = World(
    household_briefing,
    model=TINY_MODEL,
    adapter="household",
    policies={RANDOM: RANDOM, "teacher": "localagent.envs.household.teacher:teach_household"},
    benchmark=Benchmark(_open, _tasks, ("data", "generated", "split", "task"), check=_check),
    game_file=lambda path: (Selection(), Task(path.parent.name, game=str(path))),
)
