"""The one prompt function, for running and for teaching alike."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Literal, Protocol

from annotated_types import Ge

from localagent.agents.examples import parse_examples
from localagent.core.environment import GIVE_UP, Briefing, Shortening
from localagent.core.episode import Attempt, Step, acts, thinks
from localagent.core.errors import LocalAgentError
from localagent.core.language import LABELS, Prompt, step_reserve
from localagent.core.settings import Settings, setting
from localagent.stored.notes import notes_of

PROMPT_FORMAT = 1
"""Adapters record this. Any change to the text below needs a new number, and must keep the old."""

_OMITTED = "(earlier steps left out)\n"
_CUT = " [...]"


@dataclass(frozen=True)
class Prompting:
    """The settings of any strategy that prompts a model. None means the environment's own."""

    labels: Literal["words", "terse"] = setting(
        "words", "Label each line of the prompt in words, or mark only the actions. [words]"
    )
    instructions: str | None = setting(None, "Your own instructions for the model.", "FILE")
    examples: str | None = setting(None, "Your own worked examples, as TOML.", "FILE|none")
    shots: Annotated[int, Ge(0)] | None = setting(None, "Show only this many worked examples.")


class Measure(Protocol):
    context_size: int

    def count(self, text: str | Prompt) -> int: ...


def build_prompt(
    attempt: Attempt, briefing: Briefing, settings: Settings, model: Measure
) -> Prompt:
    """The prompt for the attempt's next step.

    Its transcript ends in two pieces a step: what the model wrote, and what it observed.
    Until the context fills, each step's prompt extends the one before.
    """
    task, *observations = _texts(attempt, briefing, settings)
    noted = f"{attempt.note}\n{task}" if attempt.note else task
    fixed = Prompt(_system(attempt, briefing, settings), noted)
    room = room_left(model.count(fixed), attempt, settings, model.context_size)
    shown = [clipped(text, room // 3, model.count) for text in observations]
    steps = _transcript(attempt, shown, settings)
    sizes = [model.count(own) + model.count(seen) for own, seen in steps]
    first = first_kept(sizes, room - model.count(_OMITTED))
    pieces = [piece for step in steps[first:] for piece in step]
    return replace(fixed, transcript=(*([_OMITTED] if first else []), *pieces))


def room_left(fixed: int, attempt: Attempt, settings: Settings, context: int) -> int:
    """For earlier steps, after the `fixed` tokens of a prompt and the step to be written."""
    needed = fixed + step_reserve(thought_budget(attempt.method, settings), settings.action_tokens)
    if needed > context:
        raise LocalAgentError(
            f"The instructions, examples, task and one step need {needed} tokens, and the context "
            f"holds {context}. Raise --context, lower --shots, or shorten the task."
        )
    return context - needed


def thought_budget(method: str, settings: Settings) -> int:
    return settings.thought_tokens if thinks(method) else 0


def written(step: Step, method: str, settings: Settings) -> str:
    """The part of a step that the model writes."""
    labels = LABELS[settings.of(Prompting).labels]
    thought = f"{labels.thought}{step.thought}\n" if thought_budget(method, settings) else ""
    return f"{thought}{labels.action}{step.action}\n"


def _system(attempt: Attempt, briefing: Briefing, settings: Settings) -> str:
    prompting = settings.of(Prompting)
    text = prompting.instructions
    if text is None:
        text = briefing.instructions if acts(attempt.method) else briefing.direct_instructions
    actions = "\n".join(f"{usage}: {about}" if about else usage for usage, about in attempt.verbs)
    names = dict.fromkeys(usage.partition("<")[0].rstrip(" [(") for usage, _ in attempt.verbs)
    before, *after = (
        part.strip().replace("{verbs}", " ".join(names)).replace("{actions}", actions)
        for part in text.split("{examples}", 1)
    )
    parts = [before]
    source = briefing.examples if prompting.examples is None else prompting.examples
    examples = [e for e in parse_examples(source) if GIVE_UP in names or not e.gives_up]
    for example in examples[: prompting.shots]:
        shown = example.as_attempt(attempt.method)
        task, *observations = _texts(shown, briefing, settings)
        lines = [piece for step in _transcript(shown, observations, settings) for piece in step]
        parts.append(f"Example\n{task}\n{''.join(lines)}".strip())
    return "\n\n".join([*parts, *after])


def _texts(attempt: Attempt, briefing: Briefing, settings: Settings) -> list[str]:
    shortening = settings.of(Shortening)
    if shortening.compaction != "none" and (notes := notes_of(briefing, shortening.notes_version)):
        return notes(attempt, shortening.compaction)
    return [attempt.task, *(step.observation for step in attempt.steps)]


def _transcript(
    attempt: Attempt, observations: list[str], settings: Settings
) -> list[tuple[str, str]]:
    label = LABELS[settings.of(Prompting).labels].observation
    return [
        (written(step, attempt.method, settings), f"{label}{seen}\n" if seen else "")
        for step, seen in zip(attempt.steps, observations, strict=True)
    ]


def clipped(text: str, limit: int, count: Callable[[str], int]) -> str:
    kept = text[: limit * 12]  # Spares the tokenizer a huge text; few tokens are longer than this.
    while (size := count(kept)) > limit:
        kept = kept[: len(kept) * limit // size]
    return text if kept == text else kept + _CUT


def first_kept(sizes: list[int], room: int) -> int:
    """When the room fills, the oldest steps leave until it is half full, so re-reading is rare."""
    first = total = 0
    for newest, size in enumerate(sizes):
        total += size
        if total > room:
            while first <= newest and total > (room if first == newest else room // 2):
                total -= sizes[first]
                first += 1
    return first
