"""Cooking games, made by TextWorld's own generator."""

import json
import zlib
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from localagent.core.errors import LocalAgentError
from localagent.envs.engines import require_engine
from localagent.envs.textworld.z8 import STORY_SUFFIX, Story, read_story
from localagent.system.cache import Cache
from localagent.system.files import MEGABYTE
from localagent.system.processes import with_variable

DIFFICULTY = "--recipe 3 --take 3 --go 6 --open --cook --cut"
_GAMES = Cache("cooking", 256 * MEGABYTE)


def cooking_game(seed: int, difficulty: str = DIFFICULTY) -> Story:
    """The game of `tw-make tw-cooking DIFFICULTY --seed SEED`. Making one takes seconds."""
    require_engine()
    name, key = f"cooking-{seed}", (version("textworld"), difficulty, seed)
    if kept := _GAMES.read(key):
        description, _, code = zlib.decompress(kept).partition(b"\n")
        return Story(name, code, json.loads(description))
    made = _make(seed, difficulty)
    _GAMES.write(key, zlib.compress(json.dumps(made.description).encode() + b"\n" + made.code))
    return Story(name, made.code, made.description)


def _make(seed: int, difficulty: str) -> Story:
    import textworld
    from textworld.challenges.tw_cooking import cooking
    from textworld.generator.inform7 import CouldNotCompileGameError

    settings = vars(cooking.build_argparser().parse_args(difficulty.split()))
    with TemporaryDirectory(prefix="localagent-") as folder:
        options = textworld.GameOptions()
        options.seeds, options.path = seed % 2**32, str(Path(folder, f"game{STORY_SUFFIX}"))
        try:
            with with_variable("HOME", folder):  # The Inform compiler makes a folder there.
                textworld.generator.compile_game(cooking.make(settings, options), options)
        except CouldNotCompileGameError:
            raise LocalAgentError(
                "TextWorld could not compile a cooking game. Check that `tw-make` runs on this "
                "machine, and that the temporary folder has room."
            ) from None
        return read_story(Path(options.path))
