"""The ways to pick rows that a question puts within reach: by its values, numbers and dates."""

import operator
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Prefix

from localagent.questions.tables.cells import amount, period
from localagent.questions.tables.table import Column, Table
from localagent.questions.values import DAY_AND_MONTH, NUMBER_WORDS
from localagent.retrieval.page import WORD
from localagent.retrieval.ranking import terms
from localagent.retrieval.store import FILLING

COMPARISONS = {
    "=": operator.eq, "!=": operator.ne, ">=": operator.ge, "<=": operator.le, ">": operator.gt,
    "<": operator.lt,
}  # fmt: skip
MOST_NAMED = 6
_FEW_KINDS, _LONGEST_VALUE, _CLOSE = 3, 60, 85
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_DIGITS = {word: str(n) for word, n in NUMBER_WORDS.items()} | {
    word: str(n) for n, word in enumerate(_ORDINALS.split(), 1)
}
_NUMBER = re.compile(r"(?<![\w.])-?\d+(?:[.,:]\d+)*(?: (?:thousand|million|billion))?")
_PERIOD = re.compile(
    rf"{DAY_AND_MONTH.pattern}(?:,? (?:of )?\d{{4}})?|\b(?:1[5-9]|20)\d\d(?:-\d\d-\d\d)?\b"
)


@dataclass(frozen=True)
class Condition:
    column: Column
    comparison: str
    value: str

    def __str__(self) -> str:
        return f"{self.column.name} {self.comparison} {self.value}"

    def rows(self) -> set[int]:
        """Words pick the cells that are just those words. Failing that, those that hold them."""
        column, test = self.column, COMPARISONS[self.comparison]
        if column.dates and (wanted := period(self.value)):
            return {
                row
                for row, own in enumerate(column.dates)
                if (parts := [pair for pair in zip(own or (), wanted, strict=False) if all(pair)])
                and (own and (own.month or not wanted.month))
                and test(*zip(*parts, strict=True))
            }
        if column.amounts and (number := amount(self.value)):
            return {
                n for n, own in enumerate(column.amounts) if own and test(own.value, number.value)
            }
        words, cells = _words(self.value), list(map(_words, column.cells))
        found = {row for row, cell in enumerate(cells) if cell == words}
        found = found or {row for row, cell in enumerate(cells) if f" {words} " in f" {cell} "}
        return found if self.comparison == "=" else set(range(len(cells))) - found


class Reach:
    """`named` are the values that the question seems to name, and `kinds` those of any column that
    has very few. `numbers` and `periods` can be compared with any column of their type.
    `figures` are the columns of numbers that it mentions."""

    def __init__(self, question: str, table: Table) -> None:
        self.table, columns = table, table.columns.values()
        self.periods = list(dict.fromkeys(_periods(question)))
        self.stated = stated = _NUMBER.findall(question)
        spelt = [_DIGITS[word] for word in WORD.findall(question.lower()) if word in _DIGITS]
        self.numbers = list(dict.fromkeys([*stated, *spelt, "0"]))
        self.kinds = {column.name: kinds for column in columns if (kinds := _kinds(column))}
        timed = [column for column in columns if column.dates]
        timed = [c for c in timed if f" {_words(c.name)} " in f" {_words(question)} "] or timed
        dated = [Condition(column, "=", one) for column in timed for one in self.periods]
        undated = _NUMBER.findall(_PERIOD.sub("", question)) if dated else stated
        equal = [Condition(c, "=", one) for one in undated for c in columns if c.amounts]
        worded = _named_values(question, table)
        self.figures = [c for c in columns if c.amounts and _is_mentioned(c, question)]
        self.named = [*worded, *dated, *filter(Condition.rows, equal)][:MOST_NAMED]

    @property
    def shown(self) -> str:
        """What the planner is told of the table."""
        headings = []
        for name, column in self.table.columns.items():
            signs = {one.value > 0 for one in column.amounts if one and one.value}
            kinds = self.kinds.get(name) or (["+", "-"] if len(signs) > 1 else [])
            headings.append(f"{name} ({'/'.join(kinds)})" if kinds else name)
        return f"Table: {', '.join(headings)}\nNamed: {'; '.join(map(str, self.named)) or 'none'}"

    def values_of(self, column: Column) -> tuple[list[str], list[str]]:
        """What it may be ordered against, and what it may only be equal or unequal to."""
        ordered = self.periods if column.dates else self.numbers if column.amounts else []
        named = [one.value for one in self.named if one.column is column]
        return ordered, [v for v in (*named, *self.kinds.get(column.name, ())) if v not in ordered]


def _periods(question: str) -> Iterator[str]:
    yield from (found[0].rstrip(".") for found in _PERIOD.finditer(question))
    today = date.today()
    meanings = {
        "today": today.isoformat(),
        "yesterday": (today - timedelta(1)).isoformat(),
        "this month": f"{today:%B %Y}",
        "last month": f"{today - timedelta(today.day):%B %Y}",
        "this year": str(today.year),
        "last year": str(today.year - 1),
    }
    for words, meaning in meanings.items():
        if re.search(rf"(?i)(?<!the )\b{words}\b", question):
            yield meaning


def _is_mentioned(column: Column, question: str) -> bool:
    heading = {word for word in _words(column.name).split() if word.isalpha()}
    return not (heading - FILLING - {"number", "time"}).isdisjoint(_words(question).split())


def _kinds(column: Column) -> list[str]:
    """As `W` and `L` are of results such as `W 3-1`."""
    if column.amounts or column.dates:
        return []
    words = Counter(re.split(r" ?[\d(\[]", cell)[0].strip() for cell in column.cells if cell)
    are_short = all(0 < len(word) <= 12 and "]" not in word and _words(word) for word in words)
    return [*words] if are_short and 1 < len(words) <= min(_FEW_KINDS, words.total() / 2) else []


def _named_values(question: str, table: Table) -> list[Condition]:
    """Each cell's longest run of the question's words, unless a longer match has those words."""
    columns = [one for one in table.columns.values() if not one.dates]
    cells = [(c, cell) for c in columns for cell in dict.fromkeys(c.cells) if _is_worded(c, cell)]
    vocabulary = {word for _, cell in cells for word in _words(cell).split()}
    headings = set(_words(" ".join(table.columns)).split())
    asked = [_respelt(word, vocabulary | headings) for word in _words(question).split()]
    found: dict[tuple[int, int], dict[tuple[str, str], tuple[bool, Condition]]] = {}
    for column, cell in cells:
        own = _words(cell).split()
        if set(own).isdisjoint(set(asked) - FILLING):
            continue
        start, at, size = _longest_run(asked, own)
        is_whole = size == len(own) and len(cell) <= _LONGEST_VALUE and "]" not in cell
        while not is_whole and size and own[at] in FILLING:
            start, at, size = start + 1, at + 1, size - 1
        while not is_whole and size and own[at + size - 1] in FILLING:
            size -= 1
        run = own[at : at + size]
        if not is_whole and (headings.issuperset(run) or len("".join(run)) < 3):
            continue
        value = cell if is_whole else " ".join(WORD.findall(cell)[at : at + size])
        if is_whole or _words(value) == " ".join(run):
            same = found.setdefault((start, start + size), {})
            earlier = same.get((column.name, " ".join(run)))
            if not (earlier and earlier[0]):
                same[column.name, " ".join(run)] = is_whole, Condition(column, "=", value)
    longest = [
        span
        for span in sorted(found)
        if not any(other != span and other[0] <= span[0] and span[1] <= other[1] for other in found)
    ]
    matches = [match for span in longest for match in found[span].values()]
    return [condition for _, condition in sorted(matches, key=lambda match: not match[0])]


def _longest_run(asked: list[str], own: list[str]) -> tuple[int, int, int]:
    """Where it starts in each, and its length."""
    runs = [
        (start, at, Prefix.similarity(asked[start:], own[at:]))
        for start, word in enumerate(asked)
        for at, other in enumerate(own)
        if word == other
    ]
    return max(runs, key=lambda run: (run[2], not FILLING.issuperset(own[run[1] :][: run[2]])))


def _is_worded(column: Column, cell: str) -> bool:
    return bool(cell) and not (column.amounts and amount(cell))


def _respelt(word: str, vocabulary: set[str]) -> str:
    if word in vocabulary or len(word) < 5 or not word.isalpha():
        return word
    close = process.extractOne(word, sorted(vocabulary), scorer=fuzz.ratio, score_cutoff=_CLOSE)
    return close[0] if close else word


@lru_cache(100_000)
def _words(text: str) -> str:
    """Without case, accents or endings."""
    return " ".join(terms(text))
