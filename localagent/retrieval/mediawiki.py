"""MediaWiki's XML export, read as a stream."""

from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn
from xml.parsers import expat

from localagent.core.errors import LocalAgentError
from localagent.core.files import MEGABYTE
from localagent.core.records import open_text
from localagent.retrieval.page import Page, Skipped, clean
from localagent.retrieval.wikitext import read_wikitext

MAX_PAGE = 4 * MEGABYTE  # Twice what MediaWiki itself accepts.
MAX_DEPTH = 32
_FILES_AND_CATEGORIES = ("6", "14")


def read_mediawiki(path: Path) -> Iterator[Page | Skipped]:
    export = _Export(path)
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = export.start
    parser.EndElementHandler = export.end
    parser.CharacterDataHandler = export.characters
    parser.StartDoctypeDeclHandler = lambda *_: export.refuse("it declares a DOCTYPE")
    with open_text(path, "dump") as text:
        try:
            chunk = text.read(MEGABYTE // 4).lstrip()
            while chunk:
                parser.Parse(chunk, False)
                yield from export.ready
                export.ready.clear()
                chunk = text.read(MEGABYTE // 4)
            parser.Parse("", True)
        except expat.ExpatError as error:
            raise LocalAgentError(
                f"{path} is cut short or damaged ({error}). Fetch it again."
            ) from None
    yield from export.ready


class _Export:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.ready: list[Page | Skipped] = []
        self.namespaces: dict[str, str] = {}
        self.fields: dict[str, str] = {}
        self.pieces: list[str] = []
        self.depth = self.size = 0

    def refuse(self, reason: str) -> NoReturn:
        raise LocalAgentError(f"{self.path} is not a MediaWiki export: {reason}. Give a dump.")

    def start(self, name: str, attributes: dict[str, str]) -> None:
        if self.depth == 0 and name != "mediawiki":
            self.refuse(f"it starts with <{name[:40]}>")
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.refuse(f"it nests over {MAX_DEPTH} deep")
        self.pieces, self.size = [], 0
        if name == "page":
            self.fields = {}
        elif name in ("redirect", "namespace"):
            self.fields[name] = attributes.get("title") or attributes.get("key", "")

    def characters(self, text: str) -> None:
        if self.size <= MAX_PAGE:
            self.pieces.append(text)
            self.size += len(text)

    def end(self, name: str) -> None:
        self.depth -= 1
        if name in ("title", "ns", "text"):
            self.fields[name] = "".join(self.pieces)
        elif name == "namespace":
            self.namespaces["".join(self.pieces).lower()] = self.fields["namespace"]
        elif name == "page":
            self.ready.append(self._page())

    def _page(self) -> Page | Skipped:
        title, source = clean(self.fields.get("title", "")), self.fields.get("text", "")
        prefix, colon, _ = title.lower().partition(":")
        by_title = self.namespaces.get(prefix, "0") if colon else "0"
        if self.fields.get("ns", by_title).strip() != "0":
            return Skipped("not an article")
        target = self.fields.get("redirect")
        if not target and source.lstrip()[:9].upper() == "#REDIRECT":
            target = source.partition("[[")[2].partition("]]")[0].partition("|")[0]
        if target:
            return Page(title, redirect=clean(target.partition("#")[0]))
        if len(source) > MAX_PAGE:
            return Skipped(f"over {MAX_PAGE // MEGABYTE} MB")
        hidden = frozenset(n for n, key in self.namespaces.items() if key in _FILES_AND_CATEGORIES)
        try:
            return read_wikitext(title, source, hidden)
        except (RecursionError, ValueError):
            return Skipped("unreadable markup")
