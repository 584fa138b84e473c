"""What an index makes of a person's document: its folder, its likeness, and its sections."""

import hashlib
import os
from bisect import bisect_right
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from operator import itemgetter

from localagent.retrieval.page import Page, clean, stem, title_key, unqualified
from localagent.retrieval.store import Store

LONG, LONGEST_SECTION = 6000, 2500
"""In characters."""
MARK = " \u00a7 "


def origin_in(paths: Container[str], source: str) -> str:
    """The one of these paths that is the source, or the folder or archive that holds it."""
    while source and source not in paths:
        source = source.rpartition(os.sep)[0]
    return source


def placed(page: Page, sources: Container[str]) -> Page:
    """A title that is only its file's name does not tell a document from its copy."""
    if not page.file_name:
        return page
    start = origin_in(sources, page.source).rfind(os.sep) + 1
    folder = page.source[start:].rpartition(os.sep)[0].replace(os.sep, "/")
    title = "" if unqualified(page.title) in stem(page.file_name) else page.title
    digest = hashlib.sha256(ascii((title, page.sentences, page.sections)).encode())
    return replace(page, folder=clean(folder), likeness=digest.hexdigest()[:24])


def without_copies(hits: Iterable[tuple[float, Page]]) -> Iterator[tuple[float, Page]]:
    seen = set()
    for score, page in hits:
        if not page.likeness or page.likeness not in seen:
            seen.add(page.likeness)
            yield score, page


def is_long(page: Page) -> bool:
    """Such a document opens by its title, and is ranked only through its sections."""
    return bool(page.file_name) and not page.section and sum(map(len, page.sentences)) > LONG


def with_sections(page: Page) -> Iterator[Page]:
    """The page, and then for a long document each section as a page of its own."""
    yield page
    if not is_long(page):
        return
    seen = Counter[str]()
    for number, (start, stop) in enumerate(pairwise(_cuts(page)), 1):
        heading = page.heading_of(start)
        above = page.sections[: bisect_right(page.sections, start, key=itemgetter(1))][-3:]
        seen[heading] += 1
        again = f" ({seen[heading]})" if seen[heading] > 1 else ""
        sentences = page.sentences[start:stop]
        yield replace(
            page,
            title=page.title + MARK + (heading + again if heading else f"part {number}"),
            sentences=sentences,
            sections=tuple((name, 0) for name, at in above if at == above[-1][1]),
            links=(),
            paragraphs=(),
            items=(),
            places=page.places[start:stop] or page.places[-1:],
            likeness=f"{page.likeness}.{number}",
            section=number,
        )


def whole_of(page: Page, store: Store) -> tuple[Page, int]:
    """The document of which this may be a section, and the sentence at which it starts there."""
    titled = store.titled(title_key(page.title.rpartition(MARK)[0])) if page.section else []
    for whole in titled:
        if whole.source == page.source and is_long(whole):
            return whole, list(_cuts(whole))[page.section - 1]
    return page, 0


def _cuts(page: Page) -> Iterator[int]:
    """At each heading, and wherever a section grows too long."""
    headings, size = {0, *(start for _, start in page.sections)}, 0
    for place, sentence in enumerate(page.sentences):
        size += len(sentence)
        if place in headings or size > LONGEST_SECTION:
            yield place
            size = len(sentence)
    yield len(page.sentences)
