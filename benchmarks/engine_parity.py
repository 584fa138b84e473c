"""Walk games at random on our engine and the stock one, and require equal results at every step.

    python benchmarks/engine_parity.py DATA [--steps 20] [--log FILE]

DATA is a folder of ALFWorld games. With --log, a second run skips the games already checked.
"""

import argparse
import gc
import random
from functools import cache
from pathlib import Path

import textworld
from textworld.envs.pddl import PddlEnv

from localagent.envs.household.alfworld import official_names
from localagent.envs.household.engine import Engine
from localagent.envs.household.gamefile import GAME_FILE, counts, read_game

INVALID = ["", "dance", "go to moon 1", "take apple 99 from fridge 1", "LOOK", " look "]


@cache
def _stock_engine():
    return PddlEnv(textworld.EnvInfos(won=True, admissible_commands=True))


def load_stock(game):
    """The stock engine with `game` loaded under ALFWorld's names, and its first state."""
    stock = _stock_engine()
    stock.load(game.to_json())
    for identifier, name in official_names(stock._entity_infos).items():
        stock._entity_infos[identifier].name = name
    return stock, stock.reset()


def next_command(rng, valid, earlier):
    """One in five is likely invalid. The rest pick a verb first, so that rare verbs get used."""
    if rng.random() < 0.2:
        return rng.choice(rng.choice([INVALID, earlier]))
    verb = rng.choice(sorted({command.split()[0] for command in valid}) + ["go"] * 3)
    return rng.choice([command for command in valid if command.split()[0] == verb] or valid)


def compare(game, steps, commands=()):
    """Play `commands`, then `steps` random ones. Raises AssertionError at the first difference."""
    rng, ours = random.Random(game.problem), Engine(game)
    stock, state = load_stock(game)
    text, command, earlier = ours.reset(), "(start)", ["look"]
    for planned in [*commands, *[None] * steps, "(end)"]:
        expected = (state.feedback, state["admissible_commands"], state["won"])
        found = (text, sorted(ours.commands), ours.won)
        assert found == expected, f"{game.name}, after {command!r}:\n{found}\n{expected}"
        command = planned or next_command(rng, state["admissible_commands"], earlier)
        earlier += state["admissible_commands"]
        text, state = ours.step(command), stock.step(command)[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("--log", type=Path)
    options = parser.parse_args()
    gc.set_threshold(200_000)  # The stock engine makes so many objects that collecting dominates.
    done = (
        set(options.log.read_text().splitlines()) if options.log and options.log.exists() else set()
    )
    for path in sorted(options.data.rglob(GAME_FILE)):
        game = read_game(path)
        if counts(path, game) and str(path) not in done:
            compare(game, options.steps)
            done.add(str(path))
            if options.log:
                with options.log.open("a") as log:
                    print(path, file=log)
    print(f"{len(done)} games, {options.steps} steps each: no difference")


if __name__ == "__main__":
    main()
