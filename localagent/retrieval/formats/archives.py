"""The members of a tar or zip archive."""

import io
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.retrieval.formats.source import Source
from localagent.retrieval.listing import is_hidden
from localagent.system.files import MEGABYTE, buffered
from localagent.system.streams import cut_short


class _Header(tarfile.TarInfo):
    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
        """tarfile takes a missing or broken header for the archive's end."""
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if str(error) != "end of file header":
                raise tarfile.ReadError(error) from None
            raise


class _Forward(io.RawIOBase):
    """A member that says it cannot seek. tarfile's own raises when it is asked."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return int(self._stream.readinto(buffer))


def tar_members(source: Source) -> Iterator[Source]:
    with tarfile.open(fileobj=source.stream, mode="r|", tarinfo=_Header) as archive:
        for member in archive:
            if member.isfile() and not is_hidden(PurePath(member.name)):
                yield _member(source, member.name, archive.extractfile(member))
    while source.stream.read(MEGABYTE):  # A compressor's checksum comes last.
        pass


def zip_members(source: Source) -> Iterator[Source]:
    try:
        with zipfile.ZipFile(source.stream if source.path else source.on_disk()) as archive:
            for member in archive.infolist():
                if member.header_offset < 0:
                    raise cut_short(source.name)
                if not member.is_dir() and not is_hidden(PurePath(member.filename)):
                    yield _member(source, member.filename, archive.open(member))
    except (RuntimeError, UnicodeDecodeError):
        raise LocalAgentError(
            f"{source.name} is encrypted, or packed in an unusual way. Unpack it first."
        ) from None


def _member(archive: Source, name: str, stream: Any) -> Source:
    return Source(f"{archive.name}/{name}", buffered(_Forward(stream)), archive.reading)
