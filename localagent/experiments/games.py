"""One game to play, from what a person named: a world, a file or their own environment."""

from dataclasses import replace
from pathlib import Path

from localagent.core.benchmark import Benchmark, Selection, Task
from localagent.core.errors import LocalAgentError, UsageError
from localagent.envs import WORLDS, benchmarks, world_named, world_of
from localagent.envs.custom import CUSTOM
from localagent.experiments.runfolder import read_run
from localagent.experiments.spec import RunSpec
from localagent.system.user_code import is_reference

MAX_GOAL = 500


def find_game(game: Path | None, selection: Selection) -> tuple[RunSpec, Task]:
    """With no `game`, a generated task of the table's first world."""
    name = _benchmark_name(game)
    spec = RunSpec(name, replace(selection, generated=1)) if name else None
    if selection.task and not (spec and "task" in spec.benchmark.options):
        raise UsageError(f"--task picks another world's game. Leave it out to play {game}.")
    if (selection.data or selection.reworded) and not (spec and spec.benchmark.generates_from_data):
        worlds = [f"`play {n}`" for n, one in _playable().items() if one.generates_from_data]
        raise UsageError(f"--data and --reworded are for {' and '.join(worlds)}.")
    if selection.goal is not None:
        return _for_own_goal(spec), Task("goal")
    if spec:
        spec = spec.checked()
        return spec, spec.tasks()[0][0]
    assert game
    # The first world comes last, and takes any file that no other knows.
    for world, (benchmark, _) in reversed(WORLDS.items()):
        if game.exists() and (found := world_named(world).game_file(game.absolute(), selection)):
            if selection.human_goals and not found[0].human_goals:
                raise UsageError(f"People wrote no goals for {game}. Leave out --human-goals.")
            return RunSpec(benchmark, found[0]), found[1]
    *others, last = (f"`{name}`" for name in _playable())
    raise LocalAgentError(
        f"There is no game file at {game}. Give a path, {', '.join(others)} or {last}."
    )


def saved_game(folder: Path, game: Path | None) -> tuple[RunSpec, Task]:
    """The last game of a person's run. A run may come from anyone, so `game` must name any code."""
    run = read_run(folder)
    name, inputs = run.manifest.benchmark, run.manifest.inputs
    last = run.results[-1] if run.results and run.manifest.policy == "human" else None
    if not (last and last.episode.stop_reason == "gave_up"):
        raise LocalAgentError(
            f"{folder} ends with no unfinished game. Start one with --human --save."
        )
    if name != CUSTOM:
        world_of(name)  # Refuses a manifest that names code as its benchmark.
    elif not is_reference(name := str(game)):
        raise UsageError(f"That game runs code. If you trust it, name it: play {inputs.maker}")
    task = last.task
    kind = task.groups.get("kind") if task.generated else None
    return RunSpec(name, Selection(inputs.data, task=kind)), task


def _for_own_goal(spec: RunSpec | None) -> RunSpec:
    if not (spec and spec.world.own_goal):
        worlds = [f"`play {name}`" for name in _playable() if world_named(name).own_goal]
        raise UsageError(f"--goal is for {' and '.join(worlds)}. Other games set their own.")
    selection = spec.selection
    if selection.task or selection.human_goals or selection.reworded:
        raise UsageError("--goal is the task. Leave out --task, --human-goals and --reworded.")
    goal = " ".join((selection.goal or "").split())
    if not 0 < len(goal) <= MAX_GOAL:
        raise UsageError(f"--goal has {len(goal):,} characters. Write from 1 to {MAX_GOAL}.")
    return replace(spec, selection=replace(selection, goal=goal)).checked()


def _benchmark_name(game: Path | None) -> str | None:
    if game is None:
        return benchmarks()[0]
    if is_reference(str(game)):
        return str(game)
    for world in () if game.is_file() else WORLDS:
        benchmark = WORLDS[world][0]
        if str(game) in (world, benchmark) and world in _playable():
            return benchmark
    return None


def _playable() -> dict[str, Benchmark]:
    listed = {name: world_named(name).benchmark for name in WORLDS}
    return {name: one for name, one in listed.items() if one and "generated" in one.options}
