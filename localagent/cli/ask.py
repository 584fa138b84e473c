"""`ask` and `check`, and the answering that `chat` shares."""

from typing import TYPE_CHECKING, Any

import click

from localagent.agents.strategies import strategy_named
from localagent.cli import options as shared
from localagent.cli.answers import answer_json, say_cited_answer
from localagent.cli.approval import approval_arguments
from localagent.cli.live import Live
from localagent.cli.terminal import say_json

if TYPE_CHECKING:
    from localagent.agents.conversation import Speaker
    from localagent.core.episode import Episode
    from localagent.envs.wikipedia.environment import Wikipedia
    from localagent.retrieval.corpus import Corpus


@click.command()
@click.argument("question")
@shared.answering_options
def ask(question: str, **options: Any) -> None:
    """Answer a question and quote the evidence, or say that the pages hold no answer."""
    _answer_one(question, False, options)


@click.command()
@click.argument("claim")
@shared.answering_options
def check(claim: str, **options: Any) -> None:
    """Judge a claim, and quote the evidence: SUPPORTS, REFUTES or NOT ENOUGH INFO."""
    _answer_one(claim, True, options)


def _answer_one(text: str, claim: bool, options: dict[str, Any]) -> None:
    from localagent.envs.wikipedia.environment import Wikipedia

    corpus = open_corpus(options)
    task = Wikipedia(text, corpus, claim=claim, near_miss=options["near_miss"])
    episode = answer(shared.load_agent(options), task, options)
    if options["as_json"]:
        say_json(answer_json(episode))


def open_corpus(options: dict[str, Any]) -> "Corpus":
    from localagent.retrieval.corpus import Corpus, corpus_path

    needed = strategy_named(options["strategy"]).acts
    return Corpus(corpus_path(options["index"], options["corpus"], required=needed))


def answer(agent: "Speaker", task: "Wikipedia", options: dict[str, Any]) -> "Episode":
    """Show the steps as they come, and then the result, unless that is wanted as JSON."""
    episode = agent.run(task, watcher=Live(options["as_json"]), **approval_arguments(options))
    if not options["as_json"]:
        say_cited_answer(episode, reply=lambda on_text: agent.reply(task, episode.result, on_text))
    return episode
