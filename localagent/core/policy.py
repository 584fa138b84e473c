"""The seam between the loop and whoever decides: a model, a person, a teacher or a recording."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from localagent.core.actions import Verb
from localagent.core.episode import Attempt


@dataclass(frozen=True)
class Options:
    """What may be done at this step. `banned` holds the actions that the loop guard withholds.

    `listed` are all the environment's verbs, even those that may not be used just now. `futile`
    is the observation's, whether or not the guard is on.
    """

    verbs: tuple[Verb, ...]
    admissible: tuple[str, ...] | None = None
    banned: tuple[str, ...] = ()
    listed: tuple[Verb, ...] = ()
    futile: tuple[str, ...] = ()


@dataclass(frozen=True)
class Decision:
    """`log_probability` is how likely the model found the step that it wrote.

    `cut_short` says that a call was closed at the limit of its length, against the model's will.
    `made_up` says what it holds that came from nowhere. Such an action is refused.
    """

    thought: str
    action: str
    tokens_read: int = 0
    tokens_written: int = 0
    log_probability: float = 0.0
    cut_short: bool = False
    made_up: str = ""

    def after(self, dropped: "Decision") -> "Decision":
        """With the cost of one that was written first, and not taken."""
        return replace(
            self,
            tokens_read=dropped.tokens_read + self.tokens_read,
            tokens_written=dropped.tokens_written + self.tokens_written,
        )


class Mistake(Decision):
    """A teacher's deliberate error. The student reads it, and learns only what follows."""


class Commitment(Decision):
    """A teacher's step whose thought sets the course. A student errs if it thinks otherwise."""


Policy = Callable[[Attempt, Options], Decision | None]
"""From the attempt so far to the next decision, or None to give up."""


class Watcher:
    """Hears an episode as it happens. Override what you want to show."""

    def started(self, attempt: Attempt) -> None:
        """An attempt has begun."""

    def wrote(self, thought: str, action: str) -> None:
        """The model has written this much of its step."""

    def stepped(self, attempt: Attempt) -> None:
        """The attempt has gained a step."""
