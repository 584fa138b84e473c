"""A user's own code, named in a file or on the command line."""

import hashlib
import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.core.files import require_file


def load_function(reference: str, folder: Path) -> Callable[..., Any]:
    """The function that `file.py:name` or `package.module:name` refers to."""
    source, _, name = reference.rpartition(":")
    module = load_file(folder / source) if source.endswith(".py") else None
    try:
        if module is None:
            _make_importable(folder)
        function: Callable[..., Any] = getattr(module or importlib.import_module(source), name)
    except Exception as error:  # A user's module may fail in any way.
        raise LocalAgentError(
            f"Cannot load {reference!r} ({type(error).__name__}: {error}). "
            "Write it as file.py:function or package.module:function."
        ) from None
    return function


def load_file(path: Path) -> ModuleType:
    """Run a Python file as a module. It may import the files beside it."""
    require_file(path, "Python file")
    name = f"_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:12]}"
    module = ModuleType(name)
    module.__file__, sys.modules[name] = str(path.absolute()), module
    _make_importable(path.parent)
    try:
        exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise LocalAgentError(
            f"Cannot load {path} ({type(error).__name__}: {error}). Mend it."
        ) from None
    return module


def _make_importable(folder: Path) -> None:
    if str(folder.absolute()) not in sys.path:
        sys.path.append(str(folder.absolute()))  # Last, so that it hides no installed package.
