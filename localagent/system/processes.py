"""Processes: their cores and environment, and workers that end with their parent."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from localagent.core.errors import LocalAgentError

Given = TypeVar("Given")
Made = TypeVar("Made")
_TOO_FEW_TO_SHARE = 4


def usable_cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return usable or 1


@contextmanager
def with_variable(name: str, value: str) -> Iterator[None]:
    before, os.environ[name] = os.environ.get(name), value
    try:
        yield
    finally:
        if before is None:
            del os.environ[name]
        else:
            os.environ[name] = before


def become_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C, and ends its workers.
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def map_in_order(
    function: Callable[[Given], Made], items: Iterable[Given], workers: int
) -> Generator[Made, None, None]:
    """`map` over several processes, reading only a few items ahead. A short job starts none."""
    remaining = iter(items)
    yield from map(function, islice(remaining, _TOO_FEW_TO_SHARE if workers > 1 else None))
    pool, pending = None, deque[Future[Made]]()
    try:
        for item in remaining:
            spawn = multiprocessing.get_context("spawn")
            pool = pool or ProcessPoolExecutor(workers, spawn, become_worker)
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise WorkerDied(
            "A worker process died, perhaps for lack of memory. Run the same command to resume."
        ) from None
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)


class WorkerDied(LocalAgentError):
    """No fault of the input, so the work done so far is still good."""
