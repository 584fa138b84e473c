"""Scores for an answer or a verdict."""

from collections.abc import Iterable

from localagent.core.answers import exact_match, f1, holds
from localagent.core.benchmark import Scores, Task
from localagent.core.episode import Episode
from localagent.core.settings import Settings
from localagent.retrieval.page import title_key, unescaped

LONGEST_RIGHT_ANSWER = 15
"""In words. A longer one could hold a label by reciting a page."""


def score_answer(task: Task, episode: Episode, settings: Settings) -> Scores:
    overlap = max(f1(episode.answer or "", label) for label in task.labels)
    scores = {"em": _exact(task, episode), "f1": overlap}
    if task.answers or task.page_is_present is not None or settings.search == "focused":
        scores |= _shares(task, episode)
    return scores | _recall(task, episode)


def score_verdict(task: Task, episode: Episode, settings: Settings) -> Scores:
    return {"accuracy": _exact(task, episode)} | _recall(task, episode)


def _exact(task: Task, episode: Episode) -> float:
    answer = episode.answer
    return float(answer is not None and any(exact_match(answer, label) for label in task.labels))


def _recall(task: Task, episode: Episode) -> Scores:
    return {"page_recall": page_recall(task, episode)} if task.evidence else {}


def _shares(task: Task, episode: Episode) -> Scores:
    """`right` counts only where the page is present. A crash is wrong, and not an abstention."""
    right = episode.answer is not None and is_right(episode.answer, task.labels)
    unanswered = episode.answer is None and not episode.error
    shares = {} if task.page_is_present is False else {"right": float(right)}
    return shares | {"wrong": float(not right and not unanswered), "unanswered": float(unanswered)}


def is_right(answer: str, labels: Iterable[str]) -> bool:
    """Whether it is short, and holds one of the labels."""
    short = len(answer.split()) <= LONGEST_RIGHT_ANSWER
    return short and any(holds(answer, label) for label in labels)


def page_recall(task: Task, episode: Episode) -> float:
    """The share of the gold pages that some observation quoted."""
    read = {_key(title) for title in episode.sources}
    return max(sum(_key(page) in read for page in pages) / len(pages) for pages in task.evidence)


def _key(title: str) -> str:
    """Indexes and runs of earlier releases hold HotpotQA's titles escaped."""
    return title_key(unescaped(title))
