"""Pages from any source, recognised by its content and not by its name."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from localagent.core.errors import LocalAgentError
from localagent.core.records import open_text
from localagent.retrieval.mediawiki import read_mediawiki
from localagent.retrieval.page import Page, Skipped
from localagent.retrieval.rows import read_rows

# By a file's first character. A file that starts with anything else is read as rows.
_READERS = {"<": read_mediawiki}


def read_pages(sources: Iterable[Path], skipped: Counter[str]) -> Iterator[Page]:
    """The pages of files and folders, the first of each title. Counts the rest in `skipped`."""
    titles: set[int] = set()
    for path in [file for source in sources for file in _files(source)]:
        with open_text(path, "dump") as text:
            opening = text.read(4096).lstrip()[:1]
        for page in _READERS.get(opening, read_rows)(path):
            if isinstance(page, Skipped):
                skipped[page.reason] += 1
            elif not page.title or not (page.redirect or any(page.sentences)):
                skipped["empty"] += 1
            elif hash(page.title) in titles:
                skipped["title already read"] += 1
            else:
                titles.add(hash(page.title))
                yield page


def _files(source: Path) -> list[Path]:
    if not source.exists():
        raise LocalAgentError(f"There is no file or folder at {source}. Check the path.")
    if not source.is_dir():
        return [source]
    return [
        path
        for path in sorted(source.rglob("*"))
        if path.is_file()
        and not any(p.startswith((".", "__")) for p in path.relative_to(source).parts)
    ]
