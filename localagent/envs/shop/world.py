"""The shop, and WebShop as its benchmark."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from localagent.core.benchmark import Benchmark, Scores, Selection, Task, Tasks
from localagent.core.environment import Environment, Errands
from localagent.core.episode import Episode
from localagent.core.errors import UsageError
from localagent.core.settings import Settings
from localagent.core.world import World
from localagent.envs.shop.catalogue import open_catalogue
from localagent.envs.shop.environment import Shop, shop_briefing
from localagent.envs.shop.goals import SPLITS, make_goal
from localagent.llm.catalogue import TINY_MODEL

GOALS = 200
_STRICTER_OPTIONS = (
    "A bought option is now compared with the wanted name and value together, as WebShop does, "
    "so `x-large` no longer passes for `large`."
)


def _check(selection: Selection, acts: bool) -> Selection:
    if (selection.split or selection.human_goals) and not selection.data:
        raise UsageError("The sample shop has no --split or --human-goals. Give WebShop's --data.")
    if selection.human_goals and selection.reworded:
        raise UsageError("--reworded is for template goals. Leave it out, or --human-goals.")
    if selection.split not in (None, *SPLITS):
        raise UsageError(f"A shop's --split is one of: {', '.join(SPLITS)}.")
    return replace(selection, generated=selection.generated or GOALS)


def _tasks(selection: Selection) -> Tasks:
    """The sample shop is too small to split, so its goals take every product."""
    catalogue, human = open_catalogue(selection.data), selection.human_goals
    split = (selection.split or "report") if selection.data else None
    tasks = []
    for seed in selection.seeds:
        arguments: dict[str, Any] = {"seed": seed, "split": split, "human": human}
        arguments |= {"reworded": True} if selection.reworded else {}
        goal, name = make_goal(catalogue, **arguments), f"{split or 'goal'}-{seed}"
        groups = {"options": str(len(goal.options))}
        tasks.append(Task(name, goal.text, generated=arguments, groups=groups))
    wordings = " reworded" if selection.reworded else ""
    digest = hashlib.sha256(f"{catalogue.sha256} {split} {human}{wordings}".encode())
    return tasks, digest.hexdigest()


def _score(task: Task, episode: Episode, settings: Settings) -> Scores:
    return {"success": float(episode.won), "score": episode.result.reward or 0.0}


def _own_goal(selection: Selection, run: Callable[[Environment], Episode]) -> Errands:
    return Errands({selection.goal or "": Shop(selection.data, request=selection.goal)})


SHOP = World(
    lambda chosen: shop_briefing(),
    model=TINY_MODEL,
    adapter="shop",
    policies={
        "teacher": "localagent.envs.shop.teacher:teach_shopping",
        "first-hit": "localagent.envs.shop.teacher:buy_first_hit",
    },
    benchmark=Benchmark(
        lambda task, selection: Shop(selection.data, **task.generated or {}),
        _tasks,
        options=("data", "generated", "split", "human_goals", "reworded"),
        generates_from_data=True,
        check=_check,
        score=_score,
        libraries=("rapidfuzz",),
        corrections=(_STRICTER_OPTIONS,),
    ),
    own_goal=_own_goal,
)
