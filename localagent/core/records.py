"""Rows from a file, whether it is JSON Lines, a JSON list, JSON columns or CSV."""

import bz2
import csv
import gzip
import io
import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from localagent.core.errors import LocalAgentError
from localagent.core.files import MEGABYTE, as_text, parse_json, require_file

MAX_DOCUMENT = 1024 * MEGABYTE
"""A JSON list is parsed whole, and it may be a single line, so lines share this limit."""
_HEADER_WITHIN = 20
_COMPRESSIONS: dict[bytes, Any] = {b"BZh": bz2.open, b"\x1f\x8b\x08": gzip.open}
Record = dict[str, Any]


@contextmanager
def open_text(path: Path, what: str) -> Iterator[IO[str]]:
    """A file's text, decompressed if its first bytes say bz2 or gzip."""
    require_file(path, what)
    with path.open("rb") as raw:
        unpack = _COMPRESSIONS.get(raw.peek(3)[:3])
        try:
            stream = io.BufferedReader(unpack(raw)) if unpack else raw
            with as_text(stream) as text:
                yield text
        except (EOFError, zlib.error, OSError) as error:
            if getattr(error, "errno", None):
                raise
            raise LocalAgentError(f"{path} is cut short or damaged. Fetch it again.") from None


def read_records(path: Path, what: str, columns: Sequence[str]) -> Iterator[tuple[str, Record]]:
    """Each row with its position. Keys are lower-cased. A CSV header has one of `columns`."""
    with open_text(path, what) as text:
        for where, row in _rows(path, _lines(text, path), columns):
            if not isinstance(row, dict):
                raise LocalAgentError(
                    f"{where} is not a JSON object. Give one object for each row."
                )
            yield where, {str(key).strip().lower(): value for key, value in row.items()}


def _lines(text: IO[str], path: Path) -> Iterator[str]:
    while line := text.readline(MAX_DOCUMENT):
        if len(line) == MAX_DOCUMENT:
            raise _too_large(path)
        yield line


def _too_large(path: Path) -> LocalAgentError:
    return LocalAgentError(f"{path} holds a JSON value of over 1 GB. Save it as JSON Lines.")


def _rows(path: Path, lines: Iterator[str], columns: Sequence[str]) -> Iterator[tuple[str, Any]]:
    numbered = enumerate(lines, 1)
    start, first = next(((n, line) for n, line in numbered if line.strip()), (0, ""))
    opening = first.lstrip()[:1]
    if opening not in ("{", "["):
        yield from _csv_rows(path, chain([first], lines), start, columns) if first else ()
    elif opening == "{" and _is_a_row(first):
        for number, line in chain([(start, first)], numbered):
            if line := line.strip().lstrip("\ufeff"):
                yield (where := f"Line {number} of {path}"), parse_json(line, where)
    else:
        parts, size = [], 0
        for line in chain([first], lines):
            parts.append(line)
            if (size := size + len(line)) > MAX_DOCUMENT:
                raise _too_large(path)
        rows = _as_rows(parse_json("".join(parts), path))
        yield from ((f"Item {number} of {path}", row) for number, row in enumerate(rows, 1))


def _is_a_row(line: str) -> bool:
    try:
        return not _is_columns(json.loads(line))
    except (ValueError, RecursionError):
        return False


def _is_columns(value: Record) -> bool:
    return bool(value) and all(isinstance(column, list | dict) for column in value.values())


def _as_rows(value: Any) -> list[Any]:
    if not isinstance(value, dict):
        return list(value)
    if not _is_columns(value):
        return [value]
    columns = [
        list(cells.values()) if isinstance(cells, dict) else cells for cells in value.values()
    ]
    return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=False)]


def _csv_rows(
    path: Path, lines: Iterator[str], start: int, columns: Sequence[str]
) -> Iterator[tuple[str, Record]]:
    csv.field_size_limit(16 * MEGABYTE)
    try:
        # Spreadsheets put titles above the header, and pick the separator by country.
        for line in islice(lines, _HEADER_WITHIN):
            start += 1
            separator = max(",;\t|", key=line.count)
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            header = [cell.strip().lower() for cell in cells]
            if set(header) & set(columns):
                break
        else:
            raise LocalAgentError(
                f"{path} is not JSON, JSON Lines, or CSV with a {columns[0]!r} column. "
                "Save it as one of these."
            )
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        for row in reader:
            where = f"Line {start - 1 + reader.line_num} of {path}"
            row = [cell.strip() for cell in row]
            if any(row[len(header) :]):
                raise LocalAgentError(f"{where} has more cells than the header. Quote its text.")
            if any(row) and [cell.lower() for cell in row] != header:
                yield where, dict(zip(header, row, strict=False))
    except csv.Error as error:
        raise LocalAgentError(f"{path} is not valid CSV ({error}). Save it again.") from None
