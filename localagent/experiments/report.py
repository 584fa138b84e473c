"""Several runs side by side, as data and as tables of text."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.experiments.intervals import mcnemar, paired_interval
from localagent.experiments.manifest import Manifest
from localagent.experiments.runfolder import Run
from localagent.experiments.summary import summarise

# What a comparison is usually about. Any other difference earns a warning.
_COMPARED = {"strategy", "seed", "policy", "model hash", "adapter hash"}
# All that bears on a run with no model, such as a scripted baseline.
_WITHOUT_A_MODEL = {
    "environment", "data hash", "corpus hash", "near_miss", "max_steps", "max_seconds",
    "loop_guard", "repeats",
}  # fmt: skip


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]


def build_report(runs: list[Run]) -> dict[str, Any]:
    """Each run's summary, and each later run compared with the first of its benchmark."""
    unique = len({run.folder.resolve().name for run in runs}) == len(runs)
    report: dict[str, Any] = {"runs": [], "comparisons": [], "warnings": []}
    firsts: dict[str, tuple[str, Run]] = {}
    for run in runs:
        name, manifest = run.folder.resolve().name if unique else str(run.folder), run.manifest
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
        odd = [text for key, text in changed.items() if key not in _COMPARED]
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
    return report


def _describe(name: str, manifest: Manifest) -> dict[str, Any]:
    files = manifest.inputs.model, manifest.inputs.adapter
    player = " + ".join(Path(file).stem for file in files if file)
    return {
        "run": name,
        "benchmark": manifest.benchmark,
        "model": player or manifest.policy.rpartition(":")[2],
        "strategy": manifest.settings["strategy"] if player else "",
    }


def _compare(first: Run, second: Run) -> dict[str, Any] | None:
    # Ids alone won't do: two files of questions may both number theirs from 1.
    before = {(r.task.id, r.task.text): first.is_correct(r) for r in first.results}
    pairs = [
        (before[key], second.is_correct(r))
        for r in second.results
        if (key := (r.task.id, r.task.text)) in before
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


def tables(report: dict[str, Any]) -> list[Table]:
    runs = report["runs"]
    metrics = list(dict.fromkeys(name for run in runs for name in run["metrics"]))
    scores = [
        [r["run"], r["model"], r["strategy"], str(r["n"]), *(_metric(r, m) for m in metrics)]
        for r in runs
    ]
    costs = [
        [r["run"], f"{r['malformed_steps']}/{r['steps']}"]
        + [
            f"{r[key] / r['n']:.1f}"
            for key in ("steps", "tokens_read", "tokens_written", "seconds")
        ]
        for r in runs
    ]
    comparisons = [
        [
            *(str(pair[key]) for key in ("run", "against", "n", "gained", "lost")),
            f"{100 * pair['difference']:+.1f} {_span(pair['interval'])}",
            f"{pair['p']:.3g}",
        ]
        for pair in report["comparisons"]
    ]
    found = [
        Table(
            "Scores in %, with 95% intervals", ["run", "model", "strategy", "n", *metrics], scores
        ),
        Table(
            "Cost of a task",
            ["run", "malformed steps", "steps", "tokens read", "tokens written", "seconds"],
            costs,
        ),
        Table(
            "Paired comparison",
            ["run", "against", "n", "gained", "lost", "points", "p"],
            comparisons,
        ),
    ]
    for way in dict.fromkeys(way for run in runs for way in run["groups"]):
        tallies = [run["groups"].get(way, {}) for run in runs]
        cells = [
            {name: f"{t['correct']}/{t['n']}" for name, t in tally.items()} for tally in tallies
        ]
        found.append(_by_run(f"By {way}", runs, cells))
    found.append(_by_run("Outcomes", runs, [run["outcomes"] for run in runs]))
    for run in runs:
        if confusion := run.get("confusion"):
            rows = [[gold, *map(str, given.values())] for gold, given in confusion.items()]
            header = ["gold label", *next(iter(confusion.values()))]
            found.append(Table(f"Verdicts of {run['run']}", header, rows))
    return [table for table in found if table.rows]


def _by_run(title: str, runs: list[dict[str, Any]], cells: list[dict[str, Any]]) -> Table:
    names = sorted({name for row in cells for name in row})
    rows = [
        [r["run"], *(str(row.get(n, "")) for n in names)]
        for r, row in zip(runs, cells, strict=True)
    ]
    return Table(title, ["run", *names], rows)


def _metric(run: dict[str, Any], name: str) -> str:
    if name not in run["metrics"]:
        return ""
    return f"{100 * run['metrics'][name]:.1f} {_span(run['intervals'][name])}"


def _span(bounds: tuple[float, float]) -> str:
    return f"[{100 * bounds[0]:.1f}, {100 * bounds[1]:.1f}]"
