"""`play`."""

import shlex
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from localagent.agents.advice import adviser
from localagent.agents.errands import Outcome, run_errands
from localagent.agents.methods import Voting
from localagent.agents.strategies import refuse_for_a_game
from localagent.cli import options as shared
from localagent.cli.approval import approval_arguments
from localagent.cli.help import ShortHelp
from localagent.cli.live import Live, episode_json, say_game_over, say_what_changed
from localagent.cli.terminal import keeping_stdout_clean, say, say_json
from localagent.core.benchmark import Task
from localagent.core.environment import Shortening
from localagent.core.episode import Attempt, Episode, Step
from localagent.core.errors import LocalAgentError
from localagent.core.policy import Options
from localagent.core.settings import layered
from localagent.system.user_code import code_hash

if TYPE_CHECKING:
    from localagent.experiments.spec import RunSpec


_USUAL = (
    "--task --seed --goal --human --save --continue --model --adapter --max-steps --json --offline"
)


@click.command(cls=ShortHelp, usual=_USUAL)
@click.argument("game", type=shared.PATH, required=False, metavar="[GAME|textworld|cooking|shop]")
@click.option(
    "--task", metavar="KIND", help="The kind of household task, or of TextWorld game, to generate."
)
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
@click.option(
    "--continue",
    "continued",
    type=shared.PATH,
    metavar="RUN",
    help="Go on with the last game saved there.",
)
@shared.approval_options
@shared.agent_options
@shared.settings_options(Shortening, Voting)
@shared.common_options
def play(game: Path | None, human: bool, save: Path | None, as_json: bool, **options: Any) -> None:
    """Play a generated household task, a fresh TextWorld game, or a goal in the shop.

    GAME is an ALFWorld file, a game from tw-make, any Z-machine story, or your own environment as
    FILE.py:NAME.
    """
    from localagent.experiments.games import find_game, saved_game

    human = human or bool(options["continued"])
    if save and options["continued"]:
        raise click.UsageError("--continue saves to its own run. Leave out --save.")
    if save and not human:
        raise click.UsageError("--save keeps --human games. `eval` records a model's.")
    if human and options["goal"] is not None:
        raise click.UsageError("--goal is for the agent to follow. Leave out --human.")
    data = options["data"] and str(options["data"])
    selection = shared.selection(options, data=data, first_seed=options["seed"])
    outcome = None
    with keeping_stdout_clean(as_json):
        saved = options["continued"]
        spec, task = saved_game(saved, game) if saved else find_game(game, selection)
        if selection.goal is not None:
            outcome = _follow_the_goal(spec, options, as_json)
            episode = outcome.episode
        elif human:
            episode = _play_by_hand(spec, task, save, options, as_json)
        else:
            environment = spec.open(task)
            if not spec.is_custom:
                refuse_for_a_game(options["strategy"])
            agent = shared.load_agent(options, spec.world)
            episode = agent.run(environment, watcher=Live(as_json), **approval_arguments(options))
    if as_json:
        ending = {"won": episode.won, "lost": episode.lost, "score": episode.result.reward}
        say_json(episode_json(episode) | ending | (outcome.to_json() if outcome else {}))
    elif outcome:
        say_what_changed(outcome)
    else:
        say_game_over(episode)


def _follow_the_goal(spec: "RunSpec", options: dict[str, Any], err: bool) -> Outcome:
    refuse_for_a_game(options["strategy"])
    agent, own_goal = shared.load_agent(options, spec.world), spec.world.own_goal
    assert own_goal
    run = partial(agent.run, watcher=Live(err), **approval_arguments(options))
    return run_errands(own_goal(spec.selection, agent.run), run)


def _play_by_hand(
    spec: "RunSpec", task: Task, save: Path | None, options: dict[str, Any], err: bool
) -> Episode:
    """A game that is continued is added to its run again, whole."""
    from localagent.cli.person import Person, has_side_effects
    from localagent.experiments.runfolder import Result, read_run
    from localagent.experiments.runner import recording

    steps = {"max_steps": options["max_steps"]} if options["max_steps"] else {}
    spec = replace(spec, policy="human", overrides={"loop_guard": False} | steps)
    environment, settings, earlier = spec.open(task), spec.settings(), list[Step]()
    manifest = spec.manifest(0, code_hash(spec.name) if spec.is_custom else None)
    if options["continued"]:
        saved = read_run(save := options["continued"])
        earlier = list(saved.results[-1].episode.steps)
        hashes = saved.manifest.sha256
        if hashes["data"] and spec.is_custom:  # So that an edited environment is refused.
            hashes = hashes | {"data": manifest.sha256["data"]}
        manifest = saved.manifest.model_copy(update={"sha256": hashes})
        settings = layered(manifest.settings)
        if has_side_effects(earlier, Options(environment.reset().verbs)):
            raise LocalAgentError("That game's moves had side effects, so start a new one.")
    with recording(save, manifest) if save else nullcontext() as run:
        name = task.id.rpartition("#")[0] if options["continued"] else task.id
        task = replace(task, id=f"{name}#{len(run.results) + 1}") if run else task

        def keep(episode: Episode) -> None:
            if run:
                seconds = sum(step.seconds for step in episode.steps)
                run.add(Result(task, episode, spec.score(task, episode, settings), seconds))

        def keep_unfinished(attempt: Attempt) -> None:
            keep(Episode(task.id, (replace(attempt, stop_reason="gave_up"),)))

        person = Person(
            lambda: adviser(shared.load_agent(options, spec.world).job(environment, "advice")),
            earlier,
            keep_unfinished,
            err,
        )
        keep(episode := person.play(environment, settings, task.id))
    if save and episode.stop_reason == "gave_up":
        say(f"Saved. To go on: localagent play --continue {shlex.quote(str(save))}", err=True)
    return episode
