"""A run on disk: `manifest.json`, `episodes.jsonl` and `summary.json`."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean

from localagent.core.benchmark import Benchmark, Scores, Task
from localagent.core.episode import Episode
from localagent.core.errors import LocalAgentError
from localagent.core.validate import from_stored
from localagent.envs import world_of
from localagent.envs.custom import CUSTOM, custom_world
from localagent.experiments.manifest import RUN_FORMAT, TOOL_RUN, Manifest
from localagent.stored.runs import upgraded_manifest, with_plain_titles
from localagent.system.files import (
    atomic,
    check_format,
    exclusively,
    read_own_json,
    write_json,
)
from localagent.system.identity import UNKNOWN
from localagent.system.journal import append_to_journal, read_journal

MANIFEST, EPISODES, SUMMARY, _LOCK = "manifest.json", "episodes.jsonl", "summary.json", ".lock"
STEPS = "steps.jsonl"
_REMEDY = "Restore it, or run it into a new folder."
_SAME_OR_NEW = "Use the same settings, or another folder."
_NOT_COMPARABLE = (
    "An object that cannot be pickled cannot be shown to be the same. Use another folder, "
    "and name it as FILE.py:NAME if that run is to resume."
)
log = logging.getLogger("localagent")


@dataclass(frozen=True)
class Result:
    task: Task
    episode: Episode
    scores: Scores
    seconds: float


@dataclass(frozen=True)
class Run:
    folder: Path
    manifest: Manifest
    results: list[Result]

    @cached_property
    def benchmark(self) -> Benchmark:
        """For reading its scores. No code of a user's is loaded."""
        name = self.manifest.benchmark
        world = custom_world(name) if name in (CUSTOM, TOOL_RUN) else world_of(name)
        assert world.benchmark
        return world.benchmark

    @property
    def mean_reward(self) -> float:
        return fmean(result.episode.result.reward or 0.0 for result in self.results)

    def is_correct(self, result: Result) -> bool:
        return result.scores.get(self.benchmark.headline) == 1

    def add(self, result: Result) -> None:
        """A result for the same task as the last, such as a game one move on, takes its place."""
        episode = result.episode
        head = {"task_id": episode.task_id, "answer": episode.answer, "scores": result.scores}
        task = {"seconds": result.seconds, "task": asdict(result.task)}
        (self.folder / SUMMARY).unlink(missing_ok=True)
        line, journal = {**head, **task, **asdict(episode)}, self.folder / EPISODES
        if self.results and self.results[-1].task.id == result.task.id:
            kept = journal.read_bytes().splitlines(keepends=True)[:-1]
            with atomic(journal) as draft:
                draft.write_bytes(b"".join([*kept, json.dumps(line).encode(), b"\n"]))
            self.results.pop()
        else:
            journal.touch(0o600 if self.manifest.is_private else 0o666)
            append_to_journal(journal, line)
        self.results.append(result)

    def write(self, name: str, value: object) -> None:
        write_json(self.folder / name, value)
        self.keep_private()

    def keep_private(self) -> None:
        if self.manifest.is_private:
            self.folder.chmod(0o700)
            for name in (MANIFEST, EPISODES, SUMMARY, STEPS, _LOCK):
                with suppress(FileNotFoundError):
                    (self.folder / name).chmod(0o600)


def earlier_manifest(folder: Path) -> Manifest | None:
    if not (folder / MANIFEST).is_file():
        return None
    manifest = upgraded_manifest(read_own_json(folder / MANIFEST, "manifest"))
    if isinstance(manifest, dict) and "format" in manifest:
        check_format(manifest["format"], RUN_FORMAT, folder)
    return from_stored(Manifest, manifest, f"The run at {folder}", _REMEDY)


def read_run(folder: Path) -> Run:
    if not (manifest := earlier_manifest(folder)):
        raise LocalAgentError(
            f"There is no run at {folder}. Give a folder that `eval --out` wrote."
        )
    # A line holds its episode's keys beside the result's own.
    lines = read_journal(folder / EPISODES)
    if manifest.begun_by:
        lines = list(map(with_plain_titles, lines))
    nested = [line | {"episode": line} if isinstance(line, dict) else line for line in lines]
    results = from_stored(list[Result], nested, f"The run at {folder}", _REMEDY)
    last_of_each = {result.task.id: result for result in results}
    return Run(folder, manifest, list(last_of_each.values()))


def runs_in(folder: Path) -> list[Run]:
    """The run at `folder`, or else those that it holds, by name."""
    if (folder / MANIFEST).exists():
        return [read_run(folder)]
    inner = [*folder.glob(f"*/{MANIFEST}"), *folder.glob(f"*/*/{MANIFEST}")]
    return [read_run(found) for found in sorted(path.parent for path in inner) or [folder]]


@contextmanager
def open_run(
    folder: Path, manifest: Manifest, fit: Callable[[Run], Run] = lambda run: run
) -> Iterator[Run]:
    """Start or resume a run, as its only writer. `fit` may update or refuse an earlier one."""
    lock = folder / _LOCK
    holds_files = any(folder.glob("[!.]*")) or (lock.exists() and lock.stat().st_size)
    if folder.is_file() or (not earlier_manifest(folder) and holds_files):
        raise LocalAgentError(f"{folder} exists and is not a run. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with exclusively(lock, f"Another process is writing {folder}. Wait for it to end."):
        run = Run(folder, manifest, [])
        earlier = read_run(folder) if (folder / MANIFEST).exists() else None
        if earlier and (earlier.results or (folder / STEPS).exists()):
            run = _resumed(fit(earlier), manifest)
        run.keep_private()
        run.write(MANIFEST, run.manifest.model_dump())
        yield run


def _resumed(run: Run, manifest: Manifest) -> Run:
    """A run keeps the manifest it began with, but for its size and where its inputs now are."""
    if changed := run.manifest.differences(manifest):
        named = "; ".join(changed.values())
        remedy = _NOT_COMPARABLE if UNKNOWN in named else _SAME_OR_NEW
        remedy = " ".join(filter(None, [remedy, run.manifest.advice]))
        raise LocalAgentError(f"{run.folder} was started with other settings: {named}. {remedy}")
    if not run.manifest.libraries.items() <= manifest.libraries.items():
        log.warning("%s was started with other library versions, so tokens may differ.", run.folder)
    update = {"inputs": manifest.inputs, "tasks": max(run.manifest.tasks, manifest.tasks)}
    return replace(run, manifest=run.manifest.model_copy(update=update))
