"""Wikitext made plainer before it is parsed: no comments, references, HTML or list marks.

This saves the parser most of its work. It also removes the unclosed tags and deep nesting on
which the parser backtracks without end. Every step here takes linear time.
"""

import html
import re
from functools import cache

from localagent.retrieval.formats.source import Unreadable

MAX_NESTING = 60
_DROPPED = "ref|references|gallery|imagemap|timeline|score|graph|style|templatedata|mapframe|hiero"
_LITERAL = "nowiki|pre|source|syntaxhighlight|math|chem|ce"
_OPENING = re.compile(rf"<(?:!--|({_DROPPED}|{_LITERAL})\b[^<>]*>)", re.I)
_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]*)(?:[\s/][^<>]*)?>")
_BREAKS = {
    "br": " ",
    "p": "\n",
    "li": "\n",
    "tr": "\n",
    "blockquote": "\n",
    "/td": "; ",
    "/th": "; ",
}
_EMPHASIS = re.compile(r"''+")
_SWITCH = re.compile(r"__[A-Z]{3,30}__")
_LINE_MARKS = re.compile(r"\n(?:[*#:;=]+ *|-{4,})")
_SIGN = re.compile(r"[\[\]{}|=*#:;'<>_]")
_BRACKET = re.compile(r"[\[\]{}]")
_INNERMOST = re.compile(r"\[\[[^\[\]{}]*\]\]|\{\{[^\[\]{}]*\}\}")
_OPENER_OF = {"]": "[", "}": "{"}
# The parser would try each of these as the start of a tag or an entity.
_AMPERSAND, _LESS_THAN = "\x01", "\x02"


def without_tags(source: str) -> str:
    source = _TAG.sub(_break, _without_blocks(source.replace("\r\n", "\n")))
    return _SWITCH.sub("", _EMPHASIS.sub("", source))


def for_the_parser(section: str) -> str:
    """`restored` undoes the escaping."""
    unclosed: list[str] = []
    for bracket in _BRACKET.findall(_INNERMOST.sub("", section)):
        if bracket in "[{":
            unclosed.append(bracket)
            if len(unclosed) > 2 * MAX_NESTING:
                raise Unreadable(f"markup nested over {MAX_NESTING} deep")
        elif unclosed and unclosed[-1] == _OPENER_OF[bracket]:
            unclosed.pop()
    return _LINE_MARKS.sub("\n", "\n" + section).replace("&", _AMPERSAND).replace("<", _LESS_THAN)


def restored(text: str) -> str:
    return html.unescape(text.replace(_AMPERSAND, "&").replace(_LESS_THAN, "<"))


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
        if name in _LITERAL.split("|") and (name != "math" or "\\" not in content):
            pieces.append(_SIGN.sub(lambda sign: f"&#{ord(sign[0])};", html.unescape(content)))
    return "".join([*pieces, source[at:]])


@cache
def _closing(name: str) -> re.Pattern[str]:
    return re.compile(rf"</{re.escape(name)}\s*>" if name else "-->", re.I)


def _break(tag: re.Match[str]) -> str:
    name = tag[2].lower()
    return _BREAKS.get(tag[1] + name) or _BREAKS.get(name, "")
