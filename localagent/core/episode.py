"""What a run leaves behind. Scoring, replay, reports and teaching all read these records."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from localagent.core.validate import Unchecked

StopReason = Literal[
    "finished", "max_steps", "max_tokens", "max_seconds", "loop", "gave_up", "unsupported", "error"
]
METHODS = ("standard", "cot", "act", "react")
"""The ways to prompt a model. A strategy with a policy of its own puts its name in their place."""


def acts(method: str) -> bool:
    """Whether it may use any action. Otherwise it must finish at once."""
    return method not in ("standard", "cot")


def thinks(method: str) -> bool:
    """Whether the model writes a thought before each action."""
    return method in ("cot", "react")


@dataclass(frozen=True)
class Support:
    """A sentence that supports an answer, with its page and its place there, counted from 0.

    `source` is its file, with a line or a page. Files move, so it takes no part in a comparison.
    """

    title: str
    sentence: int
    text: str
    source: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Reply:
    """The reader's. `doubt` is the log-odds that its text holds no answer. The `log_probability`
    of the reply assumes that it holds one."""

    text: str
    doubt: float = 0.0
    log_probability: float = 0.0
    tokens_read: int = 0
    tokens_written: int = 0


@dataclass(frozen=True)
class Step:
    """`proposed` is the agent's own action, if an approver edited it. `refusal` is the reason
    given, perhaps empty, if the action was refused. A search keeps its `query`, and the sentences
    of the `passages` that it showed."""

    thought: str
    action: str
    observation: str
    sources: tuple[Annotated[str, Unchecked()], ...] = ()
    well_formed: bool = True
    tokens_read: int = 0
    tokens_written: int = 0
    seconds: float = 0.0
    proposed: str | None = None
    refusal: str | None = None
    log_probability: float = 0.0
    query: str | None = None
    passages: tuple[tuple[Support, ...], ...] = ()


@dataclass(frozen=True)
class Attempt:
    """One pass of the loop. `stop_reason` is None while it runs.

    `task` is the first observation, and `verbs` the (usage, description) pairs it offered.
    If there is an answer and the reason is not `finished`, a limit forced it. `support` holds the
    sentences that are cited for the answer, and `evidence` the titles that a seeker ended with.
    `confidence` is the chance that the answer is right, and `guess` an answer that was withheld.
    `working` says how the answer was computed or picked from its quotes, where that is not plain.
    `relevance` and `replies` list all that the reranker and the reader said, for a replay.
    `note` is what a strategy put before the task. `judged` marks a try: an attempt whose success
    the strategy could know before it chose whether to go on.
    """

    task: str
    method: str = "react"
    verbs: tuple[tuple[str, str], ...] = ()
    steps: tuple[Step, ...] = ()
    answer: Annotated[str | None, Unchecked()] = None
    reward: float | None = None
    stop_reason: StopReason | None = None
    evidence: tuple[str, ...] = ()
    support: tuple[Support, ...] = ()
    relevance: tuple[float, ...] = ()
    note: str = ""
    judged: bool = False
    confidence: float | None = None
    guess: str | None = None
    replies: tuple[Reply, ...] = ()
    working: str = ""


@dataclass(frozen=True)
class Episode:
    """One task: its attempts, and which of them gave the result."""

    task_id: str
    attempts: tuple[Attempt, ...]
    chosen: int = -1
    error: str | None = None

    @property
    def result(self) -> Attempt:
        return self.attempts[self.chosen] if self.attempts else Attempt("", stop_reason="error")

    @property
    def answer(self) -> str | None:
        return self.result.answer

    @property
    def stop_reason(self) -> StopReason | None:
        return self.result.stop_reason

    @property
    def won(self) -> bool:
        return self.result.reward == 1

    @property
    def lost(self) -> bool:
        """Whether a scored task came to its end without a win. Running out of steps is neither."""
        return self.stop_reason == "finished" and self.result.reward not in (None, 1)

    @property
    def tries(self) -> int:
        """If any attempt was judged, how many were, and one more if the last was not. Else 0."""
        judged = sum(attempt.judged for attempt in self.attempts)
        return judged and judged + (not self.attempts[-1].judged)

    @property
    def steps(self) -> tuple[Step, ...]:
        """The steps of every attempt, in order."""
        return tuple(step for attempt in self.attempts for step in attempt.steps)

    @property
    def sources(self) -> tuple[str, ...]:
        """The titles of the pages that were read, in order of first reading."""
        return tuple(dict.fromkeys(title for step in self.steps for title in step.sources))
