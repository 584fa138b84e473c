"""A run's figures."""

from collections import Counter
from statistics import fmean
from typing import Any

from localagent.envs.wikipedia.environment import VERDICTS
from localagent.experiments.intervals import interval
from localagent.experiments.outcomes import outcome
from localagent.experiments.runfolder import Result, Run
from localagent.experiments.scoring import ALL_OR_NOTHING

NO_VERDICT = "none"


def summarise(run: Run) -> dict[str, Any]:
    results = run.results
    steps = [step for result in results for step in result.episode.steps]
    names = dict.fromkeys(name for result in results for name in result.scores)
    values = {name: [r.scores[name] for r in results if name in r.scores] for name in names}
    outcomes = Counter(outcome(r.task, r.episode, r.correct) for r in results)
    summary = {
        "n": len(results),
        "seconds": round(sum(result.seconds for result in results), 3),
        "steps": len(steps),
        "malformed_steps": sum(not step.well_formed for step in steps),
        "tokens_read": sum(step.tokens_read for step in steps),
        "tokens_written": sum(step.tokens_written for step in steps),
        "metrics": {name: fmean(values[name]) for name in names},
        "intervals": {name: interval(values[name], name in ALL_OR_NOTHING) for name in names},
        "groups": _groups(results),
        "outcomes": dict(sorted(outcomes.items())),
    }
    if run.manifest["benchmark"] == "fever":
        summary["confusion"] = _confusion(results)
    return summary


def _groups(results: list[Result]) -> dict[str, dict[str, dict[str, int]]]:
    """For each way of grouping (kind, room), each group's size and how many were right."""
    groups: dict[str, dict[str, dict[str, int]]] = {}
    for result in results:
        for way, name in result.task.groups.items():
            tally = groups.setdefault(way, {}).setdefault(name, {"n": 0, "correct": 0})
            tally["n"] += 1
            tally["correct"] += result.correct
    return {way: dict(sorted(tallies.items())) for way, tallies in groups.items()}


def _confusion(results: list[Result]) -> dict[str, dict[str, int]]:
    """Counts by gold label, then by the verdict given."""
    pairs = Counter((result.task.gold, result.episode.answer or NO_VERDICT) for result in results)
    return {
        gold: {given: pairs[gold, given] for given in (*VERDICTS, NO_VERDICT)} for gold in VERDICTS
    }
