"""`play`."""

import re
import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from localagent.agents.strategies import refuse_for_a_game
from localagent.cli import options as shared
from localagent.cli.approval import approval_arguments
from localagent.cli.live import Live, episode_json, say_game_over, say_what_changed
from localagent.cli.terminal import keeping_stdout_clean, say, say_json
from localagent.core.actions import parse_action
from localagent.core.benchmark import Task
from localagent.core.environment import Environment
from localagent.core.episode import Attempt, Episode
from localagent.core.policy import Decision, Options
from localagent.envs.household.gamefile import TASK_KINDS

if TYPE_CHECKING:
    from localagent.experiments.spec import RunSpec

_THOUGHT = re.compile(r"(.*)>(?![^\[]*\])")  # Not the `>` of `click[next >]`.


@click.command()
@click.argument("game", type=shared.PATH, required=False, metavar="[GAME|cooking|shop]")
@click.option("--task", type=click.Choice(TASK_KINDS), help="The household task to generate.")
@shared.wording_option
@click.option("--data", type=shared.PATH, help="WebShop's files, in place of the sample shop.")
@shared.goal_options
@click.option(
    "--goal", metavar="TEXT", help="Your own chore or shopping request. It gets no score."
)
@click.option("--human", is_flag=True, help="Play it yourself.")
@click.option(
    "--save", type=shared.PATH, metavar="RUN", help="Add your game to a run, for `teach`."
)
@shared.approval_options
@shared.agent_options
@shared.common_options
def play(game: Path | None, human: bool, save: Path | None, as_json: bool, **options: Any) -> None:
    """Play a generated household task, a fresh cooking game, or a goal in the shop.

    GAME is an ALFWorld file, a .z8 file from tw-make, or your own environment as FILE.py:NAME.
    """
    from localagent.experiments.games import find_game

    if save and not human:
        raise click.UsageError("--save keeps --human games. `eval` records a model's.")
    if human and options["goal"] is not None:
        raise click.UsageError("--goal is for the agent to follow. Leave out --human.")
    data = options["data"] and str(options["data"])
    selection = shared.selection(options, data=data, first_seed=options["seed"])
    changes = None
    with keeping_stdout_clean(as_json):
        spec, task = find_game(game, selection)
        if selection.goal is not None:
            episode, changes = _follow_the_goal(spec, options, as_json)
        elif human:
            steps = {"max_steps": options["max_steps"]} if options["max_steps"] else {}
            spec = replace(spec, policy="human", overrides={"loop_guard": False} | steps)
            episode = _play_by_hand(spec.open(task), spec, task, save, as_json)
        else:
            environment = spec.open(task)
            if not spec.is_custom:
                refuse_for_a_game(options["strategy"])
            agent = shared.load_agent(options, spec.world)
            episode = agent.run(environment, watcher=Live(as_json), **approval_arguments(options))
    if as_json:
        ending = {"won": episode.won, "lost": episode.lost, "score": episode.result.reward}
        say_json(episode_json(episode) | ending | ({} if changes is None else {"changes": changes}))
    elif changes is None:
        say_game_over(episode)
    else:
        say_what_changed(episode, changes)


def _follow_the_goal(
    spec: "RunSpec", options: dict[str, Any], err: bool
) -> tuple[Episode, list[str]]:
    refuse_for_a_game(options["strategy"])
    agent, own_goal = shared.load_agent(options, spec.world), spec.world.own_goal
    assert own_goal
    environment = own_goal(spec.selection, agent.run)
    episode = agent.run(environment, watcher=Live(err), **approval_arguments(options))
    return episode, environment.changes(episode.result)


def _play_by_hand(
    environment: Environment, spec: "RunSpec", task: Task, save: Path | None, err: bool
) -> Episode:
    from localagent.agents.job import Job, Script
    from localagent.experiments.runfolder import Result
    from localagent.experiments.runner import recording

    settings, person, live = spec.settings(), Script(_ask_the_person), Live(err, typed=True)
    with recording(save, spec.manifest(0, None)) if save else nullcontext() as run:
        say("Type an action, or `thought > action`. `?` lists the verbs, and `quit` ends.", err=err)
        task = replace(task, id=f"{task.id}#{len(run.results) + 1}") if run else task
        episode = Job(environment, person, settings, task.id, live, lambda _: True).run()
        if run:
            seconds = sum(step.seconds for step in episode.steps)
            run.add(Result(task, episode, spec.score(task, episode, settings), seconds))
    return episode


def _ask_the_person(attempt: Attempt, options: Options) -> Decision | None:
    while True:
        say("> ", err=True, nl=False)
        line = sys.stdin.readline()
        thought, typed = "", line
        if mark := _THOUGHT.match(line):
            thought, typed = mark[1], line[mark.end() :]
        action = typed.strip()
        if not parse_action(action, options.verbs):
            action = " ".join(action.lower().split())
        if not line or action in ("quit", "exit"):
            return None
        if action not in ("", "?"):
            return Decision(thought.strip(), action)
        say("\n".join(verb.usage for verb in options.verbs), err=True)
