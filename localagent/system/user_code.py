"""A user's own code, named in a file or on the command line."""

import hashlib
import importlib
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from types import ModuleType
from typing import Any

from localagent.core.errors import LocalAgentError
from localagent.system.files import require_file
from localagent.system.identity import object_hash, source_hash

_GIVEN: dict[str, Callable[..., Any]] = {}
"""What a caller in Python has handed over. It may live in a notebook, or inside a function."""
_HASHES: dict[str, str] = {}
"""Of what was handed over, by reference, as its run began."""
_BEFORE_USE: dict[str, str] = {}
"""From the hash that a run left an object with, to the one that it had before."""


def reference_to(function: Callable[..., Any], named_after: Any = None) -> str:
    """A name under which `load_function` finds it in this process."""
    named = named_after or function
    module = sys.modules.get(getattr(named, "__module__", ""))
    file = Path(getattr(module, "__file__", None) or "__main__.py").absolute()
    name = re.sub(r"\W", "", getattr(named, "__name__", type(named).__name__))
    references = (f"{file}:{name}{f'_{number}' if number > 1 else ''}" for number in count(1))
    return next(one for one in references if _GIVEN.setdefault(one, function) == function)


def is_reference(text: str) -> bool:
    return text.rpartition(":")[2].isidentifier() and ":" in text and not Path(text).exists()


def absolute(reference: str) -> str:
    source, _, name = reference.rpartition(":")
    return f"{Path(source).expanduser().absolute()}:{name}" if source.endswith(".py") else reference


@contextmanager
def in_use(*references: str) -> Iterator[None]:
    """A run may change an object, such as its count of calls. Any other change makes it another."""
    load_once.cache_clear()  # A file may have been edited since the last run.
    given = {one: _GIVEN[one] for one in references if one in _GIVEN}
    for reference, value in given.items():
        _HASHES[reference] = _BEFORE_USE.get(now := object_hash(value), now)
    try:
        yield
    finally:
        for reference, value in given.items():
            _BEFORE_USE[object_hash(value)] = _HASHES.pop(reference)


def code_hash(reference: str, folder: Path = Path()) -> str:
    if reference in _GIVEN:
        return _HASHES.get(reference) or object_hash(_GIVEN[reference])
    source, _, name = reference.rpartition(":")
    return f"{source_hash(source, folder)}:{name}"


def load_function(reference: str, folder: Path) -> Callable[..., Any]:
    """The function that `file.py:name` or `package.module:name` refers to."""
    if reference in _GIVEN:
        return _GIVEN[reference]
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


@cache
def load_once(reference: str) -> Callable[..., Any]:
    """For a function that every task calls. `reference` must be absolute."""
    return load_function(reference, Path())


@dataclass(frozen=True)
class Portable:
    """A function that can be sent to another process, which loads it for itself."""

    function: Callable[..., Any]
    reference: str
    folder: Path

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)

    def __reduce__(self) -> tuple[Callable[[str, Path], "Portable"], tuple[str, Path]]:
        return _received, (self.reference, self.folder)


def portable(reference: str, folder: Path) -> Portable:
    return Portable(load_function(reference, folder), reference, folder.absolute())


@cache
def _received(reference: str, folder: Path) -> Portable:
    return portable(reference, folder)


def fault_in(error: Exception) -> str:
    """An exception from a user's code, with the line that raised it."""
    last = traceback.extract_tb(error.__traceback__)[-1]
    is_ours = Path(last.filename).is_relative_to(Path(__file__).parent.parent)
    where = "" if is_ours else f", at {last.filename}:{last.lineno}"
    return f"{type(error).__name__}: {error}{where}"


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
