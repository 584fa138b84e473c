"""The one way to answer a question."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from localagent.agents.agent import Agent
from localagent.questions.answer import Answer, Exchange
from localagent.questions.environment import Wikipedia
from localagent.questions.follow_ups import restated
from localagent.questions.world import world_for
from localagent.retrieval.corpus import Corpus, Paths

_kept_agent = cache(Agent)


def ask(
    question: str,
    pages: Corpus | Paths,
    earlier: Sequence[Answer | Exchange] = (),
    *,
    agent: Agent | None = None,
    claim: bool = False,
    **options: Any,
) -> Answer:
    """Answer a question from `pages`, or with `claim=True` judge a claim.

    A follow-up is understood from the `earlier` answers. With no `agent`, the default one is
    loaded, and kept for the next question. Further keywords are those of `Agent.run`.
    """
    task = Wikipedia(question, pages, claim=claim)
    if agent is None:
        world = world_for(claim, {}, task.corpus)
        agent = _kept_agent(world.model, world.adapter)
    if earlier and not claim:
        task = Wikipedia(restated(agent, task, earlier), task.corpus)
    return Answer.of(task.text, agent.run(task, **options))
