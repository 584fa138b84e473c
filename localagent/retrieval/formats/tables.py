"""A table as sentences that each read well alone: `Year: 1999; Film: Night Ferry`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from localagent.retrieval.formats.source import MAX_PAGE, Unreadable

MAX_SPAN = 100
_MOST_CELLS = 1_000_000
_TOO_LARGE = "a table that is too large"
_AMOUNT = re.compile(r"[^\w]{0,3}\d[\d\W]*")
_YEAR = re.compile(r"(?:1[89]|20)\d\d(?:[/\u2013-]\d\d(?:\d\d)?)?")


@dataclass(frozen=True, eq=False)
class Cell:
    text: str
    heading: bool = False
    rows: int = 1
    columns: int = 1


Row = Sequence[Cell]
_EMPTY = Cell("")


def span(stated: str | None) -> int:
    """How many rows or columns an attribute says that a cell covers."""
    digits = stated and re.match(r"\s*([0-9]{1,6})", stated)
    return max(1, int(digits[1])) if digits else 1


def could_be_headings(texts: Sequence[str]) -> bool:
    """A year can head a column. No other number or date does."""
    return not any(_AMOUNT.fullmatch(text) and not _YEAR.fullmatch(text) for text in texts)


def labelled(headings: Sequence[str], values: Sequence[str]) -> str:
    names = [*headings, *[""] * (len(values) - len(headings))]
    pairs = ((name.rstrip(": "), value) for name, value in zip(names, values, strict=False))
    return "; ".join(f"{name}: {value}" if name else value for name, value in pairs if value)


def row_sentences(rows: Sequence[Row], unmarked: bool = False) -> list[str]:
    """One for each row, and empty for a row of headings.

    Where headings are often `unmarked`, a wide table's first row is taken for them.
    """
    grid = list(_spread(rows))
    guessed = _has_unmarked_headings(grid, unmarked)
    last = max((n for n, row in enumerate(grid) if not _all_headings(row)), default=-1)
    sentences: list[str] = []
    stack: list[Row] = []
    headings: list[str] = []
    group, size = "", 0
    for number, row in enumerate(grid):
        filled = list(dict.fromkeys(cell for cell in row if cell.text))
        heads = number < last and (_all_headings(row) or (guessed and not number))
        if len(filled) == 1 and len(row) > 1 and filled[0].columns >= len(row):
            group, sentence = (filled[0].text, "") if heads else (group, filled[0].text)
        elif heads and (not any(sentences) or could_be_headings([cell.text for cell in row])):
            stack.append(row)
            headings, sentence = _stacked(stack), ""
        else:
            stack, sentence = [], _sentence(row, headings)
            sentence = f"{group}: {sentence}" if group and sentence else sentence
        sentences.append(sentence)
        if (size := size + len(sentence)) > MAX_PAGE:
            raise Unreadable(_TOO_LARGE)
    return sentences


def _spread(rows: Sequence[Row]) -> Iterator[Row]:
    """Each row, with a cell in every column that it covers."""
    hanging: dict[int, tuple[Cell, int]] = {}
    count = 0
    for number, cells in enumerate(rows):
        row = {column: cell for column, (cell, until) in hanging.items() if until > number}
        column = 0
        for cell in cells:
            for _ in range(min(cell.columns, MAX_SPAN)):
                while column in row:
                    column += 1
                row[column] = cell
                if cell.rows > 1:
                    hanging[column] = cell, number + cell.rows
        if (count := count + len(row) + len(hanging)) > _MOST_CELLS:
            raise Unreadable(_TOO_LARGE)
        yield [row.get(column, _EMPTY) for column in range(max(row, default=-1) + 1)]


def _all_headings(row: Row) -> bool:
    filled = [cell for cell in row if cell.text]
    return bool(filled) and all(cell.heading for cell in filled)


def _has_unmarked_headings(grid: list[Row], unmarked: bool) -> bool:
    if len(grid) < 2 or any(cell.heading for row in grid for cell in row):
        return False
    first, *body = [[cell.text for cell in row] for row in grid]
    columns = ([text for text in column if text] for column in zip(*body, strict=False))
    of_amounts = any(column and all(map(_AMOUNT.fullmatch, column)) for column in columns)
    if unmarked and len(first) > 2:
        return could_be_headings(first)
    return of_amounts and len(body) > 1 and not any(map(_AMOUNT.fullmatch, first))


def _stacked(stack: list[Row]) -> list[str]:
    """`Population` over `2010` is `Population 2010`."""
    stack = stack[-4:]
    return [
        " ".join(dict.fromkeys(row[n].text for row in stack if n < len(row) and row[n].text))
        for n in range(max(map(len, stack)))
    ]


def _sentence(row: Row, headings: list[str]) -> str:
    names = [*headings, *[""] * (len(row) - len(headings))]
    pairs = list(dict.fromkeys(pair for pair in zip(names, row, strict=False) if pair[1].text))
    pairs = [("" if name == cell.text else name, cell) for name, cell in pairs]
    sentence = labelled([name for name, _ in pairs], [cell.text for _, cell in pairs])
    if len(pairs) > 1 and not pairs[0][0]:  # The row may have a heading of its own.
        label = pairs[0][1]
        if label.heading or label.text.endswith(":"):
            return label.text.rstrip(":") + ":" + sentence[len(label.text) + 1 :]
    return sentence
