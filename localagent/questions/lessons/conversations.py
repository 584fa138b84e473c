"""Lessons in restating a follow-up, from people's rewrites in CANARD and TREC CAsT."""

import random
from collections.abc import Sequence
from functools import cache

from localagent.core.lesson import Lesson
from localagent.core.policy import Decision
from localagent.questions.follow_ups import REMEMBERED, FollowUp
from localagent.questions.lessons.ledgers import pieces
from localagent.questions.lessons.sources import Sources
from localagent.questions.lessons.teacher import literal
from localagent.retrieval.page import WORD, clean
from localagent.retrieval.ranking import terms
from localagent.retrieval.store import FILLING
from localagent.system.rows import Record

Exchanges = Sequence[tuple[str, str | None]]


def about_an_article(rng: random.Random, sources: Sources) -> Lesson:
    """From CANARD. One in four is on a new subject, and must be left as it is."""
    turns = rng.choice(sources.rows("canard_with_answers"))["turns"]
    usable = [n for n, turn in enumerate(turns) if n and _is_a_light_touch(turn)]
    number = rng.choice(usable[:3] or [0])
    earlier = [(t["rewrite"], " ".join(t["answer"].split()[:6])) for t in turns[: number or 1]]
    typed, alone = turns[number]["question"], turns[number]["rewrite"]
    if rng.random() < 0.25 or not number:
        typed = alone = rng.choice(sources.rows("nq_more"))["question"]
    return _restating(typed, alone, [*earlier])


def follow_up(rng: random.Random, sources: Sources) -> Lesson:
    luck = rng.random()
    if luck < 0.17:
        return about_an_article(rng, sources)
    if luck < 0.37:
        return _at_home(rng)
    turns, number, missing = rng.choice(_searches(sources))
    # CAsT's files have no answers. Other words stand in, after any that the rewrite took from one.
    answers = [rng.choice(sources.rows("boolq"))["text"] * rng.randrange(2) for _ in range(number)]
    answers[-1] = f"{missing} {answers[-1]}".strip()
    earlier: Exchanges = [(t["rewrite"], said) for t, said in zip(turns, answers, strict=False)]
    typed, alone = turns[number]["question"], turns[number]["rewrite"]
    return _restating(rng.choice([*[""] * 12, *pieces()["reactions"]]) + typed, alone, earlier)


def _at_home(rng: random.Random) -> Lesson:
    def filled(texts: list[str]) -> list[str]:
        words = {name: rng.sample(some, 2) for name, some in pieces()["words"].items()}
        slots = {name + n: pair[bool(n)] for name, pair in words.items() for n in ("", "2")}
        return [text.format(**slots) for text in texts]

    asked, answer, typed, alone = filled(rng.choice(pieces()["follow_ups"]))
    if rng.random() < 0.25:
        typed = alone = filled(rng.choice(pieces()["follow_ups"]))[0]
    before, reply, *_ = filled(rng.choice(pieces()["follow_ups"]))
    return _restating(typed, alone, [(before, reply), (asked, answer)][rng.random() < 0.7 :])


def _restating(typed: str, alone: str, earlier: Exchanges) -> Lesson:
    thought = "It stands alone." if typed == alone else "It refers back."
    decision = Decision(thought, f"ask[{literal(clean(alone))}]")
    return Lesson(FollowUp(clean(typed), earlier), lambda attempt, options: decision)


def _is_a_light_touch(turn: Record) -> bool:
    """Some rewrites add whole clauses, such as "Besides that, ...", which no search needs."""
    typed, alone = turn["question"].lower().split(), turn["rewrite"].lower().split()
    return typed[:1] == alone[:1] and len(alone) - len(typed) <= 4


@cache
def _searches(sources: Sources) -> list[tuple[list[Record], int, str]]:
    """Each turn, with any name that its rewrite took from an answer. None brings in other words."""
    found = []
    for turns in (row["turns"] for row in sources.rows("cast_rewrites")):
        for number, turn in list(enumerate(turns))[1:]:
            before = [one["rewrite"] for one in turns[:number][-REMEMBERED:]]
            known = {*terms(" ".join([*before, turn["question"]])), *FILLING}
            new = [word for word in WORD.findall(turn["rewrite"]) if not known >= {*terms(word)}]
            if len(new) <= 3 and all(word[0].isupper() for word in new):
                found.append((turns, number, " ".join(new)))
    return found
