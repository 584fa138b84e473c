"""Teaching the confidence head, on questions that no other part has learnt from."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from localagent.agents.aiso.answering import signs
from localagent.agents.aiso.policy import Aiso, AisoPolicy
from localagent.agents.job import Job
from localagent.core.benchmark import Task
from localagent.core.errors import LocalAgentError
from localagent.core.settings import Settings
from localagent.envs.wikipedia.environment import Wikipedia
from localagent.envs.wikipedia.scoring import is_right
from localagent.llm.threads import default_threads
from localagent.retrieval.corpus import Corpus
from localagent.system.journal import append_to_journal, read_journal
from localagent.system.progress import Progress
from localagent.teaching.aiso.fitting import logistic
from localagent.teaching.threads import in_threads


def calibrate(
    aiso: Callable[[], Aiso],
    asked: Sequence[tuple[Task, Corpus]],
    settings: Settings,
    journal: Path,
    progress: Progress,
) -> list[list[Any]]:
    """The head's layers. `journal` keeps each answer, so that a killed run resumes."""

    def try_one(pair: tuple[Task, Corpus]) -> dict[str, Any]:
        task, corpus = pair
        policy = AisoPolicy(aiso(), Job(Wikipedia(task.text, corpus), None, settings, task.id))
        policy.play()
        if not (policy.answer and (text := policy.answer.text)):
            return {"id": task.id}
        shown = signs(policy.answer, policy.seeker)
        return {"id": task.id, "answer": text, "signs": shown, "right": is_right(text, task.labels)}

    done = len(read_journal(journal))
    for number, record in enumerate(in_threads(try_one, asked[done:], default_threads()), done + 1):
        append_to_journal(journal, record)
        progress("The confidence", number, len(asked))
    answered = [record for record in read_journal(journal) if "answer" in record]
    if len({record["right"] for record in answered}) < 2:
        raise LocalAgentError(
            "Calibration needs both right and wrong answers. Give `calibration` more questions."
        )
    return logistic([one["signs"] for one in answered], [one["right"] for one in answered])
