"""Questions and claims, with HotpotQA's and FEVER's files as their benchmarks."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from localagent.core.benchmark import Benchmark, Selection, Task, Tasks
from localagent.core.errors import LocalAgentError
from localagent.core.settings import Settings
from localagent.core.world import World
from localagent.envs.wikipedia.environment import (
    NEAR_MISSES,
    VERDICTS,
    Wikipedia,
    wikipedia_briefing,
)
from localagent.envs.wikipedia.scoring import score_answer, score_verdict
from localagent.envs.wikipedia.tasks import question_tasks
from localagent.llm.catalogue import QUESTION_MODEL, has_reranker
from localagent.retrieval.corpus import Corpus
from localagent.retrieval.folder import INDEX_FORMAT

_corpora: WeakKeyDictionary[Selection, Corpus] = WeakKeyDictionary()
"""A run opens its pages once, and closes them when it ends."""


def _open(task: Task, selection: Selection, claim: bool) -> Wikipedia:
    if selection not in _corpora:
        _corpora[selection] = Corpus(selection.corpus, selection.corpus_format or INDEX_FORMAT)
    return Wikipedia(task.text, _corpora[selection], claim=claim, near_miss=selection.near_miss)


def _tasks(selection: Selection, claim: bool) -> Tasks:
    return question_tasks(Path(selection.data or ""), claim)


def _check(selection: Selection, acts: bool) -> Selection:
    if selection.near_miss not in NEAR_MISSES:
        raise LocalAgentError(f"near_miss is {selection.near_miss!r}. Choose passages or titles.")
    if acts and not selection.corpus:
        raise LocalAgentError("This strategy searches. Give --index or --corpus.")
    return selection


def _defaults(selection: Selection, settings: Settings, claim: bool) -> dict[str, Any]:
    if settings.search == "plain" and not settings.confidence:
        return {}
    # HotpotQA names each question's evidence, so none of its questions is unanswerable.
    abstain = not all(task.facts for task in _tasks(selection, claim)[0])
    if settings.search == "plain":
        return {"abstain": abstain}
    english = Corpus(selection.corpus).store.stemmer == "english"
    return {"rerank": settings.rerank and english and has_reranker(), "abstain": abstain}


def _world(name: str, **scoring: Any) -> World:
    claim = name == "claims"

    def narrowed(selection: Selection) -> World:
        return replace(world, briefing=partial(wikipedia_briefing, name, selection.near_miss))

    benchmark = Benchmark(
        partial(_open, claim=claim),
        partial(_tasks, claim=claim),
        options=("data",),
        check=_check,
        defaults=partial(_defaults, claim=claim),
        **scoring,
    )
    briefing = partial(wikipedia_briefing, name)
    world = World(
        briefing, QUESTION_MODEL, policies={}, benchmark=benchmark, answers=True, narrowed=narrowed
    )
    return world


QUESTIONS = _world(
    "questions", score=score_answer, headline="em", rates=("right", "wrong", "unanswered")
)
CLAIMS = _world("claims", score=score_verdict, headline="accuracy", classes=VERDICTS)
