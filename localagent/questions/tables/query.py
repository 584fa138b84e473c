"""The action `table`: what it can say about one table, and what that comes to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from localagent.questions.tables.cells import Amount, Date
from localagent.questions.tables.conditions import COMPARISONS, Condition, Reach
from localagent.questions.tables.table import Column, Table

ON_ANY_COLUMN = ("count different", "list", "first", "last", "next", "previous", "commonest")
ON_AMOUNTS, ON_ORDERED = ("total", "average"), ("largest", "smallest")
MOST_LISTED = 50
_COMPARED = {
    "=": "is", "!=": "is not", ">=": "is at least", "<=": "is at most", ">": "is over",
    "<": "is under",
}  # fmt: skip
_DATED = {"=": "is in", "!=": "is not in", ">=": "is from", "<=": "is up to", ">": "is after",
          "<": "is before"}  # fmt: skip


@dataclass(frozen=True)
class Computed:
    """`rows` are the numbers of those that gave it. `value` is the text with any number written
    plainly, and None if it lists several."""

    text: str
    rows: Sequence[int]
    value: str | None


@dataclass(frozen=True)
class Query:
    """Such as `list item with largest price where shop = A or shop = B and date > 2020`.

    A row must meet one condition of each group in `where`. `extreme` is `largest` or `smallest`,
    perhaps with `total`, and picks among those rows `by` another column.
    """

    operation: str
    column: Column | None = None
    extreme: str = ""
    by: Column | None = None
    where: tuple[tuple[Condition, ...], ...] = ()

    def __str__(self) -> str:
        groups = (" or ".join(map(str, group)) for group in self.where)
        return self._spelt(self.operation, " and ".join(groups))

    @property
    def in_words(self) -> str:
        groups = (" or ".join(map(_in_words, group)) for group in self.where)
        operation = {"count": "number of rows", "count different": "number of values of"}
        return self._spelt(operation.get(self.operation, self.operation), " and ".join(groups))

    def _spelt(self, operation: str, where: str) -> str:
        extreme = f"with {self.extreme} {self.by.name}" if self.by else ""
        parts = (
            operation,
            self.column.name if self.column else "",
            extreme,
            where and f"where {where}",
        )
        return " ".join(filter(None, parts))

    def picked(self, table: Table) -> list[int]:
        rows = set(range(len(table.rows)))
        for group in self.where:
            rows &= {row for condition in group for row in condition.rows()}
        return sorted(rows)

    def computed(self, table: Table, rows: list[int]) -> Computed:
        """From the `picked` rows. A ValueError says why there is no result."""
        operation, column = self.operation, self.column
        if not rows:
            raise ValueError("no row matches")
        if not column:
            return Computed(count := str(len(rows)), rows, count)
        if operation in ("next", "previous"):
            rows = [rows[-1] + 1 if operation == "next" else rows[0] - 1]
        if not (rows := [n for n in rows if 0 <= n < len(table.rows) and column.cells[n]]):
            raise ValueError(f"no such row has a {column.name}")
        if operation in ON_AMOUNTS:
            return _summed(column, rows, operation == "average")
        if operation == "count different":
            count = str(len({column.cells[row].casefold() for row in rows}))
            return Computed(count, rows, count)
        if operation in ("first", "last"):
            rows = [rows[0 if (operation == "first") != _runs_backwards(table) else -1]]
        elif operation == "commonest":
            counts = Counter(column.cells[row] for row in rows)
            rows = [row for row in rows if counts[column.cells[row]] == max(counts.values())]
        elif operation in ON_ORDERED:
            rows = _extreme(operation, _keys(column, rows))
        elif self.by and self.extreme.endswith("total"):
            rows = _extreme(self.extreme, _group_totals(column, self.by, rows))
        elif self.by:
            rows = _extreme(self.extreme, _keys(self.by, rows))
        if len(values := dict.fromkeys(column.cells[row] for row in rows)) > MOST_LISTED:
            raise ValueError(f"there are over {MOST_LISTED} values")
        number = column.amounts[rows[0]] if column.amounts else None
        value = f"{number.value:f}{number.after}" if number else column.cells[rows[0]]
        return Computed(", ".join(values), rows, value if len(values) == 1 else None)


def spelling(reach: Reach) -> str:
    """The pattern of every query that has only this table's columns, and values within reach."""
    columns = reach.table.columns.values()
    every, summed = _one_of(reach.table.columns), _one_of(c.name for c in columns if c.amounts)
    ordered = _one_of(c.name for c in columns if c.amounts or c.dates)
    forms = ["count", f"{_one_of(ON_ANY_COLUMN)} {every}"]
    if ordered:
        forms.append(f"(?:list {every} with )?{_one_of(ON_ORDERED)} {ordered}")
    if summed:
        forms.append(f"(?:average|(?:list {every} with {_one_of(ON_ORDERED)} )?total) {summed}")
    tests = [
        f"{re.escape(column.name)} {_one_of(comparisons)} {_one_of(values)}"
        for column in columns
        for comparisons, values in zip(
            (COMPARISONS, ("=", "!=")), reach.values_of(column), strict=True
        )
        if values
    ]
    test = f"(?:{'|'.join(tests)})"
    where = f"(?: where {test}(?: (?:and|or) {test}){{0,2}})?" if tests else ""
    return f"(?:{'|'.join(forms)}){where}"


def parsed(text: str, reach: Reach) -> Query:
    """`text` fits the `spelling`."""
    columns, name = reach.table.columns, _one_of(reach.table.columns)
    found = re.fullmatch(
        rf"({_one_of(['count', *ON_ANY_COLUMN, *ON_AMOUNTS, *ON_ORDERED])})(?: ({name}))?"
        rf"(?: with ({_one_of(ON_ORDERED)}(?: total)??) ({name}))?(?: where (.+))?",
        text,
    )
    assert found
    operation, column, extreme, by, where = found.groups("")
    groups, start = list[tuple[Condition, ...]](), rf"{name} {_one_of(COMPARISONS)} "
    pieces = re.split(rf" (and|or) (?={start})", where) if where else []
    for joint, piece in zip(["and", *pieces[1::2]], pieces[::2], strict=False):
        parts = re.fullmatch(rf"({name}) ({_one_of(COMPARISONS)}) (.+)", piece)
        assert parts
        condition = Condition(columns[parts[1]], parts[2], parts[3])
        groups.append((*(groups.pop() if joint == "or" else ()), condition))
    return Query(operation, columns.get(column), extreme, columns.get(by), tuple(groups))


def _one_of(texts: Iterable[str]) -> str:
    escaped = map(re.escape, sorted(texts, key=len, reverse=True))
    return f"(?:{either})" if (either := "|".join(escaped)) else ""


def _in_words(condition: Condition) -> str:
    words = _DATED if condition.column.dates else _COMPARED
    return f"{condition.column.name} {words[condition.comparison]} {condition.value}"


def _runs_backwards(table: Table) -> bool:
    """As a bank's statement does, with the newest row first."""
    dated = next((column.dates for column in table.columns.values() if column.dates), ())
    known = [one for one in dated if one and one.year]
    return len(set(known)) > 1 and all(one >= other for one, other in pairwise(known))


def _keys(column: Column, rows: list[int]) -> dict[int, Date | Decimal]:
    if not column.dates:
        return {row: one.value for row, one in _amounts(column, rows, False).items()}
    known = {row: one for row in rows if (one := column.dates[row])}
    if not all(one.month for one in known.values()):
        raise ValueError("its dates do not show whether the day or the month comes first")
    return {**known}


def _extreme(which: str, keys: dict[int, Date | Decimal]) -> list[int]:
    if not keys:
        raise ValueError("no such row has a value")
    ordered = sorted(keys.values())
    best = ordered[-1 if which.startswith("largest") else 0]
    return [row for row, key in keys.items() if key == best]


def _group_totals(column: Column, by: Column, rows: list[int]) -> dict[int, Date | Decimal]:
    totals = defaultdict[str, Decimal](Decimal)
    for row, one in _amounts(by, rows, True).items():
        totals[column.cells[row]] += one.value
    return {row: totals[column.cells[row]] for row in rows}


def _amounts(column: Column, rows: list[int], every_one: bool) -> dict[int, Amount]:
    """To leave out a figure that cannot be read, or to mix units, would give a wrong result."""
    known = {row: one for row in rows if (one := column.amounts[row])}
    for row in rows if every_one else ():
        if row not in known and any(map(str.isdigit, column.cells[row])):
            raise ValueError(f"{column.cells[row]} is not a plain number")
    if len({one.unit for one in known.values()} - {""}) > 1:
        raise ValueError(f"{column.name} mixes units")
    return known


def _summed(column: Column, rows: list[int], average: bool) -> Computed:
    if not (known := _amounts(column, rows, True)):
        raise ValueError(f"no such row has a {column.name}")
    values = [one.value for one in known.values()]
    total, like = sum(values, Decimal(0)), max(known.values(), key=lambda one: len(one.unit))
    if average:
        exact = total / len(values)
        rounded = round(exact, max(2, -int(total.as_tuple().exponent)))
        total = exact if exact == rounded else rounded
    if like.is_a_time:
        if len({column.cells[row].count(":") for row in known}) > 1:
            raise ValueError(f"{column.name} mixes units")
        return Computed(_as_a_time(total, column.cells[min(known)].count(":")), [*known], None)
    text = f"{'-' * (total < 0)}{like.before}{abs(total):f}{like.after}"
    return Computed(text, [*known], f"{total:f}{like.after}")


def _as_a_time(value: Decimal, colons: int) -> str:
    parts, rest = list[str](), abs(value)
    for _ in range(colons):
        rest, part = divmod(rest, 60)
        parts.insert(0, f"{'0' * (part < 10)}{part:f}")
    return "-" * (value < 0) + ":".join([f"{rest:.0f}", *parts])
