"""Wikitext made plainer before it is parsed: no comments, references, HTML or list marks.

This saves the parser most of its work. It also removes the unclosed tags and deep nesting on
which the parser backtracks without end. Every step here takes linear time.
"""

import html
import re
from functools import cache

from lxml.html.defs import tags as html_tags

from localagent.retrieval.formats.inline import (
    STRUCK,
    STRUCK_TAGS,
    formula,
    in_one_variant,
    listed,
    lowered,
    raised,
    with_plain_fractions,
)
from localagent.retrieval.formats.source import Unreadable

MAX_NESTING = 60
_DROPPED = "ref|references|gallery|imagemap|timeline|score|graph|style|templatedata|mapframe|hiero"
_LITERAL = "nowiki|pre|source|syntaxhighlight|math|chem|ce"
_OPENING = re.compile(rf"<(?:!--|({_DROPPED}|{_LITERAL})\b[^<>]*>)", re.I)
_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]*)([\s/][^<>]*)?>")
# Characters that stand for markup until the text is finished. The parser would try the first two
# as the start of an entity or a tag, and the next two would split a template's argument.
_AMPERSAND, _LESS_THAN, BAR, EQUALS = "\x01", "\x02", "\x03", "\x07"
BREAK, ITEM, TABLE, TABLE_END = "\x04", "\x05", "\x06", "\x08"
RAISE, LOWER, LEVEL = "\x0e", "\x0f", "\x10"
_TAG_MARKS = {
    "br": BREAK, "hr": BREAK, "p": "\n", "li": f"\n{ITEM}", "dd": "\n", "blockquote": "\n",
    "div": " ", "sup": RAISE, "/sup": LEVEL, "sub": LOWER, "/sub": LEVEL,
    "table": f"\n{TABLE}\n", "/table": f"\n{TABLE_END}\n", "caption": f"\n{BAR}+",
    "/caption": "", "tr": f"\n{BAR}-\n", "/tr": "",
    **dict.fromkeys(STRUCK_TAGS, STRUCK), **{f"/{tag}": ")" for tag in STRUCK_TAGS},
}  # fmt: skip
_SHIFTED = re.compile(f"([{RAISE}{LOWER}])([^{RAISE}-{LEVEL}\n]*){LEVEL}")
_HIDDEN = re.compile(r"<span [^<>]*display: ?none[^<>]*>[^<>]*</span>")
_WIKI_TAGS = {"poem", "onlyinclude", "includeonly", "noinclude", "section", "templatestyles"}
_TAGS = {*html_tags, *_WIKI_TAGS, *_DROPPED.split("|"), *_LITERAL.split("|"), "bdi", "wbr", "rb"}
_CELLS = {"td": BAR, "th": "!"}
_POSSESSIVE = re.compile(r"''(?<!\S'')([^']{1,100})'''s\b")
_QUOTES = re.compile(r"(''+)")
_SWITCH = re.compile(r"__[A-Z]{3,30}__")
_LINE_MARKS = re.compile(r"\n(?:[*#:;=]+ *|-{4,})")
_TABLE_START = re.compile(r"\{\|(?<!\{\{\|)")
_SIGN = re.compile(r"[\[\]{}|=*#:;'<>_]")
_BRACKET = re.compile(r"[\[\]{}]")
_INNERMOST = re.compile(r"\[\[[^\[\]{}]*\]\]|\{\{[^\[\]{}]*\}\}")
_OPENER_OF = {"]": "[", "}": "{"}


def without_tags(source: str) -> str:
    source = in_one_variant(_without_blocks(source.replace("\r\n", "\n")))
    source = _HIDDEN.sub("", with_plain_fractions(source))
    lines = (_without_emphasis(line) if "''" in line else line for line in source.split("\n"))
    return _SWITCH.sub("", _TAG.sub(_mark, "\n".join(lines)))


def for_the_parser(section: str) -> str:
    """`restored` undoes the escaping."""
    section = _TABLE_START.sub(f"\n{TABLE}", section)
    unclosed: list[str] = []
    for bracket in _BRACKET.findall(_INNERMOST.sub("", section)):
        if bracket in "[{":
            unclosed.append(bracket)
            if len(unclosed) > 2 * MAX_NESTING:
                raise Unreadable(f"markup nested over {MAX_NESTING} deep")
        elif unclosed and unclosed[-1] == _OPENER_OF[bracket]:
            unclosed.pop()
    section = _LINE_MARKS.sub(f"\n{ITEM}", "\n" + section)
    return section.replace("&", _AMPERSAND).replace("<", _LESS_THAN)


def with_table_marks(text: str) -> str:
    """After parsing, so that tables made of HTML or of templates read like any other."""
    return text.replace(BAR, "|").replace(EQUALS, "=").replace(TABLE_END, "|}").replace(ITEM, "")


def restored(text: str) -> str:
    """Plain text, with no stand-in left."""
    if text.isprintable():  # As nearly every link and cell is.
        return text
    text = html.unescape(text.replace(_AMPERSAND, "&").replace(_LESS_THAN, "<"))
    for _ in range(2):  # One may lie inside another.
        text = _SHIFTED.sub(_shifted, text) if LEVEL in text else text
    if BREAK in text:
        text = "\n".join(listed(line.split(BREAK)) for line in text.split("\n"))
    for stand_in in (BAR, EQUALS, ITEM, TABLE, TABLE_END, RAISE, LOWER, LEVEL):
        text = text.replace(stand_in, "")
    return text


def _shifted(match: re.Match[str]) -> str:
    before = match.string[match.start() - 1 : match.start()]
    return (raised if match[1] == RAISE else lowered)(match[2], before)


def _without_blocks(source: str) -> str:
    pieces, at, never_closed = [], 0, set()
    while opening := _OPENING.search(source, at):
        pieces.append(source[at : opening.start()])
        name, at = (opening[1] or "").lower(), opening.end()
        if opening[0].endswith("/>") or name in never_closed:
            continue
        if not (closing := _closing(name).search(source, at)):
            never_closed.add(name)
            continue
        content, at = source[at : closing.start()], closing.end()
        if name in _LITERAL.split("|"):
            content = formula(content) if name in ("math", "chem", "ce") else content
            pieces.append(_SIGN.sub(lambda sign: f"&#{ord(sign[0])};", html.unescape(content)))
    return "".join([*pieces, source[at:]])


@cache
def _closing(name: str) -> re.Pattern[str]:
    return re.compile(rf"</{re.escape(name)}\s*>" if name else "-->", re.I)


def _mark(tag: re.Match[str]) -> str:
    name = tag[2].lower()
    if name not in _TAGS and not tag[3] and not tag[1]:  # As in `List<int>`.
        return tag[0]
    if name in _CELLS and not tag[1]:
        return f"\n{_CELLS[name]} {(tag[3] or '').replace('=', EQUALS)}{BAR}"
    return _TAG_MARKS.get(tag[1] + name, _TAG_MARKS.get(name, ""))


def _without_emphasis(line: str) -> str:
    """Where italics and bold would both stay open, one of three quotes is an apostrophe."""
    if "'''" not in line:
        return line.replace("''", "")
    parts = _QUOTES.split(_POSSESSIVE.sub(r"\1's", line))
    runs = [len(quotes) for quotes in parts[1::2]]
    kept = ["'" if run == 4 else "'" * (run - 5) for run in runs]
    italics, bolds = sum(run == 2 or run > 4 for run in runs), sum(run > 2 for run in runs)
    if italics % 2 and bolds % 2:
        triples = [place for place, run in enumerate(runs) if run == 3]
        after_a_word = [place for place in triples if parts[2 * place][-1:].strip()]
        before_a_word = [place for place in after_a_word if parts[2 * place + 2][:1].isalpha()]
        for place in (before_a_word or after_a_word or triples)[:1]:
            kept[place] = "'"
    parts[1::2] = kept
    return "".join(parts)
