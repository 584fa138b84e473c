"""Calling someone else's code for a limited time."""

import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any

_LONGEST = 1e6


class TimedOut(BaseException):
    """Not an `Exception`, so that a tool's own handlers let it through."""


def within(seconds: float, function: Callable[[], Any]) -> Any:
    """An alarm stops the function where there can be one. Elsewhere it is left to run on."""
    alarms = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
    free = alarms and not signal.getitimer(signal.ITIMER_REAL)[0]
    return (_with_alarm if free else _on_thread)(min(seconds, _LONGEST), function)


def _with_alarm(seconds: float, function: Callable[[], Any]) -> Any:
    def ring(*_: object) -> None:
        raise TimedOut

    before = signal.signal(signal.SIGALRM, ring)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds, 1)  # It rings on, in case one is swallowed.
        return function()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def _on_thread(seconds: float, function: Callable[[], Any]) -> Any:
    outcome: Future[Any] = Future()

    def work() -> None:
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    if not wait([outcome], seconds).done:
        raise TimedOut
    return outcome.result()
