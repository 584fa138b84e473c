"""Fit the weights of the confidence to which answers were right, and write them.

    python benchmarks/confidence.py RUN... JOURNAL...

Give runs of the planner on tuning questions and claims, which are replayed with no model, and the
journals that documents.py wrote for tuning sets. Weights for which there is no example are kept.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from localagent.agents.loop import run_attempt
from localagent.agents.policies import scripted
from localagent.core.policy import Decision
from localagent.core.settings import Settings
from localagent.experiments.replay import Recorded
from localagent.experiments.runfolder import read_run
from localagent.questions import confidence
from localagent.questions.environment import Wikipedia
from localagent.questions.scoring import is_right
from localagent.retrieval.corpus import Corpus
from localagent.system.files import write_text
from localagent.system.journal import read_journal

SHRINKING = 1.0
OF_DOCUMENTS = ("document", "excerpt", "sentence", "table")


def replayed_search(task, recorded, settings):
    task.prepare(settings, Recorded(recorded))
    actions = scripted(Decision("", step.action) for step in recorded.steps)
    run_attempt(task, actions, Settings(max_steps=99, loop_guard=False))
    return task.search


def from_journals(paths):
    """Examples for the weights that only documents, tables and other languages use."""
    fits, examples = confidence.fitted_weights(), defaultdict(list)
    for line in (line for path in paths for line in read_journal(path)):
        for seen in (record.get("seen", {}) for record in line["records"]):
            for name in OF_DOCUMENTS:
                if fits[name].keys() == {"bias", *seen.get("signs", ())}:
                    examples[name].append((seen["signs"], seen["is_right"]))
    return examples


def replayed(folders):
    """Each task with its search, whose results are those of the run."""
    for run in map(read_run, folders):
        corpus = Corpus(run.manifest.inputs.corpus)
        for result in run.results:
            recorded = result.episode.result
            task = Wikipedia(result.task.text, corpus, claim=run.manifest.benchmark == "fever")
            yield result.task, replayed_search(task, recorded, run.manifest.settings), recorded


def fitted(examples):
    """Logistic regression by Newton's method, with weights shrunk on a common scale."""
    names = list(examples[0][0])
    signs = np.array([[one[name] for name in names] for one, _ in examples], float)
    right, spread = np.array([is_so for _, is_so in examples], float), signs.std(0).clip(0.25)
    rows = np.c_[(signs - signs.mean(0)) / spread, np.ones(len(signs))]
    weights, penalty = np.zeros(len(names) + 1), SHRINKING * np.eye(len(names) + 1)
    for _ in range(30):
        chances = 1 / (1 + np.exp(-rows @ weights))
        curvature = rows.T @ (rows * (chances * (1 - chances))[:, None]) + penalty
        weights += np.linalg.solve(curvature, rows.T @ (right - chances) - penalty @ weights)
    own = weights[:-1] / spread
    return {"bias": weights[-1] - own @ signs.mean(0), **dict(zip(names, own, strict=True))}


def write(fits):
    lines = ["# Written by benchmarks/confidence.py. docs/results.md says what it was fitted to."]
    for name, weights in fits.items():
        lines += ["", f"[{name}]", *(f"{sign} = {value:.3f}" for sign, value in weights.items())]
    write_text(confidence.weights_file(), "\n".join([*lines, ""]))
    confidence.fitted_weights.cache_clear()


def main(paths):
    examples, chains = from_journals(filter(Path.is_file, paths)), []
    for task, facts, recorded in replayed(filter(Path.is_dir, paths)):
        if not (result := facts.result_for(recorded.guess or recorded.answer or "")):
            continue
        right = result.text == task.gold if facts.claim else is_right(result.text, task.labels)
        if result.rests_on:
            chains.append((facts, result, recorded, right))
        elif result.extract and result.extract.form == "words":
            kind, signs = "verdict" if facts.claim else "answer", dict(result.extract.signs)
            examples[kind].append((signs, right))
            unranked = {name: value for name, value in signs.items() if name != "relevance"}
            examples[f"unranked_{kind}"].append((unranked, right))
            if result.extract.quote:
                quoted = {"relevance": signs["relevance"], "is_a_verdict": facts.claim}
                examples["passages"].append((quoted, right))
    write(confidence.fitted_weights() | {name: fitted(some) for name, some in examples.items()})
    chained = [(facts.signs(result, recorded), right) for facts, result, recorded, right in chains]
    if chained := [example for example in chained if example[0]]:
        write(confidence.fitted_weights() | {"chain": fitted(chained)})
    print({name: len(some) for name, some in (examples | {"chain": chained}).items()})


if __name__ == "__main__":
    main([*map(Path, sys.argv[1:])])
