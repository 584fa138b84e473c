"""`ask` and `check`, and the answering that `chat` shares."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from localagent.agents.strategies import strategy_named
from localagent.cli import options as shared
from localagent.cli.answers import StepLines, answer_json, say_cited_answer
from localagent.cli.approval import approval_arguments
from localagent.cli.help import ShortHelp
from localagent.cli.terminal import progress_bars, say, say_json
from localagent.questions.answer import Answer
from localagent.system.progress import Progress, quietly

if TYPE_CHECKING:
    from localagent.agents.agent import Agent
    from localagent.retrieval.corpus import Corpus

_USUAL = (
    "--index --corpus --model --strategy --abstain --confidence --reader --quiet --threads --json "
    "--offline"
)


@click.command(cls=ShortHelp, usual=_USUAL)
@click.argument("question")
@shared.answering_options
def ask(question: str, **options: Any) -> None:
    """Answer a question and quote the evidence, or say that no answer was found."""
    _answer_one(question, False, options)


@click.command(cls=ShortHelp, usual=_USUAL)
@click.argument("claim")
@shared.answering_options
def check(claim: str, **options: Any) -> None:
    """Judge a claim, and quote the evidence: SUPPORTS, REFUTES or NOT ENOUGH INFO."""
    _answer_one(claim, True, options)


def _answer_one(text: str, claim: bool, options: dict[str, Any]) -> None:
    from localagent.questions.environment import Wikipedia

    corpus = open_corpus(options)
    Wikipedia(text, corpus, claim=claim)  # Refuses an empty one before any download.
    found = answer(text, corpus, load_answerer(options, corpus, claim), options, claim=claim)
    if options["as_json"]:
        say_json(answer_json(found))


def open_corpus(options: dict[str, Any]) -> "Corpus":
    from localagent.retrieval.corpus import Corpus, corpus_path

    needed = strategy_named(options["strategy"]).acts
    return Corpus(corpus_path(options["index"], options["corpus"], required=needed), fresh=True)


def load_answerer(
    options: dict[str, Any], corpus: "Corpus", claim: bool = False, also: Progress = quietly
) -> "Agent":
    """The small models that its search needs are fetched too, so that their progress shows."""
    from localagent.agents.agent import Agent
    from localagent.agents.choices import chosen_settings
    from localagent.llm.helpers import SmallModels
    from localagent.questions.settings import Searching, settled
    from localagent.questions.world import world_for

    given = shared.overrides(options)
    world = world_for(claim, given, corpus)
    model = shared.chosen_model(options, world, also)
    chosen = chosen_settings(world.briefing({}), model.read_adapter(), given)
    with progress_bars(also) as progress:
        decided = settled(chosen, claim, corpus.store.stemmer, SmallModels(progress=progress))
    helpers = SmallModels(model.threads, model.gpu_layers, progress=also)
    # Loading takes one core. A reader that fails here is tried again, aloud, when it first reads.
    with ThreadPoolExecutor(1) as pool:
        if decided["search"] == "reader":
            pool.submit(helpers.loaded_reader, chosen.get("reader", Searching.reader))
        agent = Agent(**asdict(model), **given | {"rerank": decided["rerank"]})
    agent.helpers = helpers
    return agent


def answer(
    text: str,
    corpus: "Corpus",
    agent: "Agent",
    options: dict[str, Any],
    earlier: Sequence[Answer] = (),
    claim: bool = False,
) -> Answer:
    """Show the steps as they come, and then the result, unless that is wanted as JSON."""
    from localagent.questions import ask

    watcher = None if options["quiet"] else StepLines(options["as_json"])
    running = {"watcher": watcher, **approval_arguments(options)}
    found = ask.ask(text, corpus, earlier, agent=agent, claim=claim, **running)
    if options["quiet"] and not options["as_json"]:
        say(found.text or "No answer.")
    elif not options["as_json"]:
        say_cited_answer(found)
    return found
