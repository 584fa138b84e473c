"""`demo`."""

import click

from localagent.cli import options as shared
from localagent.cli.answers import StepLines, answer_json, say_cited_answer
from localagent.cli.ask import load_answerer
from localagent.cli.live import Live, episode_json, say_game_over
from localagent.cli.terminal import say, say_json
from localagent.envs import world_named
from localagent.system.files import bundled

QUESTION = "How many years separate the births of Charles Babbage and the author of Frankenstein?"
READER = "flan-t5-base"
"""The smaller one, which spares a long download."""


@click.command()
@click.option("--seed", type=int, default=0, help="Picks the household task.")
@shared.common_options
def demo(seed: int, as_json: bool) -> None:
    """Watch a small model play a household task, and answer a question in steps."""
    from localagent.envs.household.environment import Household
    from localagent.llm.catalogue import TINY_MODEL
    from localagent.questions.ask import ask
    from localagent.retrieval.corpus import Corpus

    player = shared.load_agent({}, world_named("household"))
    say(
        f"1. A household task, by {TINY_MODEL} with its taught adapter\n", err=as_json, fg="magenta"
    )
    game = player.run(Household.generated("heat", seed), watcher=Live(as_json))
    say_game_over(game, as_json)

    say(
        "\n2. A question, by the same model with another adapter, and a reader\n",
        err=as_json,
        fg="magenta",
    )
    reader = load_answerer({"reader": READER}, pages := Corpus(bundled("corpora", "sample.jsonl")))
    answer = ask(QUESTION, pages, agent=reader, watcher=StepLines(as_json))
    say_cited_answer(answer, as_json)
    if as_json:
        say_json({"play": episode_json(game) | {"won": game.won}, "ask": answer_json(answer)})
