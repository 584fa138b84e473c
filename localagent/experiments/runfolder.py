"""A run on disk: `manifest.json`, `episodes.jsonl` and `summary.json`."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from localagent.core.episode import Episode, episode_from_json
from localagent.core.errors import LocalAgentError
from localagent.core.files import check_format, exclusively, parse_json, read_text, write_json
from localagent.core.journal import append_to_journal, read_journal
from localagent.experiments.scoring import HEADLINES
from localagent.experiments.tasks import Task

RUN_FORMAT = 1
MANIFEST, EPISODES, SUMMARY, _LOCK = "manifest.json", "episodes.jsonl", "summary.json", ".lock"
STEPS = "steps.jsonl"
PROTOCOL = ("benchmark", "policy", "settings", "options", "sha256")
"""The parts of a manifest that decide a run's results."""
log = logging.getLogger("localagent")


@dataclass(frozen=True)
class Result:
    task: Task
    episode: Episode
    scores: dict[str, float]
    seconds: float

    @property
    def correct(self) -> bool:
        return any(self.scores.get(metric) == 1 for metric in HEADLINES.values())


@dataclass(frozen=True)
class Run:
    folder: Path
    manifest: dict[str, Any]
    results: list[Result]

    def add(self, result: Result) -> None:
        episode = result.episode
        head = {"task_id": episode.task_id, "answer": episode.answer, "scores": result.scores}
        task = {"seconds": result.seconds, "task": asdict(result.task)}
        append_to_journal(self.folder / EPISODES, {**head, **task, **asdict(episode)})
        self.results.append(result)


def read_run(folder: Path) -> Run:
    if not (folder / MANIFEST).is_file():
        raise LocalAgentError(
            f"There is no run at {folder}. Give a folder that `eval --out` wrote."
        )
    manifest = parse_json(read_text(folder / MANIFEST, "manifest"), folder / MANIFEST)
    try:
        check_format(manifest["format"], RUN_FORMAT, folder)
        protocol(manifest)
        results = [
            Result(Task(**line["task"]), episode_from_json(line), line["scores"], line["seconds"])
            for line in read_journal(folder / EPISODES)
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise LocalAgentError(
            f"The run at {folder} is damaged ({error!r}). Restore it, or run it into a new folder."
        ) from None
    return Run(folder, manifest, results)


@contextmanager
def open_run(folder: Path, manifest: dict[str, Any]) -> Iterator[Run]:
    """Start or resume a run, as its only writer."""
    if folder.is_file() or (not (folder / MANIFEST).exists() and any(folder.glob("[!.]*"))):
        raise LocalAgentError(f"{folder} exists and is not a run. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with exclusively(folder / _LOCK, f"Another process is writing {folder}. Wait for it to end."):
        run = Run(folder, {"format": RUN_FORMAT} | manifest, [])
        earlier = read_run(folder) if (folder / MANIFEST).exists() else None
        if earlier and (earlier.results or (folder / STEPS).exists()):
            run = _resumed(earlier, manifest)
        write_json(folder / MANIFEST, run.manifest)
        yield run


def protocol(manifest: dict[str, Any]) -> dict[str, Any]:
    """Everything that decides a run's results, under flat names."""
    flat: dict[str, Any] = {}
    for part in PROTOCOL:
        value = manifest[part]
        suffix = " hash" if part == "sha256" else ""
        flat |= (
            {k + suffix: v for k, v in value.items()} if isinstance(value, dict) else {part: value}
        )
    return flat


def differences(first: dict[str, Any], second: dict[str, Any]) -> dict[str, str]:
    """What differs between two manifests. A name that only one has came with a later release."""
    old, new = protocol(first), protocol(second)
    return {
        name: f"{name} ({_short(old[name])} against {_short(new[name])})"
        for name in old
        if name in new and old[name] != new[name]
    }


def _short(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 24 else f"{text[:14]}..."


def _resumed(run: Run, manifest: dict[str, Any]) -> Run:
    """A run keeps the manifest it began with, but for its size and where its inputs now are."""
    if changed := differences(run.manifest, manifest):
        raise LocalAgentError(
            f"{run.folder} was started with other settings: {'; '.join(changed.values())}. "
            "Use the same settings, or another folder."
        )
    if run.manifest["libraries"] != manifest["libraries"]:
        log.warning("%s was started with other library versions, so tokens may differ.", run.folder)
    tasks = max(run.manifest["tasks"], manifest["tasks"])
    return Run(
        run.folder, run.manifest | {"inputs": manifest["inputs"], "tasks": tasks}, run.results
    )
