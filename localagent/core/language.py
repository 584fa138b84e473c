"""The seam between an agent and a language model."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Protocol

from localagent.core.episode import Reply
from localagent.core.policy import Decision, Options


@dataclass(frozen=True)
class Labels:
    """The marks that open each line of a transcript."""

    thought: str
    action: str
    observation: str


LABELS = {
    "words": Labels("Thought: ", "Action: ", "Observation: "),
    "terse": Labels("", "> ", ""),
}


@dataclass(frozen=True)
class Prompt:
    """A system message, the user's task, and the transcript as one unfinished reply.

    Each piece of `transcript` is tokenised by itself, so earlier tokens never change.
    """

    system: str
    task: str
    transcript: tuple[str, ...] = ()


@dataclass(frozen=True)
class StepForm:
    """The shape of the step to write. With no thought tokens, it is an action alone."""

    options: Options
    grammar: str = "observed"
    labels: Labels = LABELS["words"]
    thought_tokens: int = 96
    temperature: float = 0.0
    action_tokens: int = 64
    is_reply: bool = False
    """Whether the model may end the line as it ends a reply, with its end-of-turn token."""

    @property
    def reserve(self) -> int:
        return step_reserve(self.thought_tokens, self.action_tokens)


def step_reserve(thought_tokens: int, action_tokens: int) -> int:
    """The context to keep free for one step: its thought, action, labels and closing marks."""
    return thought_tokens + action_tokens + 32


Rerank = Callable[[str, Sequence[str]], list[float]]
"""Scores how well each passage answers a query, as log-odds."""
Read = Callable[[str, Sequence[str]], Reply]
"""From a prompt, and any choices that the reply must be one of, to the reader's reply."""
UNANSWERABLE = "unanswerable"
"""The word by which the reader says that its text holds no answer."""


class Helpers(Protocol):
    """The small models that an environment may use. A replay answers from its record instead."""

    def can_rerank(self, multilingual: bool = False) -> bool: ...

    def reader(self, name: str) -> Read: ...

    def rerank(
        self, query: str, passages: Sequence[str], multilingual: bool = False
    ) -> list[float]: ...


class LanguageModel(Protocol):
    context_size: int

    def count(self, text: str | Prompt) -> int:
        """The length in tokens."""

    def complete(
        self, prompt: Prompt, form: StepForm, seed: int, on_text: Callable[[str, str], None]
    ) -> Decision:
        """Write one step. `on_text` hears the thought and the action as they grow."""

    def sample(
        self, prompt: Prompt, form: StepForm, seeds: Sequence[int]
    ) -> Generator[tuple[int, Decision], None, None]:
        """Write one step per seed. Yields each with its seed's position, as it ends."""
