"""Questions and claims, with HotpotQA's and FEVER's files as their benchmarks."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from localagent.core.answers import CORRECTIONS
from localagent.core.benchmark import Benchmark, Selection
from localagent.core.errors import LocalAgentError
from localagent.core.settings import Chosen
from localagent.core.world import World
from localagent.llm.catalogue import CHAT_MODEL, TINY_MODEL
from localagent.llm.helpers import SmallModels
from localagent.questions.environment import Wikipedia, briefing_for
from localagent.questions.quotes import VERDICTS
from localagent.questions.scoring import RATES, score_answer, score_verdict
from localagent.questions.settings import Searching, search_for, settled
from localagent.questions.tasks import question_tasks
from localagent.retrieval.corpus import Corpus
from localagent.system.progress import Progress

_corpora: WeakKeyDictionary[Selection, Corpus] = WeakKeyDictionary()
"""A run opens its pages once, and closes them when it ends."""


def _corpus(selection: Selection) -> Corpus:
    if selection not in _corpora:
        _corpora[selection] = Corpus(selection.corpus)
    return _corpora[selection]


def _check(selection: Selection, acts: bool) -> Selection:
    if acts and not selection.corpus:
        raise LocalAgentError("This strategy searches. Give --index or --corpus.")
    return selection


def _settle(claim: bool, selection: Selection, chosen: Chosen, progress: Progress) -> Chosen:
    return settled(chosen, claim, _corpus(selection).store.stemmer, SmallModels(progress=progress))


def world_for(claim: bool, chosen: Chosen, corpus: Corpus) -> World:
    """The taught planner is the default where it can play. Elsewhere a chat model is prompted."""
    world = CLAIMS if claim else QUESTIONS
    is_prompted = {"instructions", "examples", "shots", "labels"} & chosen.keys()
    plans = chosen.get("strategy", "react") == "react" and not is_prompted
    if plans and search_for(chosen, claim and corpus.store.stemmer != "english") == "reader":
        return replace(world, model=TINY_MODEL, adapter="questions")
    return world


def _world(claim: bool, **scoring: Any) -> World:
    benchmark = Benchmark(
        lambda task, selection: Wikipedia(task.text, _corpus(selection), claim=claim),
        lambda selection: question_tasks(Path(selection.data or ""), claim),
        options=("data",),
        check=_check,
        settle=partial(_settle, claim),
        rates=RATES,
        corrections=CORRECTIONS,
        **scoring,
    )
    return World(
        partial(briefing_for, claim),
        CHAT_MODEL,
        policies={},
        benchmark=benchmark,
        answers=True,
        settings=(Searching,),
        narrowed=lambda selection, chosen: world_for(claim, chosen, _corpus(selection)),
    )


QUESTIONS = _world(False, score=score_answer, headline="em")
CLAIMS = _world(True, score=score_verdict, headline="accuracy", classes=VERDICTS)
