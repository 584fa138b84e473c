"""HTML as lines of plain text. ZIM's articles are HTML, and most documents are turned into it."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from lxml import etree

from localagent.retrieval.formats.inline import (
    STRUCK,
    STRUCK_TAGS,
    formula,
    listed,
    lowered,
    raised,
    raised_or_noted,
    with_plain_fractions,
)
from localagent.retrieval.formats.layout import Line, list_mark
from localagent.retrieval.formats.source import MAX_PAGE, OVERSIZED, Unreadable
from localagent.retrieval.formats.tables import (
    Cell,
    are_headings,
    heads_amounts,
    labelled,
    row_sentences,
    span,
)
from localagent.retrieval.page import clean

_HIDDEN_TAGS = {"head", "script", "style", "nav", "noscript", "template", "annotation", "svg", "rp"}
_BLOCKS = {
    "p", "div", "li", "dt", "dd", "ul", "ol", "table", "caption", "blockquote", "pre", "section",
    "article", "aside", "header", "footer", "main", "address", "figure", "figcaption", "details",
    "summary", "hr", "tr", "td", "th", "option", "body",
}  # fmt: skip
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_NOTE_LINKS = {"doc-noteref", "doc-backlink", "noteref", "backlink"}
_ELSEWHERE = re.compile(r"(?:https?|ftp|mailto|geo|tel):|//|#")
_ROWS = etree.XPath("tr | thead/tr | tbody/tr | tfoot/tr")
_FOR_LAYOUT = etree.XPath(
    "@role = 'presentation' or not(tr/th | */tr/th) and "
    "(.//table | .//h1 | .//h2 | .//h3 | .//td[string-length() > 1000] or count(.//tr) < 2)"
)


def parse_html(markup: str, huge: bool = False) -> Any:
    """Unless it may be `huge`, the page ends at a text or an attribute of over 10 MB."""
    if len(markup) > 4 * MAX_PAGE:
        raise Unreadable(OVERSIZED)
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=huge
    )
    root = etree.fromstring(with_plain_fractions(markup).encode(errors="replace") or b" ", parser)
    if any("depth" in complaint.message for complaint in parser.error_log):
        raise Unreadable("markup nested too deeply")
    return etree.Element("html") if root is None else root


def linked_title(address: str) -> str:
    path = re.sub(r"^(?:\.{1,2}/)*(?:A/)?|\.(?:html|md)$", "", address.partition("#")[0])
    return unquote(path).replace("_", " ")


def _is_hidden(element: Any) -> bool:
    """A footnote's number counts as hidden, since it would join the word or the year before it."""
    if element.tag == "a":
        return (element.get("role") or element.get("epub:type")) in _NOTE_LINKS
    return element.tag in _HIDDEN_TAGS or "display:none" in element.get("style", "").replace(
        " ", ""
    )


class HtmlReader:
    """`instead` gives the text that stands for an element, or None to read it as usual.

    `place_of` gives the line in the file at which an element starts, or 0. With `wraps`, a line
    break in the markup may be meant as one, as in Markdown. A person's `own` file may have
    forms, lettered lists, raised footnote marks, and headings that are not marked as such.
    """

    def __init__(
        self,
        instead: Callable[[Any], str | None] = lambda element: None,
        place_of: Callable[[Any], int] = lambda element: 0,
        wraps: bool = False,
        own: bool = False,
    ) -> None:
        self._instead, self._place_of, self._wraps = instead, place_of, wraps
        self._own = own
        self.links: list[tuple[str, str]] = []
        self.facts: list[str] = []
        self._lines: list[Line] = []
        self._pieces: list[str] = []
        self._place = 0

    def lines(self, element: Any) -> list[Line]:
        """Those inside the element."""
        outer = self._lines, self._pieces
        self._lines, self._pieces = [], []
        self._read_inside(element)
        self._end_block()
        lines, (self._lines, self._pieces) = self._lines, outer
        return lines

    def _read_inside(self, element: Any) -> None:
        self._pieces.append(element.text or "")
        for child in element:
            self._read(child)
            self._pieces.append(child.tail or "")

    def _read(self, element: Any) -> None:
        tag = element.tag
        if (text := self._instead(element)) is not None:
            self._pieces.append(text)
        elif _is_hidden(element):
            return
        elif tag in _BLOCKS or tag in _HEADINGS or tag == "br":
            self._end_block()
            self._place = self._place_of(element) or self._place
            self._read_block(element)
        elif self._own and tag == "input" and element.get("type") in ("checkbox", "radio"):
            self._pieces.append("☐ " if element.get("checked") is None else "☒ ")
        elif self._own and tag == "sup":
            self._pieces.append(
                raised_or_noted(self._text(element), "".join(self._pieces[-4:])[-5:])
            )
        elif tag in ("sup", "sub"):
            before = next((piece[-1] for piece in reversed(self._pieces) if piece), "")
            self._pieces.append((raised if tag == "sup" else lowered)(self._text(element), before))
        elif tag in STRUCK_TAGS:
            self._pieces.append(f"{STRUCK}{text})" if (text := self._text(element)) else "")
        elif tag == "math" and (tex := element.get("alttext") or element.findtext(".//annotation")):
            self._pieces.append(formula(tex))
        else:
            pieces, start = self._pieces, len(self._pieces)
            self._read_inside(element)
            if tag == "a" and not _ELSEWHERE.match(address := element.get("href", "#")):
                target = element.get("title") or linked_title(address)
                self.links.append(("".join(pieces[start:]), target))

    def _read_block(self, element: Any) -> None:
        tag, place = element.tag, self._place
        if tag in _HEADINGS:
            self._lines.append(Line(self._text(element), place, "heading", int(tag[1])))
        elif tag == "ol":
            number, style = span(element.get("start")), self._own and element.get("type")
            for item in element:
                first = len(self._lines)
                self._read(item)
                number = span(item.get("value")) if self._own and item.get("value") else number
                if item.tag == "li" and (line := next(iter(self._lines[first:]), None)):
                    mark = list_mark(number, style or "1")
                    self._lines[first] = line._replace(text=f"{mark} {line.text.strip()}")
                number += item.tag == "li" or not self._own
            self._end_block()
        elif tag == "pre":
            texts = enumerate("".join(element.itertext()).split("\n"))
            self._lines += [Line(text, place and place + number) for number, text in texts]
        elif tag == "table" and "infobox" in element.get("class", "").split():
            self._read_infobox(element)
        elif tag == "table" and not _FOR_LAYOUT(element):
            self._read_table(element)
        else:
            first = len(self._lines)
            self._read_inside(element)
            self._end_block()
            if tag == "li":
                self._lines[first:] = [one._replace(in_a_list=True) for one in self._lines[first:]]

    def _read_table(self, table: Any) -> None:
        self._lines += [
            line for caption in table.findall("caption") for line in self.lines(caption)
        ]
        rows = [row for row in _ROWS(table) if self._instead(row) is None]
        guess = are_headings if self._own else heads_amounts
        sentences = row_sentences([self._cells(row) for row in rows], guess)
        for row, sentence in zip(rows, sentences, strict=True):
            self._lines.append(Line(sentence, self._place_of(row) or self._place, "row"))

    def _read_infobox(self, table: Any) -> None:
        """A row with a bullet belongs to the last row without one, as `Total` does to `Area`."""
        group = ""
        for row in _ROWS(table):
            cells = self._cells(row)
            texts = [cell.text for cell in cells]
            if texts and texts[0].startswith("\u2022"):
                texts[0] = f"{group} {texts[0][1:]}"
            elif texts:
                group = texts[0][:40]
            named = [cell.heading for cell in cells] == [True, False]
            self.facts.append(
                clean(labelled(texts[:1], texts[1:]) if named else labelled([], texts))
            )

    def _cells(self, row: Any) -> list[Cell]:
        cells = []
        for cell in row.iterchildren("td", "th"):
            texts, heading = [clean(line.text) for line in self.lines(cell)], cell.tag == "th"
            text = clean(" ".join(texts)) if heading else listed(texts)
            cells.append(Cell(text, heading, span(cell.get("rowspan")), span(cell.get("colspan"))))
        return cells

    def _text(self, element: Any) -> str:
        return clean(" ".join(line.text for line in self.lines(element)))

    def _end_block(self) -> None:
        text, self._pieces = "".join(self._pieces), []
        if not text.strip():
            return
        if not self._wraps:
            self._lines.append(Line(text, self._place))
            return
        texts = text.strip().split("\n")
        self._lines += [Line(line, self._place + n, "wrapped") for n, line in enumerate(texts)]
        self._lines.append(Line(""))
        self._place += len(texts)
