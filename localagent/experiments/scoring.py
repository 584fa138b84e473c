"""Scores for one episode, by each benchmark's own definition."""

from collections import Counter

from localagent.core.answers import normalise
from localagent.core.episode import Episode
from localagent.experiments.tasks import Task
from localagent.retrieval.page import title_key

HEADLINES = {"alfworld": "success", "hotpotqa": "em", "fever": "accuracy"}
"""Each benchmark's main metric. It is 1 for a task done right and 0 otherwise."""


def score(benchmark: str, task: Task, episode: Episode) -> dict[str, float]:
    if benchmark == "alfworld":
        return {"success": float(episode.won)}
    answer, gold = episode.answer, task.gold or ""
    scores = {HEADLINES[benchmark]: float(answer is not None and exact_match(answer, gold))}
    if benchmark == "hotpotqa":
        scores["f1"] = f1(answer or "", gold)
    if task.evidence:
        scores["page_recall"] = page_recall(task, episode)
    return scores


def exact_match(answer: str, gold: str) -> bool:
    return normalise(answer) == normalise(gold)


def f1(answer: str, gold: str) -> float:
    """Overlap of words. As in HotpotQA's scorer, yes, no and noanswer earn no partial credit."""
    given, wanted = normalise(answer), normalise(gold)
    if given != wanted and {given, wanted} & {"yes", "no", "noanswer"}:
        return 0.0
    shared = (Counter(given.split()) & Counter(wanted.split())).total()
    return 2 * shared / (len(given.split()) + len(wanted.split())) if shared else 0.0


def page_recall(task: Task, episode: Episode) -> float:
    """The share of the gold pages that some observation quoted."""
    read = {title_key(title) for title in episode.sources}
    return max(
        sum(title_key(page) in read for page in pages) / len(pages) for pages in task.evidence
    )
