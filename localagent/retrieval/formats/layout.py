"""From a document's lines to a page: which lines make a sentence, and where each one is."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from localagent.retrieval.formats.hyphens import is_broken, joinable
from localagent.retrieval.page import WORD, Page, assemble, clean, stem
from localagent.retrieval.sentences import has_a_stop, is_finished, split_sentences

ITEM = re.compile(r"(?:[-*+\u2022\u2013\u25e6\u25aa]|\(?\d{1,3}[.)]|\(?[a-z]\)|\[[ xX]\]) ")
PAGE_NUMBER = re.compile(
    r"^[-\u2013 ]*\d{1,3}(?: ?(?:/|of) ?\d{1,3})?[-\u2013 ]*$"
    r"|(?i:\b(?:page|seite) \d+(?: (?:of|von|/) \d+)?$)"
)
_ROMAN = {
    "m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40, "x": 10,
    "ix": 9, "v": 5, "iv": 4, "i": 1,
}  # fmt: skip
_FIELD = re.compile(r"[A-Z][\w -]{0,20}: ")
_UNFINISHED = (" the", " a", " an", " of", " to", " and", " or", " in", " on", " at", " by", " is")
_FULL_LINE = 45
"""In bytes. A shorter line was seldom broken for lack of room."""


class Line(NamedTuple):
    """`place` is its line or page in the file, or 0.

    A `wrapped` one may go on in the next. A `continued` one surely goes on from the last.
    """

    text: str
    place: int = 0
    kind: Literal["prose", "wrapped", "continued", "row", "heading"] = "prose"
    level: int = 0
    in_a_list: bool = False


def page_of(
    title: str,
    lines: Sequence[Line],
    links: Iterable[tuple[str, str]] = (),
    language: str = "",
    ambiguous: bool = False,
) -> Page:
    sections: list[tuple[str, list[str]]] = [("", [])]
    places, starts = list[int](), dict[int, bool]()
    for run in _runs(lines):
        if run[0].kind == "heading":
            sections.append((run[0].text, []))
            continue
        start = len(places)
        for sentence, place in _sentences(run, language):
            starts[start] = run[0].in_a_list
            sections[-1][1].append(sentence)
            places.append(place)
    page = assemble(title, sections, links, language, ambiguous)
    page = replace(page, paragraphs=(*starts,), items=(*filter(starts.get, starts),))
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


def located(page: Page, text: str, first_line: int = 1) -> Page:
    """With the line of `text` at which each sentence starts, for converters that give none."""
    spots: dict[str, list[int]] = {}
    words = [
        (word, n)
        for n, line in enumerate(text.split("\n"), first_line)
        for word in WORD.findall(line)
    ]
    for at, (word, _) in enumerate(words):
        spots.setdefault(word, []).append(at)
    places, at = list[int](), 0
    for sentence in page.sentences:
        wanted = WORD.findall(sentence)[:8]
        starts = [
            s
            for word in wanted[:4]
            for s in spots.get(word, [])[bisect_left(spots.get(word, []), at) :][:20]
        ]

        def likeness(start: int, wanted: list[str] = wanted) -> tuple[int, int]:
            return len(
                {word for word, _ in words[start : start + len(wanted) + 2]} & {*wanted}
            ), -start

        start = max(starts, key=likeness, default=at)
        found = starts and 2 * likeness(start)[0] > len({*wanted})
        places.append(words[start][1] if found else places[-1] if places else first_line)
        at = start + 1 if found else at
    return replace(page, places=tuple(places))


def list_mark(number: int, style: str) -> str:
    """`style` is the list's first mark: `1`, `a`, `A`, `i` or `I`."""
    mark = ""
    if style in "aA" and number > 0:
        mark = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif style in "iI" and number < 4000:
        for letters, value in _ROMAN.items():
            mark, number = mark + letters * (number // value), number % value
    return f"{(mark.upper() if style.isupper() else mark) or number}."


def _runs(lines: Sequence[Line]) -> Iterator[Sequence[Line]]:
    """Wrapped lines are joined only near punctuation, so that a list's items stay apart."""
    joins = [False] * len(lines)
    for number in reversed(range(len(lines) - 1)):
        if lines[number].kind not in ("wrapped", "continued"):
            continue
        if lines[number + 1].kind == "continued":
            joins[number] = True
        elif lines[number + 1].kind == "wrapped":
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
    if not (line and following) or ITEM.match(following) or _FIELD.match(following):
        return False
    if line.endswith(_UNFINISHED) or is_broken(line):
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
    texts = [*(joinable(*pair) for pair in pairwise(texts)), texts[-1]]
    text, ends = "".join(texts), list(accumulate(map(len, texts)))
    mark = item[0] if (item := ITEM.match(text)) else ""  # `1.` is no sentence.
    at = 0
    for sentence in split_sentences(text[len(mark) :], language):
        at = text.find(sentence, at)
        yield mark + sentence, run[bisect_right(ends, at)].place
        at, mark = at + len(sentence), ""
