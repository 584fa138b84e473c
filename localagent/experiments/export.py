"""A report as CSV, or as one self-contained HTML file."""

import csv
import io
from pathlib import Path
from typing import Any

from jinja2 import Environment

from localagent.experiments.outcomes import outcome
from localagent.experiments.report import tables
from localagent.experiments.runfolder import Run


def runs_csv(report: dict[str, Any]) -> str:
    rows = []
    for run in report["runs"]:
        row = {key: value for key, value in run.items() if not isinstance(value, dict)}
        for name, (low, high) in run["intervals"].items():
            row |= {name: run["metrics"][name], f"{name}_low": low, f"{name}_high": high}
        rows.append(row)
    return _csv(rows)


def episodes_csv(report: dict[str, Any], runs: list[Run]) -> str:
    return _csv(
        [{k: v for k, v in row.items() if k != "episode"} for row in _episodes(report, runs)]
    )


def html(report: dict[str, Any], runs: list[Run]) -> str:
    source = Path(__file__).with_name("report.html.jinja").read_text(encoding="utf-8")
    template = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(
        source
    )
    episodes = _episodes(report, runs)
    outcomes = sorted({row["outcome"] for row in episodes})
    return template.render(
        report=report,
        tables=tables(report),
        episodes=episodes,
        outcomes=outcomes,
        headlines={run.manifest.benchmark: run.benchmark.headline for run in runs},
    )


def _episodes(report: dict[str, Any], runs: list[Run]) -> list[dict[str, Any]]:
    return [
        {
            "run": described["run"],
            "task_id": result.task.id,
            "task": result.task.text or result.episode.result.task.rpartition("\n")[2],
            "gold": result.task.gold,
            "answer": result.episode.answer,
            "outcome": outcome(result.task, result.episode, run.is_correct(result)),
            "steps": len(result.episode.steps),
            "seconds": result.seconds,
            "episode": result.episode,
        }
        | result.scores
        for described, run in zip(report["runs"], runs, strict=True)
        for result in run.results
    ]


def _csv(rows: list[dict[str, Any]]) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows({key: _inert(value) for key, value in row.items()} for row in rows)
    return text.getvalue()


def _inert(value: object) -> object:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value
