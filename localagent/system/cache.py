"""Results that are slow to make, kept on disk. Losing one costs only time.

Each file opens with a hash of its key and content, so a damaged one reads as missing.
"""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from localagent.system.files import atomic, home

CACHE_FORMAT = 1


@dataclass(frozen=True)
class Cache:
    """A folder that holds at most `limit` bytes. The entries unused for longest leave first."""

    name: str
    limit: int

    def read(self, key: object) -> bytes | None:
        path = self._path(key)
        try:
            with path.open("rb") as stream:
                seal, content = stream.read(32), stream.read(self.limit)
        except OSError:
            return None
        with suppress(OSError):
            os.utime(path)
        return content if seal == _seal(path, content) else None

    def write(self, key: object, content: bytes) -> None:
        """Does nothing if the folder is full or read-only."""
        path = self._path(key)
        if len(content) > self.limit:
            return
        with suppress(OSError):
            with atomic(path) as draft, draft.open("wb") as stream:
                stream.writelines([_seal(path, content), content])
            self._trim(path.parent)

    def _path(self, key: object) -> Path:
        digest = hashlib.sha256(repr((CACHE_FORMAT, key)).encode()).hexdigest()
        return home() / "cache" / self.name / digest[:32]

    def _trim(self, folder: Path) -> None:
        entries = [(entry.stat(), Path(entry)) for entry in os.scandir(folder)]
        total = 0
        for stat, path in sorted(entries, key=lambda entry: -entry[0].st_mtime_ns):
            total += stat.st_size
            if total > self.limit:
                path.unlink(missing_ok=True)


def _seal(path: Path, content: bytes) -> bytes:
    digest = hashlib.sha256(path.name.encode())
    digest.update(content)
    return digest.digest()
