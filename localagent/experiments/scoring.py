"""Scores for one episode, by each benchmark's own definition."""

from collections import Counter
from collections.abc import Iterable

from localagent.core.answers import holds, normalise
from localagent.core.episode import Episode
from localagent.core.settings import Settings
from localagent.experiments.tasks import Task
from localagent.retrieval.page import title_key

HEADLINES = {"hotpotqa": "em", "fever": "accuracy"} | dict.fromkeys(
    ("alfworld", "textworld", "webshop", "custom"), "success"
)
"""Each benchmark's main metric. It is 1 for a task done right and 0 otherwise."""
ALL_OR_NOTHING = {*HEADLINES.values(), "evidence", "sp_em", "joint_em", "lost"}
ALL_OR_NOTHING |= {"right", "wrong", "unanswered"}
LONGEST_RIGHT_ANSWER = 15
"""In words. A longer one could hold a label by reciting a page."""


def score(
    benchmark: str, task: Task, episode: Episode, settings: Settings | None = None
) -> dict[str, float]:
    settings = settings or Settings()
    if HEADLINES[benchmark] == "success":
        return _game_scores(benchmark, episode)
    answer, strategy = episode.answer, settings.strategy
    exact = answer is not None and any(exact_match(answer, label) for label in task.labels)
    scores = {HEADLINES[benchmark]: float(exact)}
    if benchmark == "hotpotqa":
        scores["f1"] = max(f1(answer or "", label) for label in task.labels)
        if task.answers or task.page_is_present is not None or settings.search == "focused":
            scores |= _shares(task, episode)
    if task.evidence:
        scores["page_recall"] = page_recall(task, episode)
    if strategy == "aiso" and task.evidence:
        held = {title_key(title) for title in episode.result.evidence}
        scores["evidence"] = float(any(held.issuperset(map(title_key, e)) for e in task.evidence))
    if strategy == "aiso" and task.facts:
        scores |= _support_scores(task, episode, scores["em"])
    return scores


def _shares(task: Task, episode: Episode) -> dict[str, float]:
    """`right` counts only where the page is present. A crash is wrong, and not an abstention."""
    right = episode.answer is not None and is_right(episode.answer, task.labels)
    unanswered = episode.answer is None and not episode.error
    shares = {} if task.page_is_present is False else {"right": float(right)}
    return shares | {"wrong": float(not right and not unanswered), "unanswered": float(unanswered)}


def is_right(answer: str, labels: Iterable[str]) -> bool:
    """Whether it is short, and holds one of the labels."""
    short = len(answer.split()) <= LONGEST_RIGHT_ANSWER
    return short and any(holds(answer, label) for label in labels)


def _game_scores(benchmark: str, episode: Episode) -> dict[str, float]:
    scores = {"success": float(episode.won)}
    if benchmark in ("textworld", "webshop"):
        scores["score"] = episode.result.reward or 0.0
    if benchmark == "textworld":
        scores["lost"] = float(episode.lost)
    return scores


def exact_match(answer: str, gold: str) -> bool:
    return normalise(answer) == normalise(gold)


def f1(answer: str, gold: str) -> float:
    """Overlap of words. As in HotpotQA's scorer, yes, no and noanswer earn no partial credit."""
    shared, given, wanted = _word_overlap(answer, gold)
    return 2 * shared / (given + wanted) if shared else 0.0


def _word_overlap(answer: str, gold: str) -> tuple[int, int, int]:
    given, wanted = normalise(answer), normalise(gold)
    shared = (Counter(given.split()) & Counter(wanted.split())).total()
    barred = given != wanted and {given, wanted} & {"yes", "no", "noanswer"}
    return 0 if barred else shared, len(given.split()), len(wanted.split())


def _support_scores(task: Task, episode: Episode, em: float) -> dict[str, float]:
    """HotpotQA's supporting-fact scores. Its joint precision and recall are products."""
    cited = {(support.title, support.sentence) for support in episode.result.support}
    gold = {(title, place) for title, place in task.facts}
    right = len(cited & gold)
    shared, given, wanted = _word_overlap(episode.answer or "", task.gold or "")
    both = shared * right
    return {
        "sp_em": float(cited == gold),
        "sp_f1": 2 * right / (len(cited) + len(gold)),
        "joint_em": em * (cited == gold),
        "joint_f1": 2 * both / (given * len(cited) + wanted * len(gold)) if both else 0.0,
    }


def page_recall(task: Task, episode: Episode) -> float:
    """The share of the gold pages that some observation quoted."""
    read = {title_key(title) for title in episode.sources}
    return max(
        sum(title_key(page) in read for page in pages) / len(pages) for pages in task.evidence
    )
