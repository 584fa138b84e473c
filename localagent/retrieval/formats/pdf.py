"""The text of a PDF, by way of PDFium."""

import re
import statistics
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from localagent.retrieval.formats.layout import Line, document_page
from localagent.retrieval.formats.source import MAX_PAGE, OVERSIZED, Unreadable
from localagent.retrieval.page import LONGEST_HEADING, Page

_HEADING_HEIGHT = 1.15
"""A few words in letters this much taller than the usual ones are a heading."""
_HYPHENATED = "\ufffe"
_DOT_LEADER = re.compile(r"(?:\. ?){4,}")
_NUMBER = re.compile(r"[0-9][0-9\u2212-]{1,40}")
_RAISED = 0.2
"""A digit whose foot is higher than the last one's, by this share of its height, is an exponent."""


def read_pdf(name: str, path: Path) -> Page:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(path) as document:
            found = list(_lines(document))
    except pypdfium2.PdfiumError as error:
        if "password" in str(error).lower():
            raise Unreadable("locked with a password. Save a copy without one") from None
        raise
    if not found:
        raise Unreadable("a scanned PDF with no text. Run OCR on it first")
    usual = statistics.median(height for text, _, height in found for _ in text[::10])
    heading_heights = {height for _, _, height in found if height > _HEADING_HEIGHT * usual}
    levels = {height: n for n, height in enumerate(sorted(heading_heights, reverse=True), 1)}
    lines: list[Line] = []
    for (page, level), group in groupby(found, lambda line: (line[1], levels.get(line[2], 0))):
        texts = [text for text, _, _ in group]
        if level and len(heading := " ".join(texts)) <= LONGEST_HEADING:
            lines.append(Line(heading, page, "heading", level))
        else:
            lines += [Line(text, page, "wrapped") for text in texts]
    return document_page(name, "", lines)


def _lines(document: Any) -> Iterator[tuple[str, int, float]]:
    """Each line's text, its page, and the height of the smaller of its first and last letters."""
    size = 0
    for number, page in enumerate(document, 1):
        letters, at = page.get_textpage(), 0
        text, last = letters.get_text_range(), letters.count_chars() - 1
        if (size := size + len(text)) > MAX_PAGE:
            raise Unreadable(OVERSIZED)
        for line in text.split("\r\n"):
            if line.strip():
                ends = at + len(line) - len(line.lstrip()), at + len(line.rstrip()) - 1
                boxes = (letters.get_charbox(min(end, last), loose=True) for end in ends)
                height = round(min(top - bottom for _, bottom, _, top in boxes), 1)
                shown = _with_exponents(line, at, letters).replace(_HYPHENATED, "")
                yield _DOT_LEADER.sub(" ", shown), number, height
            at += len(line) + 2
        page.close()


def _with_exponents(line: str, start: int, letters: Any) -> str:
    """PDFium gives ten to the sixth as `106`."""
    last = letters.count_chars() - 1

    def marked(number: re.Match[str]) -> str:
        places = (min(start + place, last) for place in range(*number.span()))
        (_, foot, _, top), *later = (letters.get_charbox(place, loose=True) for place in places)
        for length, (_, bottom, _, other_top) in enumerate(later, 1):
            if bottom - foot > _RAISED * (top - foot) and other_top - bottom < 0.95 * (top - foot):
                return f"{number[0][:length]}^{number[0][length:]}"
        return number[0]

    return _NUMBER.sub(marked, line)
