"""A user's own function, named in a file or on the command line."""

import importlib
import runpy
from collections.abc import Callable
from pathlib import Path
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.core.files import require_file


def load_function(reference: str, folder: Path) -> Callable[..., Any]:
    """The function that `file.py:name` or `package.module:name` refers to."""
    source, _, name = reference.rpartition(":")
    if source.endswith(".py"):
        require_file(folder / source, "Python file")
    try:
        if source.endswith(".py"):
            names = runpy.run_path(str(folder / source))
        else:
            names = vars(importlib.import_module(source))
        function: Callable[..., Any] = names[name]
    except Exception as error:  # A user's module may fail in any way.
        raise LocalAgentError(
            f"Cannot load {reference!r} ({type(error).__name__}: {error}). "
            "Write it as file.py:function or package.module:function."
        ) from None
    return function
