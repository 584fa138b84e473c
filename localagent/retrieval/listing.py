"""Which files a source holds, and whether they have changed since an index was built."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.retrieval.formats.source import Skipped

MAX_FOLDER_DEPTH = 100


@dataclass
class Listing:
    """Each file, in a fixed order, and whether it was named itself and not found in a folder."""

    sources: list[Path]
    files: dict[Path, bool] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)

    def record(self) -> dict[str, Any]:
        """What an index keeps, so that it can tell when it is out of date."""
        return {
            "sources": [str(source.absolute()) for source in self.sources],
            "files": {
                str(path.absolute()): [(status := path.stat()).st_size, status.st_mtime_ns]
                for path in self.files
            },
        }


def is_hidden(relative: PurePath) -> bool:
    """Dot files, Word's lock files, and folders such as `__MACOSX`."""
    return any(part.startswith((".", "__", "~$")) and part != ".." for part in relative.parts)


def list_files(sources: Iterable[Path], excluded: Path | None = None) -> Listing:
    listing = Listing(list(sources))
    seen = {excluded.resolve()} if excluded else set()
    for source in listing.sources:
        if not source.exists():
            raise LocalAgentError(f"There is no file or folder at {source}. Check the path.")
        if not source.is_dir():
            listing.files[source] = True
            seen.add(source.resolve())
            continue
        for found in _walk(source, source.resolve(), seen, 0):
            if isinstance(found, Skipped):
                listing.skipped.append(found)
            else:
                listing.files[found] = False
    return listing


def changed_files(record: dict[str, Any], index: Path) -> list[str]:
    """A source that is gone altogether is no change: people delete a dump, or move an index."""
    sources = [source for source in map(Path, record["sources"]) if os.access(source, os.R_OK)]
    now = list_files(sources, index).record()["files"]
    before = {
        path: stamp
        for path, stamp in record["files"].items()
        if path in now or any(map(Path(path).is_relative_to, sources))
    }
    return [path for path in now | before if now.get(path) != before.get(path)]


def _walk(path: Path, top: Path, seen: set[Path], depth: int) -> Iterator[Path | Skipped]:
    """Links are followed, but nothing is read twice, and no link leads above `top`."""
    try:
        real = path.resolve(strict=True)
        if real in seen:
            return
        seen.add(real)
        if real.is_file():
            yield path
        elif not real.is_dir():
            yield _skipped(path, "not an ordinary file")
        elif real != top and top.is_relative_to(real):
            yield _skipped(path, "a link to a folder that holds the source itself")
        elif depth > MAX_FOLDER_DEPTH:
            yield _skipped(path, f"over {MAX_FOLDER_DEPTH} folders deep")
        else:
            for child in sorted(path.iterdir(), key=lambda child: (child.is_symlink(), child)):
                if not is_hidden(PurePath(child.name)):
                    yield from _walk(child, top, seen, depth + 1)
    except (OSError, RuntimeError) as error:  # A loop of links is a RuntimeError before 3.13.
        denied = isinstance(error, PermissionError)
        yield _skipped(path, "permission denied" if denied else "a link that leads nowhere")


def _skipped(path: Path, reason: str) -> Skipped:
    return Skipped(reason, str(path), str(path.absolute()))
