"""Wikitext's tables, read once their links and templates are plain text, as MediaWiki does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from localagent.retrieval.formats.inline import listed
from localagent.retrieval.formats.markup import BREAK, TABLE
from localagent.retrieval.formats.tables import Cell, row_sentences, span

_ATTRIBUTES = re.compile(
    r"""(?:\s*(?:(?:row|col)span|style|class|v?align|bgcolor|width|scope|data-[\w-]+)\s*=\s*"""
    r"""(?:"[^"]*"|'[^']*'|[^\s|]*))*""",
    re.I,
)
_ROWSPAN, _COLSPAN = (re.compile(rf"{n}span\s*=\s*\W?(\d+)", re.I) for n in ("row", "col"))
_LONGEST_CELL = 1000
"""A table with a longer cell, and no headings, only lays prose out."""


@dataclass
class _Draft:
    heading: bool
    attributes: str
    lines: list[str]

    def cell(self) -> Cell:
        parts = [part for line in self.lines for part in line.split(BREAK)]
        text = " ".join(" ".join(parts).split()) if self.heading else listed(parts)
        rows, columns = (found.search(self.attributes) for found in (_ROWSPAN, _COLSPAN))
        return Cell(text, self.heading, span(rows and rows[1]), span(columns and columns[1]))


@dataclass
class _Table:
    caption: str = ""
    rows: list[list[_Draft]] = field(default_factory=lambda: [[]])

    def read(self, line: str) -> None:
        if line.startswith("|-"):
            self.rows.append([])
        elif line.startswith("|+"):
            self.caption = _draft(line[2:], False).cell().text
        elif line.startswith(("|", "!")):
            heading = line[0] == "!"
            cells = (line[1:].replace("!!", "||") if heading else line[1:]).split("||")
            self.rows[-1] += [_draft(cell, heading) for cell in cells]
        elif self.rows[-1]:
            self.rows[-1][-1].lines.append(line)

    def lines(self) -> list[tuple[str, bool]]:
        drafts = [draft for row in self.rows for draft in row]
        rows = [[draft.cell() for draft in row] for row in self.rows if row]
        long = any(len(cell.text) > _LONGEST_CELL for row in rows for cell in row)
        in_columns = len(rows) == 1 and any(len(draft.lines) > 2 for draft in drafts)
        if in_columns or (long and not any(draft.heading for draft in drafts)):
            return [(line, False) for draft in drafts for line in draft.lines]
        return [(sentence, True) for sentence in (self.caption, *row_sentences(rows)) if sentence]


def prose_and_rows(text: str) -> Iterator[tuple[str, bool]]:
    """The text in pieces, each with whether it is a table's row.

    Templates open and close many tables. So a row starts one, and its last row ends one.
    A table inside another comes before it, since a row should stay short.
    """
    if "\n|" not in text and TABLE not in text:
        yield text, False
        return
    lines = [line.strip() for line in text.split("\n")]
    last = max((n for n, line in enumerate(lines) if line.startswith(("|", "!"))), default=-1)
    tables: list[_Table] = []
    for number, line in enumerate(lines):
        if line.startswith(TABLE) or (line.startswith("|") and not tables):
            tables.append(_Table())
        if not tables:
            yield line, False
        elif line.startswith("|}"):
            yield from tables.pop().lines()
            yield line[2:], False
        elif not line.startswith(TABLE):
            tables[-1].read(line)
        while tables and number >= last:
            yield from tables.pop().lines()


def _draft(source: str, heading: bool) -> _Draft:
    attributes, bar, content = source.partition("|")
    if not bar:  # A template such as {{yes}} brings its own bar.
        stated = _ATTRIBUTES.match(source)
        attributes = stated[0] if stated else ""
        content = source[len(attributes) :]
    return _Draft(heading, attributes, [content])
