"""Lessons whose searches are only acted out, so that thousands cost no time."""

import random
from functools import cache
from pathlib import Path

from localagent.core.environment import Environment
from localagent.core.lesson import Lesson
from localagent.questions.environment import Wikipedia
from localagent.questions.lessons.conversations import about_an_article
from localagent.questions.lessons.invented import Inventor
from localagent.questions.lessons.published import plan_of
from localagent.questions.lessons.sources import Sources, names_in
from localagent.questions.lessons.staging import without_pages
from localagent.questions.lessons.teacher import Plan, PlanTeacher, claim_plan, literal
from localagent.questions.quotes import VERDICTS
from localagent.questions.search.facts import Facts, Result
from localagent.questions.tables.conditions import Reach
from localagent.retrieval.page import clean, unqualified

_SHARES = {
    "simple": 14, "personal": 2, "claim": 2, "follow-up": 8, "chain": 11, "published chain": 5,
    "calculation": 32, "2wiki_train": 11, "musique_train": 3, "break_hotpotqa": 10, "break_web": 2,
}  # fmt: skip
_DOUBTFUL, _FRUITLESS = 0.17, 0.05
"""How often an acted search goes so. It is tripled for a retry, and for a hard question whole."""


def rehearsed(seed: int, data: Path) -> Environment:
    """`data` holds the files that docs/teaching.md lists for the planner."""
    rng, sources = random.Random(seed), Sources(data)
    (kind,) = rng.choices([*_SHARES], [*_SHARES.values()])
    if kind == "follow-up":
        return about_an_article(rng, sources)
    return acted(_plan(kind, rng, sources), kind == "claim", rng, sources)


def planned(rng: random.Random, sources: Sources) -> tuple[Plan, bool]:
    """A plan of any kind, and whether it is for a claim."""
    shares = {kind: share for kind, share in _SHARES.items() if kind != "follow-up"}
    (kind,) = rng.choices([*shares], [*shares.values()])
    return _plan(kind, rng, sources), kind == "claim"


def acted(
    plan: Plan, claim: bool, rng: random.Random, sources: Sources, table: Reach | None = None
) -> Lesson:
    task, _ = without_pages(plan.question, claim)
    task.search = search = _Acted(task, plan, rng, sources)
    search.likeliest = table
    return Lesson(task, search.teacher)


def _plan(kind: str, rng: random.Random, sources: Sources) -> Plan:
    inventor = Inventor(rng, names_in(sources))
    if kind == "simple":
        row = rng.choice(
            sources.rows(
                rng.choice(["nq_more"] * 3 + ["squad2_dev", "triviaqa_retrieved", "boolq"])
            )
        )
        answer = literal(clean((row["answers"] or ["1923"])[0]))
        return inventor.simple(
            clean(row["question"]).replace('""', '"'), " ".join(answer.split()[:6])
        )
    if kind == "claim":
        return claim_plan(
            clean(rng.choice(sources.rows("fever_three_labels"))["claim"]), rng.choice(VERDICTS)
        )
    if kind == "published chain":
        return inventor.chain(rng.choice(_with_subjects(sources)))
    makers = {
        "personal": inventor.personal,
        "chain": inventor.chain,
        "calculation": inventor.calculation,
    }
    return makers[kind]() if kind in makers else rng.choice(_plans(sources, kind))


class _Acted(Facts):
    """Each search gives what the plan expects of it, unless chance has it fail."""

    def __init__(self, task: Wikipedia, plan: Plan, rng: random.Random, sources: Sources) -> None:
        assert isinstance(task.search, Facts)
        super().__init__(task.text, task.claim, task.search.reader)
        self.teacher, self._plan, self._rng = PlanTeacher(plan, self), plan, rng
        self._inventor = Inventor(rng, names_in(sources))

    def _look_up(self, words: str) -> Result:
        is_hard = len(self._plan.parts) > 1 and words == literal(self._plan.question)
        is_a_retry = bool(self.results) and not self.results[-1].is_sure
        luck = self._rng.random() / (3 if is_hard or is_a_retry else 1)
        text = self.teacher.part.answer or self._inventor.name(
            self._rng.choice(["person", "place"])
        )
        if self.teacher.part.answer == "1950":
            text = self._inventor.date()
        elif text == "yes":
            text = self._rng.choice(["yes", "yes", "no"])
        found = None if luck < _FRUITLESS else literal(text)
        is_sure = luck >= _FRUITLESS + _DOUBTFUL
        return Result(len(self.results) + 1, found, is_sure)


@cache
def _plans(sources: Sources, name: str) -> list[Plan]:
    return list(filter(None, map(plan_of, sources.rows(name))))


@cache
def _with_subjects(sources: Sources) -> list[tuple[str, str, str]]:
    """People's searches that name their page, each with that name and its answer."""
    found = []
    for row in sources.rows("nq_more"):
        question, subject = literal(clean(row["question"])), unqualified(row["title"]).lower()
        if f" {subject} " in f"{question} " and row["answers"]:
            found.append(
                (question, subject, " ".join(literal(clean(row["answers"][0])).split()[:5]))
            )
    return found
