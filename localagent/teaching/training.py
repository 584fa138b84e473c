"""One pass of gradient steps: its schedule, its checkpoints and its time budget."""

import math
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.llm.adapter import Figures, find_adapter
from localagent.system.files import exclusively
from localagent.system.progress import Progress

CHECKPOINT_SECONDS = 60
_WARM_UP = 20
_HASHED_NAME = re.compile(
    r"(round-\d+|heads|reader|pages|practice|scores)-[0-9a-f]{12}(\.\w+)?|.+\.gguf\.work"
)


class OutOfTime(Exception):
    pass


@contextmanager
def workplace(out: Path) -> Iterator[Path]:
    """The folder beside the adapter from which teaching resumes, as its only user."""
    if not all(find_spec(name) for name in ("torch", "transformers", "peft")):
        raise LocalAgentError("Teaching needs torch. In the checkout, run: pip install '.[teach]'")
    if out.is_dir():
        raise LocalAgentError(f"{out} is a folder. Give --out a file name, such as my.gguf.")
    work = out.with_name(out.name + ".work")
    for file in (out, work / "student.gguf"):
        if file.is_file() and file.stat().st_size and not _is_taught(file):
            raise LocalAgentError(
                f"{file} exists and is no adapter that `teach` wrote. Move it, or change --out."
            )
    held = [path.name for path in work.glob("*") if path.is_dir() or path.stat().st_size]
    if work.is_file() or (held and not any(map(_HASHED_NAME.fullmatch, held))):
        raise LocalAgentError(f"{work} exists and is not a work folder. Move it, or change --out.")
    work.mkdir(parents=True, exist_ok=True)
    work.chmod(0o700)  # Its lessons quote the user's runs and files.
    with exclusively(work / "lock", f"Another process is teaching {out}. Wait, or change --out."):
        yield work


def _is_taught(file: Path) -> bool:
    with suppress(LocalAgentError):
        return find_adapter(file.absolute()).card is not None
    return False


class Training:
    """`position` says how far it has come, and is saved with each checkpoint."""

    def __init__(self, minutes: float | None, progress: Progress) -> None:
        self._since, self.progress = time.monotonic(), progress
        self._deadline = math.inf if minutes is None else self._since + 60 * minutes
        self.position: dict[str, Any] = {
            "step": 0,
            "sequences": 0,
            "tokens": 0,
            "seconds": 0.0,
            "loss": None,
        }

    def check_time(self) -> None:
        if time.monotonic() > self._deadline:
            raise OutOfTime

    def run(
        self,
        label: str,
        batches: Sequence[Sequence[Any]],
        learning_rate: float,
        learn: Callable[[Any, float], float],
        save: Callable[[dict[str, Any]], None],
    ) -> None:
        """Each item of a batch has `tokens`. The rate warms up, holds, and then falls to zero."""
        position, saved, total = self.position, time.monotonic(), len(batches)
        for step in range(position["step"], total):
            warm = min(1.0, (step + 1) / min(_WARM_UP, total / 4))
            loss = learn(batches[step], learning_rate * warm * min(1.0, 1.5 * (1 - step / total)))
            mean = loss if position["loss"] is None else 0.95 * position["loss"] + 0.05 * loss
            position |= {"step": step + 1, "loss": mean, "finished": step + 1 == total}
            position["sequences"] += len(batches[step])
            position["tokens"] += sum(len(item.tokens) for item in batches[step])
            self.progress(f"{label} | loss {mean:.4f}", step + 1, total)
            now = time.monotonic()
            if position["finished"] or now > min(saved + CHECKPOINT_SECONDS, self._deadline):
                position["seconds"] += now - self._since
                self._since = saved = now
                save(position)
                if not position["finished"]:
                    self.check_time()

    def figures(self, complete: bool) -> Figures:
        from localagent.teaching.lora import provenance

        if not self.position["sequences"]:
            raise LocalAgentError("Time ran out before any training. Run it again to go on.")
        figures = {key: self.position[key] for key in ("sequences", "tokens", "seconds", "loss")}
        return Figures(**figures, **provenance(), complete=complete)
