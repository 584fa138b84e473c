"""HTML to a page of plain sentences."""

import re
from typing import Any
from urllib.parse import unquote

from lxml import etree

from localagent.retrieval.formats.source import BACK_MATTER, MAX_PAGE, OVERSIZED, Unreadable
from localagent.retrieval.page import Page, assemble, clean, split_sentences

_HIDDEN_TAGS = {"head", "script", "style", "nav", "figure", "footer", "noscript", "annotation"}
_HIDDEN_CLASSES = {
    "reference", "references", "reflist", "mw-ref", "mw-editsection", "navbox", "vertical-navbox",
    "sidebar", "hatnote", "toc", "thumb", "gallery", "noprint", "metadata", "ambox", "catlinks",
}  # fmt: skip
_BLOCKS = {
    "p", "div", "li", "dt", "dd", "ul", "ol", "table", "caption", "blockquote", "pre", "section",
}  # fmt: skip
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_ELSEWHERE = re.compile(r"(?:https?|ftp|mailto|geo|tel):|//|#")
_REFRESH = re.compile(r"""url=['"]?([^'"#]+)""", re.I)
_DISAMBIGUATION = "//*[@id='disambigbox' or @id='disambig' or contains(@class, 'dmbox')]"


def read_html(title: str, markup: str, language: str = "", wiki: bool = True) -> Page:
    """From a `wiki`, the top heading and the back matter are dropped."""
    if len(markup) > 4 * MAX_PAGE:
        raise Unreadable(OVERSIZED)
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    if any("depth" in complaint.message for complaint in parser.error_log):
        raise Unreadable("markup nested too deeply")
    if root is None:
        return Page(title)
    for refresh in root.xpath("//meta[@http-equiv='refresh']/@content"):
        if target := _REFRESH.search(refresh):
            return Page(title, redirect=clean(_linked_title(target[1])), language=language)
    reader = _Reader(wiki)
    content = next(iter(root.xpath("//*[@id='mw-content-text']")), root)
    lead, *rest = reader.text(content).split("\0")
    sections, skipping = [("", split_sentences(lead))], False
    for (level, heading), text in zip(reader.headings, rest, strict=False):
        skipping = wiki and heading.lower() in BACK_MATTER if level <= "h2" else skipping
        if not skipping:
            sections.append((heading, split_sentences(text)))
    if reader.facts:
        sections.append(("Infobox", tuple(reader.facts)))
    return assemble(title, sections, reader.links, language, bool(root.xpath(_DISAMBIGUATION)))


def _linked_title(address: str) -> str:
    path = re.sub(r"^(?:\.{1,2}/)*(?:A/)?|\.(?:html|md)$", "", address.partition("#")[0])
    return unquote(path).replace("_", " ")


class _Reader:
    """In the text, a zero character stands for each heading."""

    def __init__(self, wiki: bool) -> None:
        self._wiki = wiki
        self.headings: list[tuple[str, str]] = []
        self.facts: list[str] = []
        self.links: list[tuple[str, str]] = []

    def text(self, element: Any, in_table: bool = False) -> str:
        tag, classes = element.tag, element.get("class", "").split()
        if (
            tag in _HIDDEN_TAGS
            or (tag == "h1" and self._wiki)
            or not _HIDDEN_CLASSES.isdisjoint(classes)
            or "display:none" in element.get("style", "").replace(" ", "")
        ):
            return ""
        within = in_table or tag in ("table", "tr") or tag in _HEADINGS
        if tag == "tr":
            cells = [(cell.tag, _one_line(self.text(cell, within))) for cell in element]
            labelled = [name for name, _ in cells] == ["th", "td"]
            return f"\n{(': ' if labelled else '; ').join(text for _, text in cells if text)}\n"
        pieces = [element.text or ""]
        for child in element:
            pieces += [self.text(child, within), child.tail or ""]
        if tag != "code" or "\n" not in pieces[0]:
            pieces[::2] = [piece.replace("\n", " ") for piece in pieces[::2]]
        inner = "".join(pieces)
        if tag in _HEADINGS and not in_table:
            self.headings.append((tag, clean(inner)))
            return "\0"
        if tag == "table" and "infobox" in classes:
            self.facts += filter(None, map(clean, inner.splitlines()))
            return "\n"
        if tag == "a" and not _ELSEWHERE.match(address := element.get("href", "#")):
            self.links.append((inner, element.get("title") or _linked_title(address)))
        return f"\n{inner}\n" if tag in _BLOCKS or tag == "br" else inner


def _one_line(cell: str) -> str:
    return ", ".join(filter(None, map(clean, cell.splitlines())))
