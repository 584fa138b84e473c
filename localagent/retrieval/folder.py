"""An index's folder. Its card names the data that counts, so replacing the card swaps the index."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.system.files import check_format, exclusively, parse_json, read_text, write_json
from localagent.system.processes import WorkerDied

INDEX_FORMAT = 2
CARD, _DRAFT, _LOCK = "index.json", ".building", ".lock"
_REPLACED = (
    "data-????????", ".managed.json", "meta.json", ".tantivy-*.lock",
    "[0-9a-f]" * 32 + ".*",  # The first format kept tantivy's files beside the card.
)  # fmt: skip


def damaged(folder: Path) -> LocalAgentError:
    return LocalAgentError(f"The index at {folder} is damaged. Build it again.")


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
        if card["format"] != 1:
            check_format(card["format"], INDEX_FORMAT, folder)
            data = folder / card["data"]
            if any((data / name).stat().st_size != size for name, size in card["files"].items()):
                raise damaged(folder)
    except (KeyError, TypeError, AttributeError, FileNotFoundError):
        raise damaged(folder) from None
    return dict(card)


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


def publish(data: Path, out: Path, card: dict[str, Any]) -> dict[str, Any]:
    """Move finished data in, point the card at it, and only then delete what it replaces."""
    name = f"data-{uuid.uuid4().hex[:8]}"
    files = {path.name: path.stat().st_size for path in sorted(data.glob("[!.]*"))}
    card = {"format": INDEX_FORMAT, **card, "data": name, "files": files}
    write_json(staged := data.with_name(CARD), card)  # A full disk must fail before the move.
    data.rename(out / name)
    staged.replace(out / CARD)
    for path in {path for pattern in _REPLACED for path in out.glob(pattern)} - {out / name}:
        with suppress(OSError):  # Windows keeps files that a reader has open.
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    return card
