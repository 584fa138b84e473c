"""From files to pages. A file's format is recognised by its content."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from localagent.core.errors import LocalAgentError
from localagent.retrieval.formats import archives, extractor, mediawiki, notes, rows, zim
from localagent.retrieval.formats.source import Items, Job, Reading, Skipped, Source, Unreadable
from localagent.retrieval.page import Page
from localagent.system.files import buffered
from localagent.system.streams import decompressed, naming_damage

MAX_PACKING = 6
REPEATED = Skipped("title already read")
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1a]|^%PDF|^\{\\rtf")
_NO_NOTE = re.compile(r"<\?xml|<!doctype|<html|<svg|(?:\d+:\d+:[^\n]+\n){3}", re.I)

# The first test that passes picks the reader.
_READERS: list[tuple[Callable[[Source], object], Callable[[Source], Items] | None]] = [
    (lambda source: source.head.startswith(b"ZIM\x04"), zim.read_zim),
    (lambda source: source.head.startswith(b"PAR1\x15"), rows.read_parquet),
    (mediawiki.is_mediawiki, mediawiki.read_mediawiki),
    (lambda source: source.opening.startswith("<doc "), extractor.read_docs),
    (lambda source: _BINARY.search(source.opening[:512]) or _NO_NOTE.match(source.opening), None),
    (rows.is_rows, rows.read_text_rows),
    (lambda source: True, notes.read_note),
]


@dataclass
class Tally:
    """How many pages were skipped for each reason, and where each kind of fault came first."""

    counts: Counter[str] = field(default_factory=Counter)
    first: dict[str, str] = field(default_factory=dict)

    def add(self, skipped: Skipped) -> None:
        self.counts[skipped.reason] += 1
        if skipped.where:
            self.first.setdefault(skipped.reason, skipped.where)

    def lines(self) -> list[str]:
        return [
            f"Skipped {count:,}: {reason}"
            + (f" (first: {self.first[reason]})" if reason in self.first else "")
            for reason, count in self.counts.items()
        ]

    def no_article(self) -> LocalAgentError:
        causes = "".join(f" {line}." for line in self.lines())
        return LocalAgentError(
            f"The sources hold no article.{causes} Give a dump, a file of pages, or notes."
        )


def list_files(sources: Iterable[Path], excluded: Path | None = None) -> dict[Path, bool]:
    """Each file, in a fixed order, and whether it was named itself and not found in a folder."""
    files: dict[Path, bool] = {}
    for source in sources:
        if not source.exists():
            raise LocalAgentError(f"There is no file or folder at {source}. Check the path.")
        if not source.is_dir():
            files[source] = True
            continue
        for path in sorted(source.rglob("*")):
            wanted = path.is_file() and not archives.is_hidden(path.relative_to(source))
            if wanted and not (excluded and path.resolve().is_relative_to(excluded)):
                files.setdefault(path, False)
    return files


class Reader:
    """Yields the jobs of some files, and knows how many of their bytes it has read."""

    def __init__(self, files: dict[Path, bool], reading: Reading) -> None:
        self._files, self._reading = files, reading
        self.size = sum(path.stat().st_size for path in files)
        self._before = 0
        self._stream: io.BufferedReader | None = None

    def __iter__(self) -> Items:
        for path, named in self._files.items():
            with buffered(path.open("rb", buffering=0)) as stream:
                self._stream = stream
                source = Source(str(path), stream, self._reading, path if path.is_file() else None)
                yield from _items(source, named, 0)
            self._before += path.stat().st_size

    @property
    def position(self) -> int:
        stream = self._stream
        return self._before + (stream.tell() if stream and not stream.closed and self.size else 0)


def _items(source: Source, named: bool, depth: int) -> Items:
    if depth > MAX_PACKING:
        raise LocalAgentError(f"{source.name} is packed over {MAX_PACKING} deep. Unpack it first.")
    with naming_damage(source.name):
        if content := decompressed(source.stream):
            yield from _items(Source(source.name, content, source.reading), named, depth + 1)
        elif (tar := source.head[257:262] == b"ustar") or source.head.startswith(b"PK\x03\x04"):
            for member in (archives.tar_members if tar else archives.zip_members)(source):
                yield from _items(member, False, depth + 1)
        elif read := next(read for fits, read in _READERS if fits(source)):
            yield from read(source)
        elif named:
            raise LocalAgentError(
                f"{source.name} is binary, or in no format that localagent reads. "
                "Give a dump, a file of pages, or notes: `localagent index --help` lists them."
            )
        else:
            yield Skipped("a file in an unknown format", source.name)


def convert(item: Job | Page | Skipped, lead_only: bool = False) -> list[Page | Skipped]:
    """Do a reader's job. A fault in it becomes one skipped page."""
    try:
        made = list(item.convert(*item.arguments)) if isinstance(item, Job) else [item]
    except (ValueError, KeyError, RecursionError) as error:
        reason = str(error) if isinstance(error, Unreadable) else "unreadable"
        return [Skipped(reason, item.where if isinstance(item, Job) else "")]
    return [_checked(page, lead_only) if isinstance(page, Page) else page for page in made]


def _checked(page: Page, lead_only: bool) -> Page | Skipped:
    if not page.title or not (page.redirect or any(page.sentences)):
        return Skipped("empty")
    if page.redirect == page.title:  # It would take the title from the article.
        return Skipped("a redirect to its own title")
    return page.lead() if lead_only else page


def read_pages(sources: Iterable[Path], tally: Tally) -> Iterator[Page]:
    """The first page of each title, read in this process. It holds every title in memory."""
    titles: set[str] = set()
    with TemporaryDirectory() as scratch:
        for item in Reader(list_files(sources), Reading(Path(scratch))):
            for page in convert(item):
                if isinstance(page, Skipped) or page.title in titles:
                    tally.add(page if isinstance(page, Skipped) else REPEATED)
                else:
                    titles.add(page.title)
                    yield page
