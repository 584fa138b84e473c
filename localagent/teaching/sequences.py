"""From a demonstration to tokens, through the very prompt and tokenizer that a run uses."""

import random
from dataclasses import dataclass, replace

from localagent.agents.prompt import build_prompt, written
from localagent.core.environment import Briefing
from localagent.core.settings import Settings
from localagent.llm.model import LlamaModel
from localagent.teaching.demonstrations import Demonstration
from localagent.teaching.recipe import Round

BATCH_SIZE = 2


@dataclass(frozen=True)
class Sequence:
    """`targets` are the positions of the tokens that the student must learn to write.

    Several may be packed into one. `starts` then says where each begins, and none sees another.
    A correction stands after the steps that it replaces. Each of `forks` gives where one
    begins, and the position of the token that it goes on from.
    """

    tokens: list[int]
    targets: list[int]
    starts: tuple[int, ...] = (0,)
    forks: tuple[tuple[int, int], ...] = ()

    @property
    def parents(self) -> list[int | None]:
        """For each token, the position of the one that it follows."""
        parents: list[int | None] = list(range(-1, len(self.tokens) - 1))
        for start in self.starts:
            parents[start] = None
        for start, parent in self.forks:
            parents[start] = parent
        return parents


def sequences(
    demonstration: Demonstration, briefing: Briefing, settings: Settings, model: LlamaModel
) -> list[Sequence]:
    """One sequence while each step's prompt extends the last. A trimmed prompt starts another."""
    attempt, corrections = demonstration.attempt, dict(demonstration.corrections)
    found: list[tuple[Sequence, dict[int, list[int]]]] = []
    for number, step in enumerate(attempt.steps):
        if not (demonstration.taught[number] or number in corrections):
            continue
        before = replace(attempt, steps=attempt.steps[:number])
        prompt = model.tokenizer.encode(build_prompt(before, briefing, settings, model))
        text = written(corrections.get(number, step), attempt.method, settings)
        wanted = list(model.tokenizer.plain(text))
        extends = found and prompt[: len(found[-1][0].tokens)] == found[-1][0].tokens
        earlier, forks = found.pop() if extends else (Sequence([], []), {})
        if number in corrections:
            forks[len(prompt) - 1], wanted = wanted, []
        targets = [*earlier.targets, *range(len(prompt), len(prompt) + len(wanted))]
        found.append((Sequence([*prompt, *wanted], targets), forks))
    return [_forked(trunk, forks) for trunk, forks in found]


def _forked(trunk: Sequence, forks: dict[int, list[int]]) -> Sequence:
    """So a game is read once, however many of its steps are corrected."""
    for parent, wanted in forks.items():
        start = len(trunk.tokens)
        targets = [*trunk.targets, *range(start, start + len(wanted))]
        trunk = Sequence(trunk.tokens + wanted, targets, forks=(*trunk.forks, (start, parent)))
    return trunk


def ordered(data: list[Sequence], one: Round, seed: int) -> list[list[Sequence]]:
    """A round's batches, over all its epochs."""
    rng = random.Random(seed)
    data = packed(data, one.pack, rng) if one.pack else data
    return [batch for _ in range(one.epochs) for batch in _batches(data, rng)]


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
        forks = (*pack.forks, *((start + fork, start + parent) for fork, parent in one.forks))
        packs[number] = Sequence(pack.tokens + one.tokens, targets, (*pack.starts, start), forks)
    return packs


def _batches(data: list[Sequence], rng: random.Random) -> list[list[Sequence]]:
    """One epoch, shuffled. A batch's sequences are alike in length, so none waits on another."""
    by_length = sorted(rng.sample(data, len(data)), key=lambda sequence: len(sequence.tokens))
    groups = [by_length[start : start + BATCH_SIZE] for start in range(0, len(data), BATCH_SIZE)]
    return rng.sample(groups, len(groups))
