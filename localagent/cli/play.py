"""`play`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from localagent.cli import options as shared
from localagent.cli.approval import approval_arguments
from localagent.cli.live import Live, episode_json, say_game_over
from localagent.cli.terminal import keeping_stdout_clean, say, say_json
from localagent.core.actions import parse_action
from localagent.core.environment import Environment
from localagent.core.episode import Attempt, Episode
from localagent.core.policy import Decision, Options
from localagent.envs.games.gamefile import TASK_KINDS


@click.command()
@click.argument("game", type=shared.PATH, required=False)
@click.option("--task", type=click.Choice(TASK_KINDS), help="The kind of task to generate.")
@shared.wording_option
@click.option("--human", is_flag=True, help="Play it yourself.")
@click.option(
    "--save", type=shared.PATH, metavar="RUN", help="Add your game to a run, for `teach`."
)
@shared.approval_options
@shared.agent_options
@shared.common_options
def play(
    game: Path | None,
    task: str | None,
    wording: str,
    human: bool,
    save: Path | None,
    **options: Any,
) -> None:
    """Play an ALFWorld game file, a generated task, or your own environment as FILE.py:NAME."""
    from localagent.envs.own import absolute, is_reference

    maker = absolute(str(game)) if game and is_reference(str(game)) else None
    if game and task:
        raise click.UsageError("Give a game file or --task, not both.")
    if save and not human:
        raise click.UsageError("--save keeps --human games. `eval` records a model's.")
    with keeping_stdout_clean(options["as_json"]):
        if human:
            episode = _play_by_hand(game, maker, task, wording, save, options)
        else:
            episode = _play_by_model(game, maker, task, wording, options)
    if options["as_json"]:
        say_json(episode_json(episode) | {"won": episode.won})
    else:
        say_game_over(episode)


def _play_by_model(
    game: Path | None, maker: str | None, kind: str | None, wording: str, options: dict[str, Any]
) -> Episode:
    from localagent.envs.games.household import Household
    from localagent.envs.own import OwnEnvironment

    room: Environment
    if maker:
        room = OwnEnvironment(maker, options["seed"] or 0)
    else:
        room = Household(game) if game else Household.generated(kind, options["seed"] or 0, wording)
    agent = shared.load_agent(options, game=not maker)
    return agent.run(room, watcher=Live(options["as_json"]), **approval_arguments(options))


def _play_by_hand(
    game: Path | None,
    maker: str | None,
    kind: str | None,
    wording: str,
    save: Path | None,
    options: dict[str, Any],
) -> Episode:
    from contextlib import nullcontext

    from localagent.agents.loop import run_attempt
    from localagent.core.files import write_json
    from localagent.experiments.plan import OWN, Plan
    from localagent.experiments.runfolder import SUMMARY, Result, open_run
    from localagent.experiments.scoring import score
    from localagent.experiments.summary import summarise
    from localagent.experiments.tasks import Task, generated_task
    from localagent.retrieval.corpus import Corpus

    steps = {"max_steps": options["max_steps"]} if options["max_steps"] else {}
    benchmark, seed = OWN if maker else "alfworld", options["seed"] or 0
    plan = Plan(benchmark, policy="human", overrides={"loop_guard": False} | steps, maker=maker)
    if maker:
        task = Task(f"seed-{seed}", generated={"seed": seed})
    elif game:
        task = Task(game.absolute().parent.name, game=str(game.absolute()))
    else:
        task = generated_task(kind, seed, wording)[0]
    room, err = plan.environment(task, Corpus(None)), options["as_json"]
    with open_run(save, plan.manifest(0, None)) if save else nullcontext() as run:
        say("Type an action, or `thought > action`. `?` lists the verbs, and `quit` ends.", err=err)
        attempt = run_attempt(
            room, _ask_the_person, plan.settings(), "react", Live(err, typed=True), lambda _: True
        )
        task = replace(task, id=f"{task.id}#{len(run.results) + 1}") if run else task
        episode = Episode(task.id, (attempt,))
        if run:
            seconds = sum(step.seconds for step in attempt.steps)
            run.add(Result(task, episode, score(benchmark, task, episode), seconds))
            write_json(run.folder / SUMMARY, summarise(run))
    return episode


def _ask_the_person(attempt: Attempt, options: Options) -> Decision | None:
    while True:
        say("> ", err=True, nl=False)
        line = sys.stdin.readline()
        thought, _, typed = line.rpartition(">")
        action = typed.strip()
        if not parse_action(action, options.verbs):
            action = " ".join(action.lower().split())
        if not line or action in ("quit", "exit"):
            return None
        if action not in ("", "?"):
            return Decision(thought.strip(), action)
        say("\n".join(verb.usage for verb in options.verbs), err=True)
