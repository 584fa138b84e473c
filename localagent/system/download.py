"""Downloads that say so first, resume, and are verified."""

import logging
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from localagent.core.errors import LocalAgentError
from localagent.system.files import MEGABYTE, sha256_of, write_text
from localagent.system.progress import Progress, quietly
from localagent.system.web import is_offline, secret, session

HUB = "https://huggingface.co"
log = logging.getLogger("localagent")


@dataclass(frozen=True)
class Remote:
    url: str
    size: int | None = None
    sha256: str | None = None


def hub() -> str:
    return os.environ.get("HF_ENDPOINT", HUB).rstrip("/")


def readable_size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"


def announce(name: str, size: int, source: str, offline: bool) -> None:
    """Say what is about to be fetched, or refuse if downloads are forbidden."""
    if offline or is_offline():
        raise LocalAgentError(
            f"{name} ({readable_size(size)}) is not on disk, and offline mode forbids downloads. "
            f"Run `localagent pull {name}` where there is a network."
        )
    log.warning("Downloading %s (%s) from %s", name, readable_size(size), source)


def download(remote: Remote, path: Path, progress: Progress = quietly) -> None:
    """Fetch to `path`, going on from an earlier part. The file appears only once it is verified."""
    import requests

    if path.exists():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(path.name + ".part")
    try:
        if not (part.exists() and part.stat().st_size == remote.size):
            _fetch(remote, part, lambda done, total: progress(path.name, done, total))
    except requests.HTTPError as error:
        status = error.response.status_code
        raise LocalAgentError(
            f"{remote.url} was refused (HTTP {status}). Try again later."
        ) from None
    except requests.RequestException as error:
        raise LocalAgentError(
            f"The download of {remote.url} broke off ({type(error).__name__}). "
            "Check the connection, and run the same command to resume."
        ) from None
    if remote.size not in (None, part.stat().st_size) or (
        remote.sha256 and sha256_of(part) != remote.sha256
    ):
        part.unlink()
        raise LocalAgentError(
            f"{remote.url} did not match its checksum, and was discarded. Run the command again."
        )
    part.replace(path)


def _fetch(remote: Remote, part: Path, progress: Callable[[int, int | None], None]) -> None:
    done = part.stat().st_size if part.exists() else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={done}-"} if done else {})
    # A file such as Wikipedia's latest dump may have been replaced since the part was fetched.
    tag = part.with_name(part.name + ".tag")
    if done and tag.exists() and not remote.sha256:
        headers["If-Range"] = tag.read_text()
    token = secret("HF_TOKEN") if remote.url.startswith(f"{hub()}/") else None
    with (
        session(token) as web,
        web.get(remote.url, headers=headers, stream=True, timeout=(20, 300)) as response,
    ):
        if response.status_code == 416 and done:  # The part is no shorter than the file.
            part.unlink()
            return _fetch(remote, part, progress)
        response.raise_for_status()
        done = done if response.status_code == 206 else 0
        if stamp := response.headers.get("Last-Modified"):
            write_text(tag, stamp)
        length = response.headers.get("Content-Length", "")
        total = remote.size or (done + int(length) if length.isdigit() else None)
        with part.open("ab" if done else "wb") as stream:
            for chunk in response.iter_content(MEGABYTE // 16):
                done += stream.write(chunk)
                progress(done, total)
                if remote.size is not None and done > remote.size:
                    break
    tag.unlink(missing_ok=True)
    return None
