"""The lessons that the recipe names: real games of every kind, each with a teacher."""

import random

from localagent.core.lesson import Lesson
from localagent.envs.textworld.environment import TextWorld
from localagent.envs.textworld.making import NoSuchGame, generated_game
from localagent.envs.textworld.teacher import teach_textworld
from localagent.envs.textworld.tidying import Tidier
from localagent.envs.textworld.untidy import untidy_house

_SHARES = {
    "cooking": 48, "tidying": 22, "custom": 17, "simple": 7, "treasure_hunter": 3,
    "coin_collector": 3,
}  # fmt: skip


def any_game(seed: int) -> Lesson:
    rng = random.Random(seed)
    [kind] = rng.choices(list(_SHARES), list(_SHARES.values()))
    if kind == "tidying":
        story, guesses = untidy_house(rng)
        return Lesson(TextWorld(story), Tidier(guesses))
    try:
        story = generated_game(kind, seed, _difficulty(kind, rng))
    except NoSuchGame:
        return any_game(rng.getrandbits(63))
    return Lesson(TextWorld(story), teach_textworld)


def awkward_meal(seed: int) -> Lesson:
    """What is rare in other games: a meal whose parts were dropped, and a grill in another room."""
    rng = random.Random(seed)
    size, rooms = rng.choice([(2, 1), (3, 1), (3, 1), (3, 6), (3, 6), (2, 9), (3, 9), (2, 12)])
    options = (
        f"--recipe {size} --take {rng.randint(0, size)} --go {rooms} --open --cook --cut --drop"
    )
    try:
        return Lesson(TextWorld(generated_game("cooking", seed, options)), teach_textworld)
    except NoSuchGame:
        return awkward_meal(rng.getrandbits(63))


def _difficulty(kind: str, rng: random.Random) -> str:
    """Options for `tw-make`."""
    if kind == "cooking":
        size, rooms = rng.choice([1, 2, 2, 3, 3, 3, 3, 4, 5]), rng.choice([1, 1, 6, 6, 6, 9, 12])
        found = rng.choice([size, size, rng.randint(0, size)])
        chances = {"--open": 0.8, "--cook": 0.75, "--cut": 0.8, "--drop": 0.55}
        skills = [skill for skill, chance in chances.items() if rng.random() < chance]
        return " ".join([f"--recipe {size} --take {found} --go {rooms}", *skills])
    if kind == "simple":
        rewards = rng.choice(["dense", "balanced", "balanced", "sparse"])
        return f"--rewards {rewards} --goal {rng.choice(['detailed', *['brief'] * 5])}"
    if kind == "custom":
        sizes = rng.randint(3, 8), rng.randint(5, 15), rng.randint(3, 7)
        return "--world-size {} --nb-objects {} --quest-length {}".format(*sizes)
    return f"--level {rng.randint(8, 20) if kind == 'treasure_hunter' else rng.randint(105, 115)}"
