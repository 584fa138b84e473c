"""AISO's row in the table of strategies, and the scores that only it can earn."""

from localagent.agents.aiso import PARTS
from localagent.agents.aiso.environment import SeekerEnvironment
from localagent.agents.aiso.policy import Aiso
from localagent.agents.strategies import Strategy
from localagent.core.answers import exact_match, word_overlap
from localagent.core.benchmark import Scores, Task
from localagent.core.episode import Episode
from localagent.core.errors import LocalAgentError
from localagent.core.settings import Settings
from localagent.retrieval.corpus import Corpus
from localagent.retrieval.page import title_key


def _check(settings: Settings) -> None:
    if settings.without and not set(settings.without.split(",")) <= set(PARTS):
        raise LocalAgentError(
            f"Setting without is {settings.without!r}. List some of: {','.join(PARTS)}."
        )


def _score(task: Task, episode: Episode) -> Scores:
    scores = {}
    if task.evidence:
        held = {title_key(title) for title in episode.result.evidence}
        scores["evidence"] = float(any(held.issuperset(map(title_key, e)) for e in task.evidence))
    return scores | _support_scores(task, episode) if task.facts else scores


def _support_scores(task: Task, episode: Episode) -> Scores:
    """HotpotQA's supporting-fact scores. Its joint precision and recall are products."""
    answer = episode.answer
    cited = {(support.title, support.sentence) for support in episode.result.support}
    gold = {(title, place) for title, place in task.facts}
    right = len(cited & gold)
    exact = answer is not None and any(exact_match(answer, label) for label in task.labels)
    shared, given, wanted = word_overlap(answer or "", task.gold or "")
    both = shared * right
    return {
        "sp_em": float(cited == gold),
        "sp_f1": 2 * right / (len(cited) + len(gold)),
        "joint_em": float(exact and cited == gold),
        "joint_f1": 2 * both / (given * len(cited) + wanted * len(gold)) if both else 0.0,
    }


AISO = Strategy(
    lambda job: Episode(job.id, (job.player.attempt(job),)),
    settings=("without", "passages", "confidence", "abstain", "broad", "reranker hash"),
    only_answers=True,
    adapter="aiso",
    worlds=("questions", "claims"),
    course="localagent.teaching.aiso.course:teach_aiso",
    load=Aiso.load,
    check=_check,
    environment=SeekerEnvironment,
    # Only AISO uses an index's vectors, which the index's hash leaves out.
    options=lambda selection: {"embedder": Corpus(selection.corpus).store.embedder},
    score=_score,
    rates=("evidence", "sp_em", "joint_em"),
)
