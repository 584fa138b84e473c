"""What each of AISO's parts gives.

    python benchmarks/aiso.py QUESTIONS DENSE_INDEX JOURNAL [ADAPTER]

Each row is what `eval hotpotqa --strategy aiso` gives with those settings. The rows run side by
side, so that evidence that several of them find is read once. JOURNAL lets it resume.
"""

import copy
import sys
from functools import cache, partial
from pathlib import Path
from statistics import fmean

from localagent import Wikipedia
from localagent.agents.aiso.policy import Aiso
from localagent.agents.aiso.reader import Reader
from localagent.agents.job import Job
from localagent.core.settings import layered
from localagent.envs.wikipedia.tasks import question_tasks
from localagent.experiments.spec import RunSpec
from localagent.llm.adapter import find_adapter
from localagent.llm.catalogue import find_model
from localagent.llm.encoders import T5
from localagent.llm.spec import ModelSpec
from localagent.retrieval.corpus import Corpus
from localagent.system.journal import append_to_journal, read_journal
from localagent.system.processes import map_in_order, usable_cores

ROWS = {
    "everything": {},
    "without search": {"without": "search"},
    "without rewrite": {"without": "rewrite"},
    "without dense": {"without": "dense"},
    "without link": {"without": "link"},
    "without filter": {"without": "filter"},
    "one search": {"without": "rewrite,dense,link,filter", "max_steps": 2},
    "untaught reader": {},
}


@cache
def loaded(index, name):
    adapter = find_adapter(name)
    model = find_model(adapter.card.base.name)
    taught = Aiso(ModelSpec(str(model), name, threads=1))
    untaught = copy.copy(taught)
    untaught.reader = Reader(T5(model, None, 1))
    return Corpus(index), adapter.card.settings, taught, untaught


def every_row(index, adapter, task):
    corpus, carried, taught, untaught = loaded(index, adapter)
    scores = {}
    for row, changes in ROWS.items():
        aiso = untaught if row == "untaught reader" else taught
        settings = layered(carried, changes)
        episode = Job(Wikipedia(task.text, corpus), aiso, settings, task.id).run()
        scores[row] = RunSpec("hotpotqa").score(task, episode, settings)
        scores[row] |= {"no answer": episode.answer is None, "steps": len(episode.steps) / 100}
    return scores


def main(questions, index, journal, adapter="aiso"):
    tasks, journal = question_tasks(Path(questions), claims=False)[0], Path(journal)
    left = tasks[len(read_journal(journal)) :]
    for scores in map_in_order(partial(every_row, index, adapter), left, usable_cores()):
        append_to_journal(journal, scores)
    results = read_journal(journal)
    for row in ROWS:
        means = {name: fmean(one[row][name] for one in results) for name in results[0][row]}
        print(f"{row}:", ", ".join(f"{name} {100 * mean:.1f}" for name, mean in means.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
