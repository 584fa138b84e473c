"""Several runs side by side, as data."""

from pathlib import Path
from typing import Any

from localagent.agents.strategies import STRATEGIES, strategy_named
from localagent.core.environment import Shortening
from localagent.core.errors import LocalAgentError
from localagent.core.settings import all_records, names_in
from localagent.experiments.intervals import mcnemar, paired_interval
from localagent.experiments.manifest import Manifest
from localagent.experiments.runfolder import Result, Run
from localagent.experiments.summary import summarise
from localagent.llm.spec import ModelSpec
from localagent.questions.settings import Searching

# What a comparison is usually about. Any other difference earns a warning.
_COMPARED = {"strategy", "seed", "policy", "strategy_code", "model hash", "adapter hash"}
# All that bears on a run with no model, such as a scripted baseline.
_WITHOUT_A_MODEL = {
    "environment", "data hash", "corpus hash", "near_miss", "max_steps", "max_seconds",
    "loop_guard", "repeats",
}  # fmt: skip
_OF_ACTING = {
    "max_steps", "loop_guard", "repeats", "force_answer", "corpus hash", "search_version",
    "reranker hash", "reader hash", "confidence hash", *names_in(Searching),
}  # fmt: skip


def build_report(runs: list[Run]) -> dict[str, Any]:
    """Each run's summary, and each later run compared with the first of its benchmark."""
    report: dict[str, Any] = {"runs": [], "comparisons": [], "warnings": []}
    firsts: dict[str, tuple[str, Run]] = {}
    for name, run in zip(_names(runs), runs, strict=True):
        manifest = run.manifest
        if not run.results:
            raise LocalAgentError(
                f"{run.folder} has no finished task. Run its `eval` command again."
            )
        if len(run.results) < manifest.tasks:
            report["warnings"].append(
                f"{name} is unfinished: {len(run.results)} of {manifest.tasks}."
            )
        report["runs"].append(_describe(name, manifest) | summarise(run).to_json())
        first_name, first = firsts.setdefault(manifest.benchmark, (name, run))
        if first is run:
            continue
        changed = first.manifest.differences(manifest)
        if {first.manifest.policy, manifest.policy} != {"model"}:
            changed = {key: text for key, text in changed.items() if key in _WITHOUT_A_MODEL}
        passed_over = _COMPARED | _unused(first.manifest) | _unused(manifest)
        odd = [text for key, text in changed.items() if key not in passed_over]
        if {r.task.id for r in first.results} != {r.task.id for r in run.results}:
            odd.append("their tasks")
        if odd:
            report["warnings"].append(
                f"The protocols of {first_name} and {name} differ: {'; '.join(odd)}."
            )
        if paired := _compare(first, run):
            report["comparisons"].append({"run": name, "against": first_name} | paired)
    if len(firsts) > 1:
        report["warnings"].append("The protocols differ: these runs are of different benchmarks.")
    curve = [
        {"run": name, "score": run.mean_reward} | run.manifest.taught.model_dump()
        for name, run in zip(_names(runs), runs, strict=True)
        if run.manifest.taught
    ]
    return report | ({"curve": curve} if curve else {})


def _names(runs: list[Run]) -> list[str]:
    """The shortest ends of their paths that tell them apart."""
    for depth in (1, 2):
        names = ["/".join(run.folder.resolve().parts[-depth:]) for run in runs]
        if len(set(names)) == len(runs):
            return names
    return [str(run.folder) for run in runs]


def _unused(manifest: Manifest) -> set[str]:
    """The settings that had no bearing on this run."""
    settings, name = manifest.settings, manifest.settings["strategy"]
    if name not in STRATEGIES:
        return set()
    strategy = strategy_named(name)
    unused = set(names_in(*all_records())) - set(
        names_in(*strategy.settings, Searching, Shortening)
    )
    unused |= set() if strategy.acts else _OF_ACTING
    unused |= set() if strategy.thinks else {"thought_tokens"}
    return unused | ({"notes_version"} if settings.get("compaction") == "none" else set())


def _describe(name: str, manifest: Manifest) -> dict[str, Any]:
    files = manifest.inputs.model, manifest.inputs.adapter
    player = " + ".join(ModelSpec(file).label for file in files if file)
    published = getattr(manifest, "published", None)
    return {
        "run": name,
        "benchmark": manifest.benchmark,
        "model": player or manifest.policy,
        "strategy": Path(manifest.settings["strategy"]).name if player else "",
    } | ({"published": published} if isinstance(published, int | float) else {})


def by_task(run: Run) -> dict[tuple[str, str], Result]:
    """Ids alone won't do: two files of questions may both number theirs from 1."""
    return {(result.task.id, result.task.text): result for result in run.results}


def _compare(first: Run, second: Run) -> dict[str, Any] | None:
    before = by_task(first)
    pairs = [
        (first.is_correct(before[key]), second.is_correct(result))
        for key, result in by_task(second).items()
        if key in before
    ]
    if not pairs:
        return None
    gained, lost = pairs.count((False, True)), pairs.count((True, False))
    return {
        "n": len(pairs),
        "gained": gained,
        "lost": lost,
        "difference": (gained - lost) / len(pairs),
        "interval": paired_interval(gained, lost, len(pairs)),
        "p": mcnemar(gained, lost),
    }
