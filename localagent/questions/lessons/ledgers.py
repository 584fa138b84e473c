"""Made-up tables such as people keep, each with a question and its query."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, partial
from typing import Any

from localagent.system.files import bundled, read_toml

_DATE_FORMS = ("{:%Y-%m-%d}", "{:%Y-%m-%d}", "{:%d.%m.%Y}", "{:%d %B %Y}", "{:%b %d, %Y}")


@cache
def pieces() -> dict[str, Any]:
    return read_toml(bundled("environments", "questions-reader/documents.toml"), "lessons")


@dataclass(frozen=True)
class Ledger:
    """`query` is None if the question is beyond the action, or is about what the table lacks."""

    rows: list[list[str]]
    question: str
    query: str | None


def ledger(rng: random.Random) -> Ledger:
    kind = rng.choice(pieces()["ledgers"])
    style = rng.choice([str.lower, str.lower, str.capitalize])
    roles = ("day", "thing", "group", "who", "amount", "other")
    names = {role: style(rng.choice(kind[role]["names"])) for role in roles if role in kind}
    values = {
        role: rng.sample(kind[role]["values"], len(kind[role]["values"]))
        for role in ("thing", "group", "who")
        if role in kind
    }
    start, form = date(rng.randint(2019, 2026), rng.randint(1, 12), 1), rng.choice(_DATE_FORMS)
    days = sorted(start + timedelta(rng.randrange(120)) for _ in range(14))
    sign = -1 if kind.get("signed") else 1

    def cell(role: str, row: int) -> str:
        if role == "day":
            return form.format(days[row])
        if role in values:  # The last of them is kept out, to be asked for in vain.
            return str(values[role][row % (len(values[role]) - 1)])
        size = rng.uniform(1, kind[role]["most"]) * (sign if row % 5 and role == "amount" else 1)
        return str(kind[role].get("form", "{:.0f}").format(size))

    columns = [*names]
    if rng.random() < 0.4:
        rng.shuffle(columns)
    rows = [[names[r] for r in columns], *([cell(r, n) for r in columns] for n in range(len(days)))]
    asking = _Asking(rng, kind, names, values, days)
    return Ledger(rows, *asking.question())


@dataclass(frozen=True)
class _Asking:
    rng: random.Random
    kind: dict[str, Any]
    names: dict[str, str]
    values: dict[str, list[str]]
    days: list[date]

    def question(self) -> tuple[str, str | None]:
        rng, kind = self.rng, self.kind
        frames = (
            kind["frames"] if rng.random() < 0.55 or "signed" in kind else pieces()["ledger_frames"]
        )
        slots = {"rows": kind["rows"], "row": kind["row"], **self.names}
        usable = [q for q in frames if all(role in slots for role in _roles_in(q))]
        query = rng.choice(usable)
        frame = rng.choice(frames[query])
        words, conditions = "", list[str | None]()
        if "{one}" in frame:
            slots["one"] = one = rng.choice(self.values["thing"][:-1])
            conditions.append(f"{self.names['thing']} = {one}")
        elif "{where}" in frame:
            makers: list[Callable[[], tuple[str, str | None]]]
            makers = [partial(self._value, query), self._period, self._size]
            picked = rng.choice([[], [0], [0], [0], [1], [0, 1], [0, 1], [2], [0, 2]])
            for said, condition in (makers[number]() for number in picked):
                words, conditions = words + said, [*conditions, condition]
        question = frame.format(where=words, **{k: v.lower() for k, v in slots.items()})
        if query == "none" or None in conditions:
            return question, None
        query, joint = query.format(**self.names), " and " if " where " in query else " where "
        return question, query + (joint + " and ".join(map(str, conditions)) if conditions else "")

    def _value(self, query: str) -> tuple[str, str | None]:
        rng, free = self.rng, self.values.keys() - _roles_in(query)
        role = rng.choice([one for one in self.values if one in free and "said" in self.kind[one]])
        said, (one, other, *_, absent) = rng.choice(self.kind[role]["said"]), self.values[role]
        name, luck = self.names[role], rng.random()
        spellings: list[Callable[[str], str]] = [str.strip, str.lower]
        typed = rng.choice(spellings)
        if luck < 0.1:
            return said.format(typed(absent)), None
        if luck < 0.17:
            return said.format(typed(f"{one} and {other}")), f"{name} = {one} or {name} = {other}"
        if luck < 0.21:
            return f", {rng.choice(pieces()['excepting'])} {typed(one)}", f"{name} != {one}"
        return said.format(typed(one)), f"{name} = {one}"

    def _period(self) -> tuple[str, str | None]:
        rng, day = self.rng, self.rng.choice(self.days[3:-3])
        period = rng.choice(
            [f"{day:%B}"] * 4 + [f"{day:%B %Y}", f"{day:%Y}", f"{day.day} {day:%B}"]
        )
        comparison, said = rng.choice(pieces()["periods"])
        if comparison == "none":
            return said, None
        said = (
            " on {}"
            if comparison == "=" and period[:2].strip().isdigit() and " " in period
            else said
        )
        period = rng.choice([period, period, period.lower()])
        return said.format(period), f"{self.names['day']} {comparison} {period}"

    def _size(self) -> tuple[str, str | None]:
        comparison, said = self.rng.choice(pieces()["sizes"])
        number, amount = self.rng.randint(2, self.kind["amount"]["most"] // 2), self.names["amount"]
        return said.format(number, amount.lower()), f"{amount} {comparison} {number}"


def _roles_in(query: str) -> list[str]:
    return [piece.partition("}")[0] for piece in query.split("{")[1:]]
