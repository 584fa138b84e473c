"""`play`."""

import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from localagent.cli import options as shared
from localagent.cli.approval import approval_arguments
from localagent.cli.live import Live, episode_json, say_game_over
from localagent.cli.terminal import keeping_stdout_clean, say, say_json
from localagent.core.actions import parse_action
from localagent.core.environment import Environment, briefing_of
from localagent.core.episode import Attempt, Episode
from localagent.core.errors import LocalAgentError
from localagent.core.policy import Decision, Options
from localagent.envs.games.gamefile import GAME_FILE, TASK_KINDS

if TYPE_CHECKING:
    from localagent.experiments.plan import Plan
    from localagent.experiments.tasks import Task

_WORLDS = {"cooking": "textworld", "shop": "webshop", "webshop": "webshop"}
_THOUGHT = re.compile(r"(.*)>(?![^\[]*\])")  # Not the `>` of `click[next >]`.


@click.command()
@click.argument("game", type=shared.PATH, required=False, metavar="[GAME|cooking|shop]")
@click.option("--task", type=click.Choice(TASK_KINDS), help="The household task to generate.")
@shared.wording_option
@click.option("--data", type=shared.PATH, help="WebShop's files, in place of the sample shop.")
@shared.human_goals_option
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
    from localagent.retrieval.corpus import Corpus

    if game and options["task"]:
        raise click.UsageError(f"--task generates a household game. Leave it out to play {game}.")
    if save and not human:
        raise click.UsageError("--save keeps --human games. `eval` records a model's.")
    with keeping_stdout_clean(as_json):
        plan, task = _chosen(game, options)
        world = plan.environment(task, Corpus(None))
        if human:
            episode = _play_by_hand(world, plan, task, save, as_json)
        else:
            agent = shared.load_agent(options, None if plan.maker else briefing_of(world).name)
            episode = agent.run(world, watcher=Live(as_json), **approval_arguments(options))
    if as_json:
        ending = {"won": episode.won, "lost": episode.lost, "score": episode.result.reward}
        say_json(episode_json(episode) | ending)
    else:
        say_game_over(episode)


def _chosen(game: Path | None, options: dict[str, Any]) -> tuple["Plan", "Task"]:
    """The task, and the plan under which a person's game of it is saved."""
    from localagent.envs.games.story import is_story
    from localagent.envs.own import absolute, is_reference
    from localagent.experiments.plan import OWN, Plan
    from localagent.experiments.tasks import Task, generated_task

    seed, data = options["seed"] or 0, options["data"]
    steps = {"max_steps": options["max_steps"]} if options["max_steps"] else {}
    plan = Plan("alfworld", policy="human", overrides={"loop_guard": False} | steps)
    world = _WORLDS.get(str(game)) if game and not _is_game_file(game) else None
    if (data or options["human_goals"]) and world != "webshop":
        raise click.UsageError("--data and --human-goals are for `play shop`.")
    if options["human_goals"] and not data:
        raise click.UsageError("The sample shop has no --human-goals. Give WebShop's --data.")
    if game is None:
        return plan, generated_task(options["task"], seed, options["wording"])[0]
    if world or is_reference(str(game)):
        plan = replace(
            plan, benchmark=world or OWN, maker=None if world else absolute(str(game)), generated=1,
            first_seed=seed, data=data and str(data.absolute()), human_goals=options["human_goals"],
        )  # fmt: skip
        return plan, plan.tasks()[0][0]
    if not game.exists():
        raise LocalAgentError(f"There is no game file at {game}. Give a path, `cooking` or `shop`.")
    if is_story(path := game.absolute()):
        return replace(plan, benchmark="textworld", data=str(path)), Task(path.stem, game=str(path))
    return plan, Task(path.parent.name, game=str(path))


def _is_game_file(path: Path) -> bool:
    return path.is_file() or (path / GAME_FILE).is_file()


def _play_by_hand(
    world: Environment, plan: "Plan", task: "Task", save: Path | None, err: bool
) -> Episode:
    from contextlib import nullcontext

    from localagent.agents.loop import run_attempt
    from localagent.core.files import write_json
    from localagent.experiments.runfolder import SUMMARY, Result, open_run
    from localagent.experiments.scoring import score
    from localagent.experiments.summary import summarise

    with open_run(save, plan.manifest(0, None)) if save else nullcontext() as run:
        say("Type an action, or `thought > action`. `?` lists the verbs, and `quit` ends.", err=err)
        attempt = run_attempt(
            world, _ask_the_person, plan.settings(), "react", Live(err, typed=True), lambda _: True
        )
        task = replace(task, id=f"{task.id}#{len(run.results) + 1}") if run else task
        episode = Episode(task.id, (attempt,))
        if run:
            seconds = sum(step.seconds for step in attempt.steps)
            run.add(Result(task, episode, score(plan.benchmark, task, episode), seconds))
            write_json(run.folder / SUMMARY, summarise(run))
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
