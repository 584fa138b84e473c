"""Spreading tasks over local processes, or over a Dask cluster."""

import multiprocessing
from collections import Counter, deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError, Future, ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from localagent.core.errors import LocalAgentError
from localagent.system.processes import become_worker

TRIES = 2
Given = TypeVar("Given")
Made = TypeVar("Made")


@dataclass(frozen=True)
class Crew:
    """So many local `workers`, unless there is a `scheduler`."""

    workers: int = 1
    scheduler: str | None = None

    def spread(
        self, work: Callable[[Given], Made], tasks: Sequence[Given], died: Callable[[Given], Made]
    ) -> Generator[Made, None, None]:
        """Results as they come. `died` stands in for a task that keeps killing its worker."""
        if self.scheduler:
            return _on_cluster(work, tasks, died, self.scheduler)
        return _on_processes(work, tasks, died, self.workers)

    def threads_each(self, threads: int) -> int | None:
        """A local worker's share of this machine. A cluster's workers decide for themselves."""
        return None if self.scheduler else max(1, threads // self.workers)


def _on_processes(
    work: Callable[[Given], Made],
    tasks: Sequence[Given],
    died: Callable[[Given], Made],
    workers: int,
) -> Generator[Made, None, None]:
    """Each worker is a pool of one process, so that a crash in native code costs one task."""
    waiting, deaths = deque(range(len(tasks))), Counter[int]()
    idle: list[ProcessPoolExecutor] = []
    busy: dict[Future[Made], tuple[ProcessPoolExecutor, int]] = {}
    others = set(multiprocessing.active_children())
    try:
        while waiting or busy:
            while waiting and len(busy) < workers:
                pool, number = idle.pop() if idle else _new_worker(), waiting[0]
                with suppress(BrokenProcessPool):  # It died while idle, which is no task's fault.
                    future = pool.submit(work, tasks[number])
                    busy[future] = pool, waiting.popleft()
            ended = next(as_completed(busy))
            pool, number = busy.pop(ended)
            if not isinstance(ended.exception(), BrokenProcessPool):
                idle.append(pool)
                yield ended.result()
                continue
            deaths[number] += 1
            if deaths[number] < TRIES:
                waiting.appendleft(number)
            else:
                yield died(tasks[number])
    finally:
        for process in set(multiprocessing.active_children()) - others:
            process.kill()  # A pool would wait for the task in hand.
        for pool in (*idle, *(pool for pool, _ in busy.values())):
            pool.shutdown()


def _new_worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), become_worker)


def _on_cluster(
    work: Callable[[Given], Made],
    tasks: Sequence[Given],
    died: Callable[[Given], Made],
    address: str,
) -> Generator[Made, None, None]:
    """Every worker needs localagent, and the work's files at the same paths."""
    if not tasks:
        return
    try:
        from distributed import Client, KilledWorker
        from distributed import as_completed as completed_there
    except ImportError:
        raise LocalAgentError("--scheduler needs Dask. Run: pip install '.[cluster]'") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise LocalAgentError(
            f"No Dask scheduler answers at {address} ({error}). Start one."
        ) from None
    with client:
        futures = {
            client.submit(work, task, pure=False, priority=-number): task
            for number, task in enumerate(tasks)
        }
        for future in completed_there(futures, loop=client.loop):
            task = futures.pop(future)
            try:
                yield future.result()
            except KilledWorker:
                yield died(task)
            except CancelledError:
                raise LocalAgentError(
                    f"The scheduler at {address} went away. Run the same command to resume."
                ) from None
