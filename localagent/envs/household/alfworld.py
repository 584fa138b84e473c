"""What the `alfworld` package knows: its rules, its object names, and what fits where."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from localagent.envs.engines import engine_module


def official_names(entities: Mapping[str, Any]) -> dict[str, str]:
    """ALFWorld's name for each entity, such as `cabinet 3`."""
    demangler = engine_module("alfworld.agents.utils.misc").Demangler(game_infos=entities)
    return {identifier: demangler.demangle_alfred_name(identifier) for identifier in entities}


@cache
def rules() -> tuple[str, str]:
    """The PDDL domain and the text grammar, in the `move` wording."""
    package = engine_module("alfworld")
    return Path(package.ALFRED_PDDL_PATH).read_text(), Path(package.ALFRED_TWL2_PATH).read_text()


@cache
def fits() -> dict[str, frozenset[str]]:
    """The kinds of object that each kind of place accepts."""
    return _lowered(engine_module("alfworld.gen.constants").VAL_RECEPTACLE_OBJECTS)


@cache
def abilities() -> dict[str, frozenset[str]]:
    """The kinds that are `heatable`, `coolable`, `cleanable`, `toggleable` and `openable`."""
    constants = engine_module("alfworld.gen.constants")
    return _lowered(constants.VAL_ACTION_OBJECTS | {"Openable": constants.OPENABLE_CLASS_SET})


def _lowered(table: Mapping[str, set[str]]) -> dict[str, frozenset[str]]:
    return {key.lower(): frozenset(kind.lower() for kind in kinds) for key, kinds in table.items()}
