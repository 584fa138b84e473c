"""Demonstrations of ReAct on questions and claims, with either kind of search."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from localagent.core.benchmark import Task
from localagent.core.environment import Environment
from localagent.core.language import Rerank
from localagent.core.policy import Policy
from localagent.core.settings import Settings, derive_seed
from localagent.envs.wikipedia.quoting import QuotingOracle
from localagent.envs.wikipedia.teacher import Oracle
from localagent.llm.catalogue import RERANKER, find_model
from localagent.llm.threads import default_threads
from localagent.retrieval.corpus import Corpus
from localagent.teaching.demonstrations import Demonstration, demonstrate
from localagent.teaching.questions import posed
from localagent.teaching.relevance import RememberedScores
from localagent.teaching.threads import in_threads

_RERANKED, _UNREAD = 10, -12.0
"""A lesson's search reranks only BM25's best candidates, which saves two thirds of the time."""
_FORCED_OF_TEN = 7
"""Of the questions over several pages. A search shows more when an answer is forced."""


def answering(
    tasks: Sequence[Task], corpus: Corpus, settings: Settings, work: Path
) -> Iterator[list[Demonstration]]:
    """For each task its demonstration, or none if the oracle could not finish it."""
    rerank = None
    if settings.search == "focused" and settings.rerank:
        rerank = partial(
            _only_the_first, RememberedScores(find_model(RERANKER), work / "relevance.jsonl")
        )

    def show(task: Task) -> list[Demonstration]:
        wikipedia = posed(task, corpus)
        asked: Environment = wikipedia
        oracle: Policy = Oracle(task, corpus)
        if settings.search == "focused":
            several = task.page_is_present and len(task.evidence[0]) > 1
            forced = several and task.groups["kind"] and derive_seed(task.id) % 10 < _FORCED_OF_TEN
            asked = wikipedia.focused(rerank, not forced, settings.broad)
            oracle = QuotingOracle(task, wikipedia.corpus)
        tried = demonstrate(asked, oracle, settings, settings.strategy)
        steps = tried.attempt.steps
        return [tried] if steps and not steps[-1].observation else []

    return in_threads(show, tasks, default_threads())


def _only_the_first(rerank: Rerank, query: str, passages: Sequence[str]) -> list[float]:
    return [*rerank(query, passages[:_RERANKED]), *[_UNREAD] * len(passages[_RERANKED:])]
