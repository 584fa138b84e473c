"""Constrained writing beside free writing, and our engine's step beside the stock one.

    python benchmarks/speed.py [DATA]

DATA is a folder of ALFWorld games. Without it, the games are generated. Use an idle machine.
"""

import argparse
import random
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from engine_parity import load_stock, next_command

from localagent import Household, Wikipedia
from localagent.agents.loop import begin
from localagent.agents.prompt import build_prompt
from localagent.core.files import bundled
from localagent.core.language import StepForm
from localagent.core.policy import Options
from localagent.core.settings import Settings
from localagent.envs.games.engine import Engine
from localagent.envs.games.gamefile import read_game
from localagent.envs.games.generator import generate
from localagent.experiments.tasks import game_tasks
from localagent.llm.catalogue import TINY_MODEL, find_model
from localagent.llm.model import LlamaModel


def writing(model, environment, steps=20):
    """Tokens a second by grammar level, with the two taking turns on one prompt.

    The prompt is in the cache, so the time is writing alone. It includes compiling the grammar.
    """
    seen = environment.reset()
    prompt = build_prompt(begin(seen, "react"), environment.briefing, Settings(shots=1), model)
    prompt = replace(prompt, transcript=("\n",))  # A first step would read the task again.
    tokens, seconds = Counter(), Counter()
    for seed in range(-1, steps):
        for grammar in ("off", "observed"):
            form = StepForm(Options(seen.verbs), grammar, thought_tokens=48, temperature=0.7)
            started = time.perf_counter()
            decision = model.complete(prompt, form, seed + 1, lambda thought, action: None)
            if seed >= 0:
                tokens[grammar] += decision.tokens_written
                seconds[grammar] += time.perf_counter() - started
    return [tokens[grammar] / seconds[grammar] for grammar in ("off", "observed")]


def stepping(games, steps=25):
    """Milliseconds a step for the stock engine and ours, on the same random walks."""
    seconds = [0.0, 0.0]
    for game in games:
        rng, ours, (stock, _) = random.Random(0), Engine(game), load_stock(game)
        for _ in range(steps):
            command = next_command(rng, sorted(ours.commands), ["look"])
            for side, engine in enumerate((stock, ours)):
                started = time.perf_counter()
                engine.step(command)
                seconds[side] += time.perf_counter() - started
    return [1000 * total / (steps * len(games)) for total in seconds]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    data = parser.parse_args().data
    model = LlamaModel(find_model(TINY_MODEL))
    question = Wikipedia("Who wrote Frankenstein?", bundled("corpora", "sample.jsonl"))
    for name, environment in (("Household", Household.generated("heat")), ("Wikipedia", question)):
        free, held = writing(model, environment)
        print(f"{name}: free {free:.1f}, constrained {held:.1f} tokens/s ({held / free:.0%})")
    if data:
        games = [read_game(data / t.game) for t in random.Random(0).sample(game_tasks(data)[0], 8)]
    else:
        games = [generate(None, seed).game for seed in range(8)]
    stock, ours = stepping(games)
    print(
        f"Engine step: stock {stock:.1f} ms, ours {ours:.2f} ms ({stock / ours:.0f} times faster)"
    )


if __name__ == "__main__":
    main()
