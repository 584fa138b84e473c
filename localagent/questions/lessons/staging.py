"""A lesson whose steps are written beforehand, and whose pages are only acted out."""

from collections.abc import Sequence
from dataclasses import dataclass

from localagent.core.episode import Attempt, Reply
from localagent.core.language import Read
from localagent.core.lesson import Lesson
from localagent.core.policy import Decision, Mistake, Options
from localagent.llm.helpers import SmallModels
from localagent.questions.environment import Wikipedia
from localagent.questions.search.extract import Extract
from localagent.questions.search.facts import Facts, Result
from localagent.questions.tables.conditions import Reach
from localagent.retrieval.corpus import Corpus


@dataclass(frozen=True)
class Cue:
    """A step, with what the pages give for it and any table that it `meets`. With no `extract`,
    the action is really carried out."""

    thought: str
    action: str
    extract: Extract | None = None
    is_sure: bool = True
    meets: Reach | None = None
    is_a_mistake: bool = False


def without_pages(question: str, claim: bool = False) -> tuple[Wikipedia, Facts]:
    task = Wikipedia(question, Corpus(None), claim=claim)
    task.prepare({"search": "reader"}, _NoModels())
    assert isinstance(task.search, Facts)
    return task, task.search


def staged(question: str, cues: Sequence[Cue], table: Reach | None = None) -> Lesson:
    task, facts = without_pages(question)
    task.search = stage = _Staged(task.text, False, facts.reader)
    stage.cues, stage.likeliest = cues, table

    def teacher(attempt: Attempt, options: Options) -> Decision:
        cue = cues[len(attempt.steps)]
        return (Mistake if cue.is_a_mistake else Decision)(cue.thought, cue.action)

    return Lesson(task, teacher)


class _NoModels(SmallModels):
    def can_rerank(self, multilingual: bool = False) -> bool:
        return False

    def reader(self, name: str) -> Read:
        return lambda prompt, choices: Reply("")


class _Staged(Facts):
    cues: Sequence[Cue] = ()

    @property
    def can_read_on(self) -> bool:
        return bool(self.results)

    def _result(self, verb: str, words: str) -> Result:
        if not (cue := self.cues[len(self.results)]).extract:
            return super()._result(verb, words)
        self._met = cue.meets or self._met
        return Result(len(self.results) + 1, cue.extract.text, cue.is_sure, cue.extract)
