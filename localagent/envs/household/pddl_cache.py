"""From a PDDL problem to the planner's own form. It is most of a game's loading, so it is kept."""

import gc
import json
import sys
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import fast_downward

from localagent.core.errors import LocalAgentError
from localagent.envs.household.gamefile import Game
from localagent.system.cache import Cache
from localagent.system.files import MEGABYTE

_PROBLEMS = Cache("household", 64 * MEGABYTE)
_translating = threading.Lock()


@dataclass(frozen=True)
class Problem:
    """`types` is by object. `kinds` pairs each type with its supertypes, `parameters` gives each
    action's names and types, and `facts` pairs each predicate at the start with its objects."""

    sas: str
    types: dict[str, str]
    kinds: list[Any]
    parameters: dict[str, list[Any]]
    facts: list[Any]


def translate(game: Game) -> Problem:
    key = version("fast-downward-textworld"), game.domain, game.problem
    if kept := _PROBLEMS.read(key):
        return Problem(**json.loads(zlib.decompress(kept)))
    with _translator():
        task, sas = fast_downward.pddl2sas(game.domain, game.problem)
    if "Atom dummy(val1)" in sas:
        raise LocalAgentError(f"The game {game.name} has no solution. Choose another.")
    problem = Problem(
        sas,
        {item.name: item.type_name for item in task.objects},
        [(kind.name, kind.supertype_names) for kind in task.types],
        {one.name: [(p.name, p.type_name) for p in one.parameters] for one in task.actions},
        [
            (atom.predicate, atom.args)
            for atom in task.init
            if getattr(atom, "predicate", "=") != "="
        ],
    )
    _PROBLEMS.write(key, zlib.compress(json.dumps(vars(problem)).encode(), 1))
    return problem


@contextmanager
def _translator() -> Iterator[None]:
    """Undo the translator's changes to `sys`, and spare it the garbage collector's passes."""
    with _translating:
        argv, collecting = sys.argv, gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            sys.argv = argv
            if collecting:
                gc.enable()
