"""A report as tables of text, for the terminal and the page."""

from dataclasses import dataclass
from typing import Any

_GAP = 3


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]

    def within(self, width: int) -> list["Table"]:
        """As several tables if need be, so that no cell is folded. Each keeps the first column."""
        columns = list(zip(self.header, *self.rows, strict=True))
        sizes = [max(map(len, column)) + _GAP for column in columns]
        parts = [[0]]
        for number in range(1, len(columns)):
            if len(parts[-1]) > 1 and sum(sizes[n] for n in (*parts[-1], number)) > width + _GAP:
                parts.append([0])
            parts[-1].append(number)
        return [
            Table(
                self.title if part is parts[0] else f"{self.title}, continued",
                [self.header[n] for n in part],
                [[row[n] for n in part] for row in self.rows],
            )
            for part in parts
        ]


def tables(report: dict[str, Any]) -> list[Table]:
    runs = report["runs"]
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
        _scores(runs),
        _by_try([run for run in runs if run.get("by_try")]),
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


def _scores(runs: list[dict[str, Any]]) -> Table:
    """A score that leaves the range from 0 to 1, as a reward may, is shown as it is."""
    metrics = list(dict.fromkeys(name for run in runs for name in run["metrics"]))
    spans = [pair for run in runs for pair in run["intervals"].items()]
    unscaled = {name for name, (low, high) in spans if low < 0 or high > 1}
    header = ["run", "model", "strategy", "n"]
    header += [f"{name}, not in %" if name in unscaled else name for name in metrics]
    rows = []
    for run in runs:
        tries = len(run.get("by_try", ()))
        strategy = f"{run['strategy']}, up to {tries} tries" if tries > 1 else run["strategy"]
        cells = [_metric(run, name, 1 if name in unscaled else 100) for name in metrics]
        rows.append([run["run"], run["model"], strategy, str(run["n"]), *cells])
    if any("published" in run for run in runs):
        header.append("published")
        rows = [[*row, str(run.get("published", ""))] for row, run in zip(rows, runs, strict=True)]
    return Table("Scores in %, with 95% intervals", header, rows)


def _by_try(runs: list[dict[str, Any]]) -> Table:
    most = max((len(run["by_try"]) for run in runs), default=0)
    rows = [
        [run["run"], *(f"{100 * run['by_try'][: n + 1][-1]:.1f}" for n in range(most))]
        for run in runs
    ]
    return Table("Right in %, by number of tries", ["run", *map(str, range(1, most + 1))], rows)


def _by_run(title: str, runs: list[dict[str, Any]], cells: list[dict[str, Any]]) -> Table:
    names = sorted({name for row in cells for name in row})
    rows = [
        [r["run"], *(str(row.get(n, "")) for n in names)]
        for r, row in zip(runs, cells, strict=True)
    ]
    return Table(title, ["run", *names], rows)


def _metric(run: dict[str, Any], name: str, scale: int) -> str:
    if name not in run["metrics"]:
        return ""
    return f"{scale * run['metrics'][name]:.1f} {_span(run['intervals'][name], scale)}"


def _span(bounds: tuple[float, float], scale: int = 100) -> str:
    return f"[{scale * bounds[0]:.1f}, {scale * bounds[1]:.1f}]"
