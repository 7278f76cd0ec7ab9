"""Where a job's blocks run: on a Dask cluster, or for a small job, in this process."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from itertools import islice, starmap
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from certify.errors import InputError
from certify.interrupts import remembering_interrupts, stop_if_interrupted, stopping_once
from rng.plugins import Plugin

if TYPE_CHECKING:
    from distributed import Client

Returned = TypeVar("Returned")
Scheduler: TypeAlias = "str | Client"
Need: TypeAlias = Callable[[], str | None]
"""Runs on a worker, and says what is wrong with it, if anything."""

AHEAD = 3
"""Tasks for each thread, beyond the one whose result is awaited."""
_MOST_THREADS = 4
"""Of a small job, which has few blocks."""


class Executor:
    """Does each block when it is asked for, so that a worker can run a whole small job. The other
    executors override what they do otherwise."""

    @property
    def threads(self) -> int:
        return 1

    @property
    def spare_cores(self) -> int:
        """Those of this machine that the job may use, beyond one."""
        return self.threads - 1

    def require(self, need: Need) -> None:
        """Holds every worker to `need`: those here now, and those that join."""

    def require_plugins(self, plugins: tuple[Plugin, ...]) -> None:
        """Holds every other process to this one's plug-ins."""

    def ask_all(self, question: Callable[[], Returned]) -> list[Returned]:
        """What each worker answers."""
        return [question()]

    def drop_tasks(self) -> None:
        """Stops those that are left, and waits a little for them, since they may be writing."""

    def start(
        self, function: Callable[..., Returned], arguments: tuple[Any, ...]
    ) -> Callable[[], Returned]:
        """One task, which runs beside any others. Call what this returns to wait for its result."""
        return partial(function, *arguments)

    def share(self, value: Any) -> Any:
        """A stand-in that sends `value` to each worker once, rather than with every task."""
        return value

    def map(
        self,
        function: Callable[..., Returned],
        tasks: Iterable[tuple[Any, ...]],
        ahead: int = AHEAD,
    ) -> Iterator[Returned]:
        """Results in the order of `tasks`, of which `ahead` for each thread exist at a time."""
        return starmap(function, tasks)


class Threads(Executor):
    """Loading Dask and starting a cluster would take a small job longer than its blocks do."""

    def __init__(self, pool: ThreadPoolExecutor, threads: int) -> None:
        self._pool, self._threads = pool, threads
        self._unfinished: set[Future[Any]] = set()
        self._dropping = False

    @property
    def threads(self) -> int:
        return self._threads

    def drop_tasks(self) -> None:
        self._dropping = True
        wait([each for each in self._unfinished.copy() if not each.cancel()])
        self._dropping = False

    def start(
        self, function: Callable[..., Returned], arguments: tuple[Any, ...]
    ) -> Callable[[], Returned]:
        def task() -> Returned:
            with stopping_once(lambda: self._dropping):
                return function(*arguments)

        self._unfinished.add(future := self._pool.submit(task))
        future.add_done_callback(self._unfinished.discard)
        return future.result

    def map(
        self,
        function: Callable[..., Returned],
        tasks: Iterable[tuple[Any, ...]],
        ahead: int = AHEAD,
    ) -> Iterator[Returned]:
        started = (self.start(function, arguments) for arguments in tasks)
        waiting = deque(islice(started, ahead * self._threads))
        while waiting:
            stop_if_interrupted()
            yield waiting.popleft()()
            waiting.extend(islice(started, 1))


def _check_size(workers: int | None) -> None:
    if workers is not None and not 1 <= workers <= 1024:
        raise InputError(f"--workers must be from 1 to 1024, not {workers}")


@contextmanager
def worker_processes(workers: int | None, set_up: Callable[[], None]) -> Iterator["Client"]:
    """A cluster on this machine with a process for each worker, for work in plain Python. Each
    imports the main module again, so this is only for our own command line."""
    from certify.cluster import embedded

    _check_size(workers)
    with embedded(workers, processes=True) as client:
        client.run(set_up)
        yield client


@contextmanager
def connect(
    workers: int | None, scheduler: "Scheduler | None", is_small: bool = False
) -> Iterator[Executor]:
    """A job that `is_small` starts no cluster, unless it is given workers or a scheduler."""
    if workers is not None and scheduler is not None:
        raise InputError("--workers sizes the embedded cluster, so it cannot go with --scheduler")
    _check_size(workers)
    with remembering_interrupts():
        if is_small and workers is None and scheduler is None:
            with ThreadPoolExecutor(threads := min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
                yield Threads(pool, threads)
        else:
            from certify.cluster import joined

            with joined(workers, scheduler) as cluster:
                yield cluster
