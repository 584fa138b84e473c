"""An index's folder. Its card names the data that counts, so replacing the card swaps the index."""

import json
import math
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.retrieval.checksums import first_damaged, other_checksums
from localagent.system.files import (
    MEGABYTE,
    check_format,
    exclusively,
    parse_json,
    read_text,
    write_json,
)
from localagent.system.processes import WorkerDied

INDEX_FORMAT = 3
CHECKED_AT_OPENING = 200 * MEGABYTE
"""A larger index would take too long to check each time."""
_SOURCES = "sources.json"
_MOST_REASONS = 100
CARD, _DRAFT, _LOCK = "index.json", ".building", ".lock"
_REPLACED = (
    "data-????????", ".managed.json", "meta.json", ".tantivy-*.lock",
    "[0-9a-f]" * 32 + ".*",  # The first format kept tantivy's files beside the card.
)  # fmt: skip


def damaged(folder: Path) -> LocalAgentError:
    return LocalAgentError(f"The index at {folder} is damaged. Build it again.")


def is_index(path: Path) -> bool:
    """Finished or not. A person's folder may have an `index.json` of its own."""
    has_data = (path / "meta.json").exists() or any(path.glob("data-????????"))
    return (path / _DRAFT).is_dir() or ((path / CARD).is_file() and has_data)


def read_card(folder: Path) -> dict[str, Any]:
    if not (folder / CARD).is_file():
        if (folder / _DRAFT).is_dir():
            raise LocalAgentError(
                f"The index at {folder} is unfinished. Run the same `localagent index` to resume."
            )
        raise LocalAgentError(
            f"There is no index at {folder}. Build one: localagent index DUMP --out {folder}"
        )
    card = parse_json(read_text(folder / CARD, "index card"), folder / CARD)
    try:
        if card["format"] not in (1, 2):
            check_format(card["format"], INDEX_FORMAT, folder)
        kinds = {"sha256": str, "articles": int} | ({"stemmer": str} if card["format"] > 1 else {})
        sizes = card["files"].items() if card["format"] > 1 else ()
        data = data_of(folder, card)
        whole = all((data / name).stat().st_size == size for name, size in sizes)
        if not (whole and all(isinstance(card[key], kind) for key, kind in kinds.items())):
            raise damaged(folder)
    except (KeyError, TypeError, AttributeError, FileNotFoundError):
        raise damaged(folder) from None
    return dict(card)


def data_of(folder: Path, card: dict[str, Any]) -> Path:
    return folder if card["format"] == 1 else folder / str(card["data"])


def verify(folder: Path, card: dict[str, Any], limit: float = math.inf) -> None:
    """Read every byte against its checksum, unless there are over `limit`."""
    data = data_of(folder, card)
    if sum(path.stat().st_size for path in data.glob("[!.]*")) <= limit and (
        path := first_damaged(data, card)
    ):
        raise LocalAgentError(
            f"The index at {folder} is damaged: {path.name} fails its checksum. Build it again."
        )


def read_sources(folder: Path) -> dict[str, Any] | None:
    """What the index was built from, if it says: its `sources`, and the stamps of their `files`."""
    try:
        card = read_card(folder)
        record = json.loads((data_of(folder, card) / _SOURCES).read_bytes())
        return {"sources": list(record["sources"]), "files": dict(record["files"])}
    except (LocalAgentError, OSError, ValueError, KeyError, TypeError):
        return None


@contextmanager
def drafting(out: Path, identity: str) -> Iterator[Path]:
    """A folder to build in, as its only writer. It holds an earlier try with the same identity.

    It is kept if the build is interrupted, and removed if the build ends or the input is bad.
    """
    draft, fresh = out / _DRAFT, not out.exists()
    ours = (out / CARD).exists() or draft.exists()
    if out.is_file() or not (ours or not any(out.glob("[!.]*"))):
        raise LocalAgentError(f"{out} exists and is not an index. Choose another --out.")
    out.mkdir(parents=True, exist_ok=True)
    with exclusively(out / _LOCK, f"Another process is building {out}. Wait for it to end."):
        try:
            if not (draft / identity).exists():
                shutil.rmtree(draft, ignore_errors=True)
            (draft / identity).mkdir(parents=True, exist_ok=True)
            yield draft / identity
            shutil.rmtree(draft)
        except LocalAgentError as error:
            if not isinstance(error, WorkerDied):
                shutil.rmtree(out if fresh else draft, ignore_errors=True)
            raise


def publish(data: Path, out: Path, card: dict[str, Any], sources: dict[str, Any]) -> dict[str, Any]:
    """Move finished data in, point the card at it, and only then delete what it replaces."""
    name = f"data-{uuid.uuid4().hex[:8]}"
    write_json(data / _SOURCES, sources)
    files = {path.name: path.stat().st_size for path in sorted(data.glob("[!.]*"))}
    card = card | {"data": name, "files": files, "checksums": other_checksums(data)}
    kept = {key: value for key, value in card.items() if key != "skipped_files"}
    for key in ("skipped", "first_skipped"):  # Each bad file may have a reason of its own.
        kept[key] = dict(islice(card[key].items(), _MOST_REASONS))
    write_json(staged := data.with_name(CARD), kept)  # A full disk must fail before the move.
    data.rename(out / name)
    staged.replace(out / CARD)
    for path in {path for pattern in _REPLACED for path in out.glob(pattern)} - {out / name}:
        with suppress(OSError):  # Windows keeps files that a reader has open.
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    return card
