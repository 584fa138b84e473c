"""Word, Excel, PowerPoint and OpenDocument files, by way of anydoc."""

import re
import zipfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from localagent.retrieval.formats.inline import STRUCK, listed, with_shifts
from localagent.retrieval.formats.layout import PAGE_NUMBER, Line, document_page, list_mark
from localagent.retrieval.formats.packages import SLIDE, Package, mended
from localagent.retrieval.formats.sheets import sheet_lines
from localagent.retrieval.formats.source import OVERSIZED, Unreadable
from localagent.retrieval.formats.tables import Cell, are_headings, row_sentences
from localagent.retrieval.page import SLIDES, WORKBOOKS, Page, clean

if TYPE_CHECKING:
    from anydoc import Block, Document, Inline, Table

_MARKS = {
    "decimal": "1",
    "lower_alpha": "a",
    "upper_alpha": "A",
    "lower_roman": "i",
    "upper_roman": "I",
}
_FRACTION = re.compile(r"\\frac\{(\w+)\}\{(\w+)\}")


def read_office(name: str, path: Path) -> Iterator[Page]:
    import anydoc

    package = mended(path) if zipfile.is_zipfile(path) else Package(path.read_bytes())
    try:
        document = anydoc.to_document(
            package.content,
            anydoc.format_from_bytes(package.content) or anydoc.format_from_path(name),
        )
    except anydoc.EncryptedError:
        raise Unreadable("locked with a password. Save a copy without one") from None
    except anydoc.ResourceLimitError:
        raise Unreadable(OVERSIZED) from None
    if name.lower().endswith(WORKBOOKS):
        lines = list(_workbook_lines(document, package.sheets))
    else:
        lines = list(
            _slide_lines(document) if name.lower().endswith(SLIDES) else _lines(document.blocks)
        )
        lines += [line for note in document.notes for line in _lines(note.blocks)]
        margins = (PAGE_NUMBER.sub("", text).strip() for text in package.margins)
        lines += _section("Header and footer", list(dict.fromkeys(filter(None, margins))))
    lines += _section("Comments", package.comments)
    title = clean(with_shifts(package.title))
    if lines[1:] and clean(lines[0].text) == title:
        del lines[0]
    yield document_page(name, title, lines)


def _section(heading: str, texts: list[str]) -> list[Line]:
    lines = [Line(with_shifts(text)) for text in texts]
    return [Line(heading, 0, "heading", 2), *lines] if lines else []


def _workbook_lines(document: "Document", names: list[str]) -> Iterator[Line]:
    """anydoc names the sheets only if there are several."""
    if names and document.blocks and document.blocks[0].kind == "table":
        yield Line(names[0], 1, "heading", 2)
    for block in document.blocks:
        if block.table:
            rows = [[cell.text for cell in row] for row in _cells(block.table, spread=True)]
            yield from sheet_lines((1, row) for row in rows)
        else:
            yield from (line._replace(place=1, level=2) for line in _lines([block]))


def _slide_lines(document: "Document") -> Iterator[Line]:
    """The speaker's notes come as a quotation, after the mark that ends their slide."""
    number, ended = 1, False
    for block in document.blocks:
        for line in _lines([block]):
            notes = ended and block.kind == "block_quote"
            if not (ended := line.text == SLIDE or notes) or notes:
                yield line._replace(place=number - notes)
            number += line.text == SLIDE


def _lines(blocks: list["Block"]) -> Iterator[Line]:
    for block in blocks:
        if block.kind == "heading":
            yield Line(_text(block.content or []), 0, "heading", (block.level or 1) + 1)
        elif block.list:
            for number, item in enumerate(block.list.items, block.list.start):
                lines = [line._replace(in_a_list=True) for line in _lines(item.blocks)]
                first, *rest = lines or [Line("")]
                style = _MARKS.get(block.list.marker)
                mark = item.marker_label or (list_mark(number, style) if style else "")
                yield from (first._replace(text=f"{mark} {first.text}".strip()), *rest)
        elif block.table:
            yield from _table_lines(block.table)
        elif block.blocks:
            yield from _lines(block.blocks)
        else:
            yield from map(Line, (block.text or _text(block.content or [])).split("\n"))


def _table_lines(table: "Table") -> Iterator[Line]:
    slots = [[slot.cell for slot in row if slot.cell] for row in table.grid]
    if table.kind == "layout" or len(slots) < 2 or max(map(len, slots)) < 2:
        yield from (line for row in slots for cell in row for line in _lines(cell.blocks))
        return
    rows, texts = _cells(table), [[cell.text for cell in row] for row in _cells(table, spread=True)]
    top = next(number for number, row in enumerate(slots) if len(row) > 1)  # Under any title.
    runs = [run for cell in slots[top] for block in cell.blocks for run in block.content or ()]
    bold = all(run.style.bold for run in runs if run.style and (run.text or "").strip())
    if are_headings(texts[top], texts[top + 1 :], bold):  # anydoc's own guess is often wrong.
        for number in range(top, top + max(cell.rows for cell in rows[top])):
            rows[number] = [Cell(cell.text, True, cell.rows, cell.columns) for cell in rows[number]]
    yield from (Line(sentence, 0, "row") for sentence in row_sentences(rows, guess=None))


def _cells(table: "Table", spread: bool = False) -> list[list[Cell]]:
    """If `spread`, a merged cell is repeated in each row that it covers, and pads its columns."""
    rows: list[list[Cell]] = []
    for slots in table.grid:
        row = []
        for column, slot in enumerate(slots):
            if cell := slot.cell:
                text = listed([clean(line.text) for line in _lines(cell.blocks)])
                row.append(Cell(text, False, cell.row_span, cell.col_span))
            elif spread:
                row.append(rows[-1][column] if slot.origin_col == column else Cell(""))
        rows.append(row)
    return rows


def _text(runs: list["Inline"]) -> str:
    text = ""
    for struck, group in groupby(runs, lambda run: bool(run.style and run.style.strike)):
        part = "".join(map(_run_text, group))
        text += (
            part.replace(part.strip(), f"{STRUCK}{part.strip()})", 1)
            if struck and part.strip()
            else part
        )
    return with_shifts(text)


def _run_text(run: "Inline") -> str:
    match run.kind:
        case "link":
            return _text(run.content or [])
        case "line_break":
            return "\n"
        case "checkbox":
            return "☒" if run.checked else "☐"
        case "math":
            return _FRACTION.sub(r" \1/\2 ", run.text or "")
    return run.text or ""
