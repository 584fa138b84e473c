"""Work that mostly waits for llama.cpp, spread over threads."""

import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Given = TypeVar("Given")
Made = TypeVar("Made")


def in_threads(work: Callable[[Given], Made], items: Iterable[Given], count: int) -> Iterator[Made]:
    """`map`, in order. An error or Ctrl-C does not wait for the items that are left."""
    pool = ThreadPoolExecutor(count)
    try:
        yield from pool.map(work, items)
    finally:
        pool.shutdown(cancel_futures=True)


def one_a_thread(make: Callable[[], Made]) -> Callable[[], Made]:
    """A loaded model serves one thread at a time, so each thread makes its own."""
    own = threading.local()

    def get() -> Made:
        if not hasattr(own, "made"):
            own.made = make()
        made: Made = own.made
        return made

    return get
