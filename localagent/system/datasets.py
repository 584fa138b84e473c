"""The benchmarks' official downloads."""

import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from localagent.core.errors import LocalAgentError
from localagent.system.download import HUB, Remote, announce, download, hub
from localagent.system.files import atomic, bundled, home, read_toml
from localagent.system.progress import Progress, quietly

MAX_EXPANSION = 200


@dataclass(frozen=True)
class Dataset:
    about: str
    url: str
    megabytes: int
    sha256: str | None = None
    parts: list[str] | None = None
    """If there are several files: their names, in the folder that `url` gives."""

    @property
    def address(self) -> str:
        return self.url.replace(HUB, hub(), 1)

    @property
    def size(self) -> int:
        return self.megabytes * 10**6


@cache
def datasets() -> dict[str, Dataset]:
    tables = read_toml(bundled("corpora", "catalogue.toml"), "catalogue")
    return {name: Dataset(**table) for name, table in tables.items()}


def dataset_path(name: str) -> Path:
    """Where a dataset is once pulled: a file, or a folder of its parts or its archive's files."""
    if (as_json := home() / "data" / f"{name}.json").exists():
        return as_json  # As HotpotQA's own host served it.
    suffix = Path(datasets()[name].url).suffix
    return home() / "data" / (name if suffix == ".zip" else name + suffix)


def find_data(name: str, offline: bool = False, progress: Progress = quietly) -> Path:
    """A path as it is, or a catalogue name, which is downloaded if missing."""
    if Path(name).exists() or name not in datasets():
        return Path(name)
    return pull_dataset(name, offline, progress)


def pull_dataset(name: str, offline: bool = False, progress: Progress = quietly) -> Path:
    from filelock import FileLock

    dataset, path = datasets()[name], dataset_path(name)
    if path.exists():
        return path
    announce(name, dataset.size, dataset.address, offline)
    path.parent.mkdir(parents=True, exist_ok=True)
    fetched = path.with_suffix(Path(dataset.url).suffix)
    with FileLock(path.with_suffix(".lock")):
        if dataset.parts and not path.exists():
            draft = path.with_suffix(".download")
            for part in dataset.parts:
                download(Remote(f"{dataset.address}/{part}"), draft / part, progress)
            draft.replace(path)
        elif not path.exists():
            download(Remote(dataset.address, sha256=dataset.sha256), fetched, progress)
            if fetched != path:
                _unpack(fetched, path)
    return path


def _unpack(archive: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as contents, atomic(folder) as draft:
            members = [m for m in contents.infolist() if "license" not in m.filename.lower()]
            if sum(member.file_size for member in members) > MAX_EXPANSION * archive.stat().st_size:
                raise zipfile.BadZipFile(f"it expands over {MAX_EXPANSION} times")
            contents.extractall(draft, members)
    except zipfile.BadZipFile as error:
        archive.unlink()
        raise LocalAgentError(f"{archive} was damaged ({error}). Run the command again.") from None
    archive.unlink()
