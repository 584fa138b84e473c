"""A file's bytes or text, however it was compressed."""

import bz2
import gzip
import io
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from localagent.core.errors import LocalAgentError
from localagent.system.files import as_text, buffered, require_file

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_COMPRESSIONS: dict[bytes, Any] = {
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\x1f\x8b\x08": gzip.open,
    rb"\xfd7zXZ\x00": lzma.open,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": zstd.open,
}
_DAMAGE = (
    EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError, tarfile.TarError,
    zipfile.BadZipFile,
)  # fmt: skip


def decompressed(stream: io.BufferedReader) -> io.BufferedReader | None:
    """The content, if the first bytes say bz2, gzip, xz or zstd."""
    start = stream.peek(16)[:16]
    opener = next((opener for mark, opener in _COMPRESSIONS.items() if re.match(mark, start)), None)
    return buffered(opener(stream)) if opener else None


def cut_short(name: object) -> LocalAgentError:
    return LocalAgentError(f"{name} is cut short or damaged. Fetch it again.")


@contextmanager
def naming_damage(name: object) -> Iterator[None]:
    """Turns a decompressor's complaint into an error that names the file."""
    try:
        yield
    except _DAMAGE as error:
        if getattr(error, "errno", None):  # The disk's fault, not the file's.
            raise
        raise cut_short(name) from None


@contextmanager
def open_text(path: Path, what: str) -> Iterator[IO[str]]:
    require_file(path, what)
    raw = buffered(path.open("rb", buffering=0))
    with raw, naming_damage(path), as_text(decompressed(raw) or raw) as text:
        yield text
