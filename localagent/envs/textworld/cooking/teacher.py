"""A scripted cook, and the games that it teaches on.

It keeps no state and reads only the printed text, so it can take over anywhere. It does not
handle a limited inventory (`tw-make`'s `--drop`).
"""

import random

from localagent.core.episode import Attempt
from localagent.core.policy import Decision, Options
from localagent.envs.textworld.cooking.state import APPLIANCES, CUTS, HERE, GameState
from localagent.envs.textworld.environment import TextWorld
from localagent.envs.textworld.making import generated_game

GAMES, FIRST_SEED = 120, 4_000_000_000
"""Compiling a game costs more than learning from it, so each is played several times."""


def cooking_task(seed: int) -> TextWorld:
    """One of a fixed set of games, of mixed difficulty."""
    rng = random.Random(number := seed % GAMES)
    size = rng.choice([1, 2, 2, 3, 3, 3, 4])
    take = size if rng.random() < 0.75 else rng.randrange(size)
    skills = [f"--{skill}" for skill in ("open", "cook", "cut") if rng.random() < 0.85]
    rooms = rng.choice([6, 6, 6, 6, 9, 9, 12])
    if "--cook" not in skills and "--cut" in skills and rooms > 6:
        skills.append("--cook")  # TextWorld's generator can fail without it.
    difficulty = " ".join([f"--recipe {size} --take {take} --go {rooms}", *skills])
    return TextWorld(generated_game("cooking", FIRST_SEED + number, difficulty))


def teach_cooking(attempt: Attempt, options: Options) -> Decision | None:
    if not attempt.steps:
        return Decision("check hands", "inventory")
    state = GameState()
    for action, text in [("", attempt.task), *((s.action, s.observation) for s in attempt.steps)]:
        state.read(action, text)
    if state.prepared:
        return Decision("meal ready", "eat meal")
    return _gather(state) if state.missing else _follow_recipe(state)


def _gather(state: GameState) -> Decision | None:
    ways = {name: state.way_to(name) for name in state.missing}
    if near := next((name for name, way in ways.items() if way == HERE), None):
        return Decision("found", "examine cookbook" if near == "cookbook" else f"take {near}")
    if state.fridge_is_shut and not all(ways.values()):
        return Decision("try fridge", "open fridge")
    return _walk(state, "fetch", next(filter(None, ways.values()), None))


def _follow_recipe(state: GameState) -> Decision | None:
    verb, food = state.to_do[0] if state.to_do else ("prepare", "meal")
    if verb in CUTS:
        return Decision("cut", f"{verb} {food} with knife")
    place = "BBQ" if verb == "grill" else "kitchen"
    if (way := state.way_to(place)) != HERE:
        return _walk(state, f"{verb} needs {place}", way)
    if verb in APPLIANCES:
        return Decision(f"{verb} with {APPLIANCES[verb]}", f"cook {food} with {APPLIANCES[verb]}")
    return Decision("all done", "prepare meal")


def _walk(state: GameState, reason: str, way: str | None) -> Decision | None:
    """Go that way, or with none, toward an untried exit."""
    if way is None:
        reason, way = "explore", state.way_onward()
    if way is None:
        return None
    door = state.shut_door(way)
    return Decision(f"{reason} {way}", f"open {door}" if door else f"go {way}")
