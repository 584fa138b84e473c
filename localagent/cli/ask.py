"""`ask` and `check`."""

from dataclasses import asdict
from typing import Any

import click

from localagent.cli import options as shared
from localagent.cli.approval import approval_arguments
from localagent.cli.live import Live, episode_json, say_answer
from localagent.cli.terminal import say_json
from localagent.core.settings import searches


@click.command()
@click.argument("question")
@shared.corpus_options
@shared.near_miss_option
@shared.approval_options
@shared.agent_options
@shared.common_options
def ask(question: str, **options: Any) -> None:
    """Answer a question, citing the pages read."""
    _answer(question, False, options)


@click.command()
@click.argument("claim")
@shared.corpus_options
@shared.near_miss_option
@shared.approval_options
@shared.agent_options
@shared.common_options
def check(claim: str, **options: Any) -> None:
    """Judge a claim: SUPPORTS, REFUTES or NOT ENOUGH INFO."""
    _answer(claim, True, options)


def _answer(text: str, claim: bool, options: dict[str, Any]) -> None:
    from localagent.envs.wikipedia import Wikipedia
    from localagent.retrieval.corpus import Corpus

    needed = searches(options["strategy"])
    corpus = Corpus(shared.corpus_path(options["index"], options["corpus"], required=needed))
    task = Wikipedia(text, corpus, claim=claim, near_miss=options["near_miss"])
    agent = shared.load_agent(options, None)
    episode = agent.run(task, watcher=Live(options["as_json"]), **approval_arguments(options))
    if options["as_json"]:
        support = [asdict(sentence) for sentence in episode.result.support]
        say_json(episode_json(episode) | {"sources": episode.sources, "support": support})
    else:
        say_answer(episode)
