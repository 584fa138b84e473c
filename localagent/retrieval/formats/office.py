"""Word, OpenDocument and EPUB files. Each is a zip archive, and is read by way of HTML."""

import zipfile
from copy import deepcopy
from pathlib import Path
from typing import Any

from lxml import etree

from localagent.retrieval.formats.layout import Line, document_page
from localagent.retrieval.formats.source import MAX_PAGE, OVERSIZED, Unreadable
from localagent.retrieval.formats.tables import MAX_SPAN, span
from localagent.retrieval.formats.webpage import HtmlReader, parse_html
from localagent.retrieval.page import Page, clean
from localagent.system.files import MEGABYTE

MAX_MARKUP, MAX_UNPACKED = 32 * MEGABYTE, 512 * MEGABYTE
_WORD_STYLES = "p[style-name='Title'] => h1:fresh\n" + "".join(
    f"p[style-name='Heading {n}'] => h{n + 1}:fresh\np.Heading{n} => h{n + 1}:fresh\n"
    for n in range(1, 6)
)
_AS_HTML = {
    "p": "p", "list-item": "li", "line-break": "br", "table": "table", "table-row": "tr",
    "table-cell": "td", "note-body": "aside", "frame": "div",
}  # fmt: skip
_NOT_TEXT = {
    "tracked-changes", "annotation", "note-citation", "table-of-content", "covered-table-cell",
    "binary-data", "table-column",
}  # fmt: skip
_ROW_GROUPS = {"table-header-rows", "table-rows", "table-row-group"}


def read_word(name: str, path: Path) -> Page:
    import mammoth

    _check_size(path)
    with path.open("rb") as file:
        markup = mammoth.convert_to_html(
            file, style_map=_WORD_STYLES, convert_image=lambda image: []
        ).value
    return document_page(name, "", HtmlReader(_without_note_links).lines(parse_html(markup)))


def read_epub(name: str, path: Path) -> Page:
    from fast_ebook import epub

    _check_size(path)
    book, lines = epub.read_epub(path), list[Line]()
    for identifier, _ in book.get_spine():
        if chapter := book.get_item_with_id(identifier):
            # As XML, `<title/>` is closed. As HTML, it would swallow the chapter.
            parser = etree.XMLParser(recover=True, resolve_entities=False)
            root = etree.fromstring(chapter.get_content(), parser)
            if root is None:
                raise Unreadable("locked by its seller, or damaged")
            markup = etree.tostring(root, method="html", encoding="unicode")
            lines += HtmlReader().lines(parse_html(markup))
    titles = [clean(title) for title, _ in book.get_metadata("DC", "title")]
    return document_page(name, "".join(titles[:1]), lines)


def read_opendocument(name: str, path: Path) -> Page:
    from odfdo import Document

    _check_size(path)
    document = Document(path)
    shifts = {
        style.name: "sub" if position.startswith(("sub", "-")) else "sup"
        for style in document.get_styles("text")
        if (position := (style.get_properties() or {}).get("style:text-position", "0"))[0] != "0"
    }
    struck = {
        style.name: "s"
        for style in document.get_styles("text")
        if (style.get_properties() or {}).get("style:text-line-through-style", "none") != "none"
    }
    titles = {"Title"} | {
        style.name for style in document.get_styles("paragraph") if style.parent_style == "Title"
    }
    body = etree.fromstring(document.body.serialize(with_ns=True))
    _rename_as_html(body, shifts | struck | dict.fromkeys(titles, "h1"))
    return document_page(name, "", HtmlReader().lines(body))


def _rename_as_html(body: Any, tags_of_styles: dict[str, str]) -> None:
    for element in reversed(list(body.iter(etree.Element))):  # Children come before their parent.
        kind, parent = etree.QName(element).localname, element.getparent()
        given = {etree.QName(key).localname: value for key, value in element.items()}
        element.attrib.clear()
        element.tag = tags_of_styles.get(given.get("style-name", ""), _AS_HTML.get(kind, "span"))
        if kind in _NOT_TEXT:
            element.tag = "template"
        elif kind == "h":
            element.tag = f"h{min(6, span(given.get('outline-level')) + 1)}"
        elif kind in ("s", "tab"):
            element.text = " "
        elif kind == "note-body":  # A footnote would cut its sentence in two.
            element.tail = None
            body.append(element)
        elif kind in _ROW_GROUPS:
            for row in list(element):
                for cell in row.findall("td") if kind == "table-header-rows" else ():
                    cell.tag = "th"
                element.addprevious(row)
        elif kind == "table-cell":
            element.set("rowspan", given.get("number-rows-spanned", "1"))
            element.set("colspan", given.get("number-columns-spanned", "1"))
            copies = min(span(given.get("number-columns-repeated")), MAX_SPAN)
            at_the_edge = element.getnext() is None and not len(element)
            for _ in range(0 if at_the_edge else copies - 1):
                element.addnext(deepcopy(element))
        elif kind == "table" and etree.QName(parent).localname == "spreadsheet":
            etree.SubElement(body, "h2").text = given.get("name")
            element.addprevious(body[-1])
    if sum(map(len, body.itertext())) > 2 * MAX_PAGE:
        raise Unreadable(OVERSIZED)


def _without_note_links(element: Any) -> str | None:
    return "" if element.get("href", "").startswith(("#footnote-", "#endnote-")) else None


def _check_size(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
    markup = sum(size for name, size in sizes.items() if name.endswith(("ml", "htm")))
    if markup > MAX_MARKUP or sum(sizes.values()) > MAX_UNPACKED:
        raise Unreadable(OVERSIZED)
