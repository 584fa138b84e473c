"""From a demonstration to tokens, through the very prompt and tokenizer that a run uses."""

import random
from dataclasses import dataclass, replace

from localagent.agents.prompt import build_prompt, written
from localagent.core.environment import Briefing
from localagent.core.settings import Settings
from localagent.llm.model import LlamaModel
from localagent.teaching.demonstrations import Demonstration

BATCH_SIZE = 2


@dataclass(frozen=True)
class Sequence:
    """`targets` are the positions of the tokens that the student must learn to write.

    Several may be packed into one. `starts` then says where each begins, and none sees another.
    """

    tokens: list[int]
    targets: list[int]
    starts: tuple[int, ...] = (0,)


def sequences(
    demonstration: Demonstration, briefing: Briefing, settings: Settings, model: LlamaModel
) -> list[Sequence]:
    """One sequence while each step's prompt extends the last. A trimmed prompt starts another."""
    attempt = demonstration.attempt
    found: list[Sequence] = []
    for number, step in enumerate(attempt.steps):
        if not demonstration.taught[number]:
            continue
        before = replace(attempt, steps=attempt.steps[:number])
        prompt = model.tokenizer.encode(build_prompt(before, briefing, settings, model))
        tokens = [*prompt, *model.tokenizer.plain(written(step, attempt.method, settings))]
        extends = found and tokens[: len(found[-1].tokens)] == found[-1].tokens
        earlier = found.pop().targets if extends else []
        found.append(Sequence(tokens, [*earlier, *range(len(prompt), len(tokens))]))
    return found


def packed(data: list[Sequence], size: int, rng: random.Random) -> list[Sequence]:
    """Join sequences at random, up to `size` tokens. A short one alone is mostly overhead."""
    packs: list[Sequence] = []
    for one in rng.sample(data, len(data)):
        fitting = (n for n, pack in enumerate(packs) if len(pack.tokens) + len(one.tokens) <= size)
        if (number := next(fitting, None)) is None:
            packs.append(one)
            continue
        pack, start = packs[number], len(packs[number].tokens)
        targets = [*pack.targets, *(start + target for target in one.targets)]
        packs[number] = Sequence(pack.tokens + one.tokens, targets, (*pack.starts, start))
    return packs


def batches(data: list[Sequence], rng: random.Random) -> list[list[Sequence]]:
    """One epoch, shuffled. A batch's sequences are alike in length, so none waits on another."""
    ordered = sorted(rng.sample(data, len(data)), key=lambda sequence: len(sequence.tokens))
    groups = [ordered[start : start + BATCH_SIZE] for start in range(0, len(data), BATCH_SIZE)]
    return rng.sample(groups, len(groups))
