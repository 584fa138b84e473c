"""Training questions with their gold evidence, over an index of their own paragraphs."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from localagent.agents.aiso.environment import default_embedder
from localagent.core.benchmark import Task
from localagent.core.errors import LocalAgentError
from localagent.envs.wikipedia.tasks import question_tasks
from localagent.retrieval.build import build_index
from localagent.retrieval.corpus import Corpus
from localagent.retrieval.folder import CARD
from localagent.system.files import sha256_of
from localagent.system.progress import Progress


def data_files(names: Sequence[str], folder: Path) -> list[Path]:
    for name in names:
        if not (folder / name).is_file():
            raise LocalAgentError(
                f"The recipe learns from {name}, which is not in {folder}. "
                "Give the folder that holds it with --data."
            )
    return [folder / name for name in names]


def pooled_questions(
    files: Sequence[Path], work: Path, progress: Progress, dense: bool = False
) -> tuple[list[Task], Corpus]:
    """`files` are in HotpotQA's format. Questions whose gold pages are not in them are left out."""
    digest = hashlib.sha256(repr([*map(sha256_of, files), dense]).encode()).hexdigest()
    index = work / f"index-{digest[:12]}"
    if not (index / CARD).exists():
        embed = default_embedder(progress) if dense else None
        build_index(files, index, dense=embed, progress=progress)
    corpus = Corpus(index)
    tasks = [task for file in files for task in question_tasks(file, claims=False)[0]]
    tasks = [t for t in tasks if t.facts and all(corpus.page(title) for title, _ in t.facts)]
    if not tasks:
        raise LocalAgentError(
            f"{files[0]} has no question with `supporting_facts` and their `context`. "
            "Give a file in HotpotQA's format."
        )
    return tasks, corpus
