"""What the `alfworld` package knows: its rules, its object names, and what fits where."""

import sys
import tempfile
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.core.processes import with_variable


@cache
def _module(name: str) -> Any:
    # Importing the package creates $ALFWORLD_DATA, so point that at a folder which exists.
    try:
        with with_variable("ALFWORLD_DATA", tempfile.gettempdir()):
            return import_module(name)
    except ImportError as error:
        remedy = "Use WSL." if sys.platform == "win32" else "Reinstall localagent."
        raise LocalAgentError(
            f"Games need TextWorld and ALFWorld, which did not load ({error}). {remedy}"
        ) from None


def require_engine() -> None:
    _module("fast_downward")


def official_names(entities: Mapping[str, Any]) -> dict[str, str]:
    """ALFWorld's name for each entity, such as `cabinet 3`."""
    demangler = _module("alfworld.agents.utils.misc").Demangler(game_infos=entities)
    return {identifier: demangler.demangle_alfred_name(identifier) for identifier in entities}


@cache
def rules() -> tuple[str, str]:
    """The PDDL domain and the text grammar, in the `move` wording."""
    package = _module("alfworld")
    return Path(package.ALFRED_PDDL_PATH).read_text(), Path(package.ALFRED_TWL2_PATH).read_text()


@cache
def fits() -> dict[str, frozenset[str]]:
    """The kinds of object that each kind of place accepts."""
    return _lowered(_module("alfworld.gen.constants").VAL_RECEPTACLE_OBJECTS)


@cache
def abilities() -> dict[str, frozenset[str]]:
    """The kinds that are `heatable`, `coolable`, `cleanable`, `toggleable` and `openable`."""
    constants = _module("alfworld.gen.constants")
    return _lowered(constants.VAL_ACTION_OBJECTS | {"Openable": constants.OPENABLE_CLASS_SET})


def _lowered(table: Mapping[str, set[str]]) -> dict[str, frozenset[str]]:
    return {key.lower(): frozenset(kind.lower() for kind in kinds) for key, kinds in table.items()}
