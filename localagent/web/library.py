"""The indexes that are served. Nothing is ever shown that is not in one of them."""

import threading
from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.retrieval.corpus import Corpus
from localagent.retrieval.folder import CARD, own_card, read_sources
from localagent.retrieval.kept import finished_indexes
from localagent.retrieval.listing import changed_files
from localagent.retrieval.page import Page
from localagent.retrieval.passages import paragraph_starts
from localagent.retrieval.sections import whole_of
from localagent.retrieval.snippets import named_by, snippet

NO_INDEX = "There is nothing to search yet. Run `localagent index FOLDER` in a terminal."
WINDOW, _BEFORE = 400, 150
"""So many sentences of a page are given at a time, of which so many come before a marked one."""
_KEPT_OPEN = 4


class NotIndexed(LocalAgentError):
    pass


class Library:
    """With no `paths`, it serves the kept indexes, even those that are made while it runs.

    Callers pick among them by their names. Picking none means all.
    """

    def __init__(self, paths: Sequence[Path]) -> None:
        self._given, self._updating = list(paths), threading.Lock()
        self._opened = lru_cache(_KEPT_OPEN)(Corpus)

    @property
    def paths(self) -> dict[str, Path]:
        paths = self._given or finished_indexes()
        names = [path.name for path in paths]
        return {p.name if names.count(p.name) == 1 else str(p): p for p in paths}

    def chosen(self, names: Sequence[str]) -> tuple[Path, ...]:
        if not (paths := self.paths):
            raise NotIndexed(NO_INDEX)
        if unknown := [name for name in names if name not in paths]:
            raise NotIndexed(f"No index called {unknown[0]} is served. Pick another.")
        return tuple(path for name, path in paths.items() if name in (names or paths))

    def corpus(self, names: Sequence[str] = (), patient: bool = True) -> Corpus:
        """Brought up to date with its files. Only a `patient` caller waits for another's update."""
        corpus = self._opened(self.chosen(names))
        if self._updating.acquire(blocking=patient):
            try:
                corpus.refreshed()
            finally:
                self._updating.release()
        return corpus

    def described(self) -> list[dict[str, Any]]:
        return [{"name": name} | _description(path) for name, path in self.paths.items()]

    def search(
        self, query: str, names: Sequence[str] = (), limit: int = 10
    ) -> list[dict[str, Any]]:
        corpus = self.corpus(names, patient=False)
        named = named_by(query, corpus)
        return [
            asdict(snippet(hit, hit.page.title in named)) for hit in corpus.search(query, limit)
        ]

    def page(self, title: str, names: Sequence[str] = ()) -> tuple[Page, int]:
        """The whole page, and where in it the section starts that the title may name."""
        corpus = self.corpus(names, patient=False)
        if not (page := corpus.page(title)):
            raise NotIndexed(f"No page is called {title} now. Search for it.")
        return whole_of(page, corpus.store)

    def around(
        self, title: str, names: Sequence[str], quotes: Sequence[tuple[int, str]], start: int | None
    ) -> dict[str, Any]:
        """Part of a page, with the sentences of these quotes marked. It starts near the first."""
        page, offset = self.page(title, names)
        marks = [_places(page, offset + sentence, text) for sentence, text in quotes]
        marked = {place for places in marks for place in places}
        first = marks[0][0] if marks and marks[0] else offset
        start = min(max(first - _BEFORE, 0) if start is None else start, len(page.sentences))
        stop, blocks = min(start + WINDOW, len(page.sentences)), list[dict[str, Any]]()
        headings, starts = _headings(page), paragraph_starts(page)
        for place in range(start, stop):
            if place in headings or place in starts or not blocks:
                blocks.append({"heading": headings.get(place, ""), "sentences": []})
            sentence = {"text": page.sentences[place], "marked": place in marked}
            blocks[-1]["sentences"].append(sentence | {"first": place == first})
        is_a_pdf = self._is_a_pdf(page)
        return {
            "title": page.title,
            "source": page.source_of(first) if page.file_name else None,
            "pdf_page": abs(page.places[min(first, len(page.places) - 1)]) if is_a_pdf else None,
            "has_changed": bool(marks) and not marks[0],
            "blocks": blocks,
            "earlier": max(start - WINDOW, 0) if start else None,
            "later": stop if stop < len(page.sentences) else None,
        }

    def pdf(self, title: str, names: Sequence[str]) -> Path:
        page, _ = self.page(title, names)
        if not self._is_a_pdf(page):
            raise NotIndexed(
                f"{title} is not a PDF file that is still there. Read its text instead."
            )
        return Path(page.source)

    def _is_a_pdf(self, page: Page) -> bool:
        """One inside a mail or an archive has no file of its own."""
        path = Path(page.source)
        return path.suffix.lower() == ".pdf" and bool(page.places) and path.is_file()


def _description(path: Path) -> dict[str, Any]:
    if not (card := own_card(path)):
        return {"sources": [str(path)], "pages": None, "updated": None, "changed": 0, "skipped": []}
    record, first = read_sources(path) or {}, card.get("first_skipped", {})
    skipped = [
        f"{count:,} skipped: {reason}" + (f". First: {first[reason]}" if reason in first else "")
        for reason, count in card.get("skipped", {}).items()
    ]
    return {
        "sources": record.get("sources", []),
        "pages": card["articles"],
        "updated": (path / CARD).stat().st_mtime,
        "changed": len(changed_files(record, path)) if record else 0,
        "skipped": skipped,
    }


def _headings(page: Page) -> dict[int, str]:
    headings = dict[int, str]()
    for name, start in page.sections:
        headings[start] = f"{headings[start]} / {name}" if start in headings else name
    return headings


def _places(page: Page, sentence: int, text: str) -> list[int]:
    """Where a quote or a passage stands now. Its file may have been edited since."""
    sentences = page.sentences

    def is_quoted(place: int) -> bool:
        return 0 <= place < len(sentences) and (
            sentences[place] in text or text in sentences[place]
        )

    moved = (place for place, own in enumerate(sentences) if text in own or text.startswith(own))
    if (first := sentence if is_quoted(sentence) else next(moved, None)) is None:
        return []
    places, room = [first], len(text) - len(sentences[first])
    for step in (1, -1):
        place = first + step
        while is_quoted(place) and (room := room - len(sentences[place])) >= 0:
            places.append(place)
            place += step
    return places
