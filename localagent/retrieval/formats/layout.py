"""From a document's lines to a page: which lines make a sentence, and where each one is."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Literal, NamedTuple

from localagent.retrieval.page import Page, assemble, clean, stem
from localagent.retrieval.sentences import has_a_stop, is_finished, split_sentences

_ITEM = re.compile(r"(?:[-*+\u2022\u2013\u25e6\u25aa]|\(?\d{1,3}[.)]|\(?[a-z]\)|\[[ xX]\]) ")
_FIELD = re.compile(r"[A-Z][\w -]{0,20}: ")
_UNFINISHED = (" the", " a", " an", " of", " to", " and", " or", " in", " on", " at", " by", " is")
_FULL_LINE = 45
"""In bytes. A shorter line was seldom broken for lack of room."""


class Line(NamedTuple):
    """`place` is its line or page in the file, or 0. A `wrapped` one may go on in the next."""

    text: str
    place: int = 0
    kind: Literal["prose", "wrapped", "row", "heading"] = "prose"
    level: int = 0


def page_of(
    title: str,
    lines: Sequence[Line],
    links: Iterable[tuple[str, str]] = (),
    language: str = "",
    ambiguous: bool = False,
) -> Page:
    sections: list[tuple[str, list[str]]] = [("", [])]
    places = []
    for run in _runs(lines):
        if run[0].kind == "heading":
            sections.append((run[0].text, []))
            continue
        for sentence, place in _sentences(run, language):
            sections[-1][1].append(sentence)
            places.append(place)
    page = assemble(title, sections, links, language, ambiguous)
    return replace(page, laid_out=True, places=tuple(places) if any(places) else ())


def document_page(
    name: str, title: str, lines: Sequence[Line], links: Iterable[tuple[str, str]] = ()
) -> Page:
    """A person's file. Its title is the stated one, or a top heading, or else the file's `name`."""
    lines = list(lines)
    filled = [number for number, line in enumerate(lines) if line.text.strip()]
    if filled and lines[filled[0]].level == 1 and (top := clean(lines[filled[0]].text)):
        title = title or top
        if title == top and len(filled) > 1:
            del lines[filled[0]]
    following = None
    for number in reversed(range(len(lines))):
        line = lines[number]
        heads_nothing = following is None or 0 < following.level <= line.level
        if line.kind == "heading" and heads_nothing:
            lines[number] = line._replace(kind="row")
        following = line if line.text.strip() else following
    page = page_of(title or stem(name), lines, links)
    return replace(page, file_name=clean(name), candidates=())


def _runs(lines: Sequence[Line]) -> Iterator[Sequence[Line]]:
    """Wrapped lines are joined only near punctuation, so that a list's items stay apart."""
    joins = [False] * len(lines)
    for number in reversed(range(len(lines) - 1)):
        if lines[number].kind == lines[number + 1].kind == "wrapped":
            line, following = lines[number].text.strip(), lines[number + 1].text.strip()
            leads_to_a_stop = joins[number + 1] or following.endswith((":", ";", ","))
            in_prose = leads_to_a_stop or has_a_stop(following) or len(split_sentences(line)) > 1
            joins[number] = in_prose and _goes_on(line, following)
    start = 0
    for number, joined in enumerate(joins, 1):
        if not joined:
            yield lines[start:number]
            start = number


def _goes_on(line: str, following: str) -> bool:
    if not (line and following) or _ITEM.match(following) or _FIELD.match(following):
        return False
    if line.endswith(_UNFINISHED):
        return True
    full = len(line.encode(errors="replace")) >= _FULL_LINE
    if following[0].islower():
        return full or line.count(" ") >= 2 or line.endswith(",")
    like_records = line[-1].isdigit() or (line[0].isdigit() and following[0].isdigit())
    return full and (is_finished(line) or not like_records) and not line.endswith(":")


def _sentences(run: Sequence[Line], language: str) -> Iterator[tuple[str, int]]:
    if run[0].kind == "row":
        yield from [(text, run[0].place)] if (text := clean(run[0].text)) else []
        return
    texts = [clean(line.text) for line in run]
    text, ends = " ".join(texts), list(accumulate(len(text) + 1 for text in texts))
    mark = item[0] if (item := _ITEM.match(text)) else ""  # `1.` is no sentence.
    at = 0
    for sentence in split_sentences(text[len(mark) :], language):
        at = text.find(sentence, at)
        yield mark + sentence, run[bisect_right(ends, at)].place
        at, mark = at + len(sentence), ""
