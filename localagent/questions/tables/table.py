"""A table, put together again from the sentences that an index keeps for its rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mean
from typing import TypeVar

from localagent.core.episode import Support
from localagent.questions.tables.cells import Amount, Date, amounts, dates
from localagent.retrieval.page import Page

MOST_ROWS, MOST_COLUMNS = 100_000, 30
LABEL, SECTION = "name", "section"
"""The columns for a row's own heading, and for the heading or sheet that it stands under."""
_LONGEST_HEADING, _LONGEST_NAME = 100, 40
_TOTAL = re.compile(
    r"(?i)\W*(?:(?:grand |sub-? ?|career )?totals?|sum|career|overall|average"
    r"|gesamt|summe|合计|总计)\W*"
)
_Value = TypeVar("_Value")


@dataclass(frozen=True, eq=False)
class Column:
    """`amounts` and `dates` are empty unless most of its filled cells are such."""

    name: str
    cells: Sequence[str]

    @cached_property
    def dates(self) -> Sequence[Date | None]:
        return self._read(dates)

    @cached_property
    def amounts(self) -> Sequence[Amount | None]:
        return () if self.dates else self._read(amounts)

    def _read(self, read: Callable[[Sequence[str]], list[_Value]]) -> Sequence[_Value]:
        values = read(self.cells)
        filled = sum(any(map(str.isalnum, cell)) for cell in self.cells)
        return values if 2 * sum(value is not None for value in values) > filled else ()


@dataclass(frozen=True)
class Table:
    """`rows` holds the sentence of each row. Rows that only add up the others are left out."""

    columns: dict[str, Column]
    rows: Sequence[Support]


def is_a_row(sentence: str) -> bool:
    pieces = sentence.split("; ")
    return len(pieces) > 1 and 2 * len(_headings(sentence)) >= len(pieces)


def table_with(row: str, pages: Sequence[Page]) -> Table | None:
    """All rows of the pages that have much the same headings as this one. None past the limit."""
    wanted = _headings(row)
    found = [
        (page, place, own)
        for page in pages
        for place, sentence in enumerate(page.sentences)
        if (own := _headings(sentence)) & wanted
    ]
    alike = Counter(
        name
        for *_, own in found
        if 2 * len(own & wanted) > min(map(len, (own, wanted)))
        for name in own
    )
    known = {name for name, count in alike.items() if count > 1} | wanted
    members = [(page, place) for page, place, own in found if 2 * len(own & known) > len(own)]
    if not 1 < len(members) <= MOST_ROWS:
        return None
    records = _records([page.sentences[place] for page, place in members])
    sections = [page.heading_of(place) for page, place in members]
    if len(set(sections)) > 1:
        records = [{SECTION: one} | cells for one, cells in zip(sections, records, strict=True)]
    kept = _without_totals(records)
    rows = [
        Support(page.title, place, page.sentences[place], page.source_of(place))
        for page, place in map(members.__getitem__, kept)
    ]
    return Table(_columns([records[number] for number in kept]), rows) if rows else None


def _headings(sentence: str) -> set[str]:
    parted = (piece.partition(": ") for piece in sentence.split("; "))
    return {name for name, colon, _ in parted if colon and len(name) <= _LONGEST_HEADING}


def _records(sentences: list[str]) -> list[dict[str, str]]:
    """A row may start with a heading of its own, as `Sales: 2019: 14; 2018: 12` does."""
    starts = [sentence.partition("; ")[0].split(": ", 2) for sentence in sentences]
    second = Counter(start[1] for start in starts if len(start) == 3)
    records = []
    for sentence, start in zip(sentences, starts, strict=True):
        if len(start) == 3 and 2 * second[start[1]] > len(sentences):
            sentence = sentence.replace(": ", "; ", 1)
        cells, name = dict[str, str](), LABEL
        for piece in sentence.split("; "):
            heading, colon, value = piece.partition(": ")
            if colon and len(heading) <= _LONGEST_HEADING:
                name = _plain(heading)
                while name in cells:
                    name += "'"
                cells[name] = value
            else:
                cells[name] = f"{cells[name]}; {piece}" if name in cells else piece
        records.append(cells)
    return records


def _plain(heading: str) -> str:
    """As it can stand inside an action's brackets."""
    return heading.translate(str.maketrans("[]", "()"))[:_LONGEST_NAME].strip() or LABEL


def _columns(records: Sequence[dict[str, str]]) -> dict[str, Column]:
    places = defaultdict[str, list[int]](list)
    for cells in records:
        for place, name in enumerate(cells):
            places[name].append(place)
    fullest = sorted(places, key=lambda name: -len(places[name]))[:MOST_COLUMNS]
    return {
        name: Column(name, [cells.get(name, "") for cells in records])
        for name in sorted(fullest, key=lambda name: mean(places[name]))
    }


def _without_totals(records: list[dict[str, str]]) -> list[int]:
    """A total is known by its label, or by being the last row and the sum of those above."""
    kept = [n for n, cells in enumerate(records) if not _is_called_a_total(cells)]
    if len(kept) < 4:
        return kept
    last, sums, others = records[kept[-1]], 0, 0
    for name, column in _columns([records[number] for number in kept]).items():
        if name in last and column.amounts and (own := column.amounts[-1]) and own.value:
            above = [one.value for one in column.amounts[:-1] if one and one.value]
            is_the_sum = len(above) > 1 and sum(above) == own.value
            sums, others = sums + is_the_sum, others + (not is_the_sum)
    is_sparse = len(last) < min(len(records[number]) for number in kept[:-1])
    return kept[:-1] if sums > max(others, 1) or (sums and is_sparse) else kept


def _is_called_a_total(record: dict[str, str]) -> bool:
    """By its first word. `Total` in a row that has a date is a company."""
    cells = [cell for name, cell in record.items() if name != SECTION]
    label = next((cell for cell in cells if re.search(r"[^\W\d]{2}", cell)), "")
    return bool(_TOTAL.fullmatch(label)) and not any(dates(cells))
