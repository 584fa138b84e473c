"""Whether an index's files still hold the bytes that were written."""

import json
import struct
import zlib
from pathlib import Path
from typing import Any

from localagent.system.files import MEGABYTE

_SEGMENT_FILES = "[0-9a-f]" * 32 + ".*"


def other_checksums(data: Path) -> dict[str, int]:
    """For the card. tantivy ends each of its segments' files with a checksum of its own."""
    others = set(data.glob("[!.]*")) - set(data.glob(_SEGMENT_FILES))
    return {path.name: _crc(path, path.stat().st_size) for path in sorted(others)}


def first_damaged(data: Path, card: dict[str, Any]) -> Path | None:
    for name, checksum in card.get("checksums", {}).items():
        if _crc(data / name, (data / name).stat().st_size) != checksum:
            return Path(data, name)
    return next((path for path in sorted(data.glob(_SEGMENT_FILES)) if not _is_whole(path)), None)


def _is_whole(path: Path) -> bool:
    """The footer is JSON, its length, and four more bytes."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 1000))
        end = file.read()
    try:
        (length,) = struct.unpack("<I", end[-8:-4])
        checksum = json.loads(end[-8 - length : -8])["crc"]
    except (ValueError, KeyError, TypeError, struct.error):
        return False
    return bool(_crc(path, path.stat().st_size - 8 - length) == checksum)


def _crc(path: Path, size: int) -> int:
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(min(MEGABYTE, size - file.tell())):
            checksum = zlib.crc32(chunk, checksum)
    return checksum
