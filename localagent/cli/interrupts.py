"""Ctrl-C, in the places where Python would lose it."""

import _thread
import signal
import sys
import threading
from importlib.machinery import ExtensionFileLoader
from traceback import walk_stack
from types import FrameType
from typing import Any

_IMPORTING = (ExtensionFileLoader.create_module.__code__, ExtensionFileLoader.exec_module.__code__)


def hear_every_interrupt() -> None:
    sys.unraisablehook = _unraisable
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)


def _interrupt(number: int, frame: FrameType | None) -> None:
    """A compiled module, such as numpy.random, may swallow an exception while it is imported."""
    if not any(caller.f_code in _IMPORTING for caller, _ in walk_stack(frame)):
        raise KeyboardInterrupt
    _interrupt_again()


def _unraisable(unraisable: Any) -> None:
    """Python drops an exception that lands in a callback from llama.cpp, or in a finaliser."""
    if issubclass(unraisable.exc_type, KeyboardInterrupt):
        _interrupt_again()
    else:
        sys.__unraisablehook__(unraisable)


def _interrupt_again() -> None:
    try:
        threading.Timer(0.01, _thread.interrupt_main).start()
    except KeyboardInterrupt:  # On a busy machine it comes back here, and would be lost again.
        _interrupt_again()
