"""From a model's name to a GGUF file on disk."""

import re
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from localagent.core.errors import LocalAgentError
from localagent.llm.header import parts_of
from localagent.llm.local_models import find_local, local_models
from localagent.system.download import Remote, announce, download, hub, readable_size
from localagent.system.files import bundled, home, read_text, read_toml, sha256_of, write_text
from localagent.system.progress import Progress, quietly

TINY_MODEL = "smollm2-135m"
CHAT_MODEL = "smollm3-3b"
"""The default wherever no taught adapter suits."""
READERS = {"flan-t5-large": "aiso", "flan-t5-base": "aiso-base"}
"""Each reader, with the adapter that taught it to read."""
RERANKER, MULTILINGUAL_RERANKER = "reranker", "multilingual-reranker"
_CHECKSUM = ".sha256"
_LARGE = 2 * 10**9


@dataclass(frozen=True)
class CatalogueModel:
    about: str
    repository: str
    revision: str
    files: dict[str, tuple[int, str]]
    chat: bool = True
    precision: str = "Q8_0"

    @property
    def size(self) -> int:
        return sum(size for size, _ in self.files.values())


@cache
def catalogue() -> dict[str, CatalogueModel]:
    tables = read_toml(bundled("models", "catalogue.toml"), "catalogue")
    return {name: CatalogueModel(**table) for name, table in tables.items()}


def stored_path(name: str) -> Path:
    return home() / "models" / f"{name}.gguf"


def find_model(name: str | Path, offline: bool = False, progress: Progress = quietly) -> Path:
    """The GGUF file for a name or a path. A catalogue model is downloaded if missing."""
    if str(name) in catalogue():
        return _pull(str(name), offline, progress)
    path = Path(name).expanduser()
    if path.is_file():
        return parts_of(path)[0]
    if path.name == str(name) and stored_path(path.name).is_file():
        return stored_path(path.name)
    if local := find_local(str(name)):
        return local
    if path.is_dir():
        raise LocalAgentError(
            f"{path} is a folder. Give a GGUF file, or convert it with `localagent pull {path}`."
        )
    raise LocalAgentError(
        f"There is no model {str(name)!r}. Give a GGUF file's path, or one of: "
        f"{', '.join([*catalogue(), *local_models()])}."
    )


def keep_checksum(path: Path) -> None:
    """A converted model has no published checksum, so its own is noted when it is made."""
    write_text(path.with_suffix(_CHECKSUM), f"{sha256_of(path)}  {path.name}\n")


def known_checksum(path: Path) -> str | None:
    """From `pull`, the catalogue, or the name under which Ollama or Hugging Face keeps the file."""
    if path == stored_path(path.stem).absolute():
        if path.with_suffix(_CHECKSUM).is_file():
            return read_text(path.with_suffix(_CHECKSUM), "checksum")[:64]
        files = catalogue()[path.stem].files if path.stem in catalogue() else {}
        if published := [digest for name, (_, digest) in files.items() if name.endswith(".gguf")]:
            return published[0]
    blob = re.fullmatch(r"(?:sha256-)?([0-9a-f]{64})", path.resolve().name)
    return blob[1] if blob else None


def _pull(name: str, offline: bool, progress: Progress) -> Path:
    path = stored_path(name)
    if path.exists():
        return path
    from filelock import FileLock

    model = catalogue()[name]
    folder = path.with_suffix(".download")
    try:
        announce(name, model.size, f"{hub()}/{model.repository}", offline)
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if path.exists():  # Another command fetched it while this one waited.
                return path
            for file, (size, digest) in model.files.items():
                url = f"{hub()}/{model.repository}/resolve/{model.revision}/{file}"
                download(Remote(url, size, digest), folder / file, progress)
            if ready := next(folder.glob("*.gguf"), None):
                ready.replace(path)
            else:
                from localagent.llm.convert import convert

                convert(folder, path, name, progress, model.precision)
                keep_checksum(path)
            shutil.rmtree(folder)
    except LocalAgentError as error:
        raise LocalAgentError(f"{error}{_alternatives(model)}") from None
    return path


def _alternatives(missing: CatalogueModel) -> str:
    """What does the same work as a large model. An untaught small one does not."""
    models = catalogue()
    large = [name for name, model in models.items() if model.chat and model.size > _LARGE]
    if missing.size <= _LARGE:
        return ""
    reader, caller = (readable_size(models[name].size) for name in ("flan-t5-base", "granite-350m"))
    if not missing.chat:
        return f" Or use the weaker flan-t5-base ({reader}), by --reader, or for AISO by --model."
    held = [f"--model {name} is on disk" for name in large if stored_path(name).exists()]
    ways = [
        *held,
        "questions and claims in English need no --model",
        f"--model granite-350m ({caller}) calls tools",
    ]
    return f" Or do without it: {'; '.join(ways)}."
