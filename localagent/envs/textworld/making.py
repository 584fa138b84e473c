"""Games made by TextWorld's own generator, or compiled from its JSON. Each takes seconds."""

import hashlib
import json
import zlib
from argparse import ArgumentParser
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.envs.engines import loading, require_engine
from localagent.envs.textworld.story import COMPILED, Story, read_description, read_story
from localagent.system.cache import Cache
from localagent.system.files import MEGABYTE
from localagent.system.processes import with_variable

DIFFICULTIES = {
    "simple": "--rewards balanced --goal brief",
    "coin_collector": "--level 110",
    "treasure_hunter": "--level 15",
    "custom": "--world-size 5 --nb-objects 10 --quest-length 5",
    "cooking": "--recipe 3 --take 3 --go 6 --open --cook --cut",
}
"""Each kind's options for `tw-make`."""
_GAMES = Cache("cooking", 256 * MEGABYTE)


class NoSuchGame(LocalAgentError):
    """A seed may give a map too small for its quest, or a food that cannot be prepared."""


def generated_game(kind: str, seed: int, difficulty: str | None = None) -> Story:
    difficulty = difficulty or DIFFICULTIES[kind]
    return made_game(
        f"{kind}-{seed}", (difficulty, seed), lambda options: _make(kind, seed, difficulty, options)
    )


def open_story(path: Path) -> Story:
    """A story file, or a game's JSON, which is compiled if no story lies beside it."""
    if path.suffix.lower() != ".json" or path.with_suffix(COMPILED).is_file():
        return read_story(path)
    description = read_description(path)
    digest = hashlib.sha256(json.dumps(description).encode()).hexdigest()
    return made_game(str(path), (digest,), lambda options: _deserialised(description, path))


def made_game(name: str, key: tuple[Any, ...], make: Callable[[Any], Any]) -> Story:
    """`make` is given TextWorld's options, and gives its game. The story is cached by `key`."""
    require_engine()
    key = version("textworld"), *key
    if kept := _GAMES.read(key):
        description, _, code = zlib.decompress(kept).partition(b"\n")
        return Story(name, code, json.loads(description))
    made = _compiled(name, make)
    _GAMES.write(key, zlib.compress(json.dumps(made.description).encode() + b"\n" + made.code))
    return Story(name, made.code, made.description)


def _compiled(name: str, make: Callable[[Any], Any]) -> Story:
    import textworld
    from textworld.generator.chaining import QuestGenerationError
    from textworld.generator.inform7 import CouldNotCompileGameError

    with TemporaryDirectory(prefix="localagent-") as folder:
        options = textworld.GameOptions()
        options.path = str(Path(folder, f"game{COMPILED}"))
        try:
            with with_variable("HOME", folder):  # The Inform compiler makes a folder there.
                textworld.generator.compile_game(make(options), options)
        except (QuestGenerationError, ValueError):
            raise NoSuchGame(f"TextWorld cannot make {name}. Give another seed.") from None
        except (CouldNotCompileGameError, KeyError, TypeError, AttributeError):
            raise LocalAgentError(
                f"TextWorld could not compile {name}. Check that `tw-make` runs on this "
                "machine, and that the temporary folder has room."
            ) from None
        return read_story(Path(options.path))


def _make(kind: str, seed: int, difficulty: str, options: Any) -> Any:
    import textworld
    from textworld.challenges import CHALLENGES

    options.seeds, flags = seed % 2**32, difficulty.split()
    if kind == "custom":
        options.nb_rooms, options.nb_objects, options.quest_length = map(int, flags[1::2])
        options.chaining.max_breadth = 5  # As in tw-make.
        return textworld.generator.make_game(options)
    _, make, add_arguments = CHALLENGES[f"tw-{kind}"]
    add_arguments(parser := ArgumentParser())
    return make(vars(parser.parse_args(flags)), options)


def _deserialised(description: dict[str, Any], path: Path) -> Any:
    import textworld

    with loading(path):
        return textworld.Game.deserialize(description)
