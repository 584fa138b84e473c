"""A sample of tasks that has each kind in its due share."""

from collections import defaultdict

from localagent.core.benchmark import Task
from localagent.core.settings import derive_seed


def stratified(tasks: list[Task], seed: int, by_label: bool) -> list[Task]:
    """The tasks in a seeded order, of which every start is a sample. So a sample can grow."""
    kinds: dict[str | None, list[Task]] = defaultdict(list)
    for task in sorted(tasks, key=lambda task: derive_seed(seed, task.id)):
        kinds[task.gold if by_label else next(iter(task.groups.values()), None)].append(task)
    places = {
        task.id: (number + 0.5) / len(kind)
        for kind in kinds.values()
        for number, task in enumerate(kind)
    }
    return sorted((task for kind in kinds.values() for task in kind), key=lambda t: places[t.id])
