"""A person's Markdown, HTML or plain text."""

import re
from typing import Any
from urllib.parse import quote

from localagent.retrieval.formats.layout import Line, document_page
from localagent.retrieval.formats.webpage import HtmlReader, parse_html
from localagent.retrieval.page import Page, clean

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(\w.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_STATED_TITLE = re.compile(r"""title:[ \t]*["']?(.{1,300}?)["']?[ \t]*""", re.I)
_WIKI_LINK = re.compile(r"\[\[([^\[\]|\n]+)(?:\|([^\[\]\n]+))?\]\]")
_OPENING_BRACKET = re.compile(r"<(?=/?([a-zA-Z][\w-]*)[\s/>])")
_RULE = re.compile(r"""([=\-~^"'`#*+_])\1{2,}\s*""")
_TABLE_RULE = re.compile(r"[=+|\- ]{5,}")
_MARKED_HEADING = re.compile(r"(#{1,6}) +(\S.{0,200}?)[ #]*")
_LONGEST_HEADING = 100


def read_markdown(name: str, text: str) -> Page:
    from lxml.html.defs import tags
    from markdown_it import MarkdownIt

    title, facts, text = _without_front_matter(text)
    text = _WIKI_LINK.sub(lambda link: f"[{link[2] or link[1]}]({quote(link[1], '#')})", text)
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    blocks = markdown.parse(text)
    for block in blocks:
        line = block.map[0] + 1 + (block.type == "fence") if block.map else 0
        block.attrSet("data-line", line)
        for token in (block, *(block.children or [])):
            if token.type in ("html_block", "html_inline"):  # `<your name>` is text, not a tag.
                token.content = _OPENING_BRACKET.sub(
                    lambda found: "<" if found[1].lower() in tags else "&lt;", token.content
                )
        if block.type == "html_block":
            block.content = f'<hr data-line="{line}">{block.content}'
    reader = HtmlReader(place_of=_stated_line, wraps=True)
    lines = reader.lines(parse_html(markdown.renderer.render(blocks, markdown.options, {})))
    return document_page(name, title, [*lines, *facts], reader.links)


def read_webpage(name: str, text: str) -> Page:
    root, reader = parse_html(text), HtmlReader(place_of=lambda element: element.sourceline)
    lines = [*reader.lines(root), *(Line(fact, kind="row") for fact in reader.facts)]
    return document_page(name, clean(root.findtext("head/title") or ""), lines, reader.links)


def read_plain(name: str, text: str) -> Page:
    """A heading is underlined, as in reStructuredText, or in a `.txt` file may start with `#`."""
    title, facts, text = _without_front_matter(text)
    texts, lines, underlines = text.split("\n"), [], dict[tuple[str, bool], int]()
    hashes_head = name.lower().endswith(".txt") or "." not in name
    for number, (line, below) in enumerate(zip(texts, [*texts[1:], ""], strict=True), 1):
        if _RULE.fullmatch(line) or _TABLE_RULE.fullmatch(line):
            lines.append(Line(""))
        elif _RULE.fullmatch(below) and 0 < len(line.strip()) <= _LONGEST_HEADING:
            overlined = number > 1 and texts[number - 2] == below
            level = underlines.setdefault((below[0], overlined), len(underlines) + 1)
            lines.append(Line(line, number, "heading", level))
        elif hashes_head and (marked := _MARKED_HEADING.fullmatch(line)):
            lines.append(Line(marked[2], number, "heading", len(marked[1])))
        else:
            lines.append(Line(line, number, "wrapped"))
    return document_page(name, title, [*lines, *facts])


def read_log(name: str, text: str) -> Page:
    """Each line is a record, whatever it holds."""
    lines = [Line(line, number, "row") for number, line in enumerate(text.split("\n"), 1)]
    return document_page(name, "", lines)


def _stated_line(element: Any) -> int:
    """The mark of a fenced block is on its `code`."""
    marked = element[0] if element.tag == "pre" and len(element) else element
    stated = marked.get("data-line") or element.get("data-line") or ""
    return int(stated) if stated.isdecimal() and len(stated) < 10 else 0


def _without_front_matter(text: str) -> tuple[str, list[Line], str]:
    """Its title, its other fields, and the text with blank lines in its place."""
    if not (front := _FRONT_MATTER.match(text)):
        return "", [], text
    title, facts = "", []
    for number, line in enumerate(front[1].split("\n"), text.count("\n", 0, front.start(1)) + 1):
        if stated := _STATED_TITLE.fullmatch(line):
            title = clean(stated[1])
        else:
            facts.append(Line(line, number, "row"))
    if any(fact.text for fact in facts):  # They come last, so that the page opens with its text.
        facts.insert(0, Line("About this file", kind="heading", level=1))
    return title, facts, "\n" * front[0].count("\n") + text[front.end() :]
