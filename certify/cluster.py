"""Blocks on a Dask cluster. Nothing else in the product knows of Dask."""

import logging
import pickle
import platform
import sys
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice, takewhile
from typing import Any, cast
from weakref import WeakSet

import dask
from dask.system import CPU_COUNT
from distributed import Client, Future, KilledWorker, LocalCluster, get_worker
from distributed.comm.core import CommClosedError

from certify import build
from certify.errors import InputError, JobError
from certify.execution import AHEAD, Executor, Need, Returned, Scheduler
from certify.installed import worker_fault
from certify.interrupts import stop_if_interrupted, stopping_once
from rng.plugins import Plugin

_PATIENCE = 10
"""Seconds to wait for a scheduler to answer, or for a first worker."""
_PATIENCE_MID_JOB = 60
"""Seconds to wait when every worker has gone, since a batch queue may be starting others."""
_MOST_FETCHED, _MANY_THREADS, _FEW_BYTES = 64, 32, 1 << 14
_PYTHON = f"Python {sys.version_info.major}.{sys.version_info.minor}"
_LOOPBACK = "127.0.0.1"
_CHATTY = ("distributed", "distributed.client", "tornado.application")
_EMBEDDED = {
    # Sampling stacks and checking on the event loop cost a busy core several percent.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.tick.limit": "1h",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.scheduler.worker-ttl": None,
    "distributed.scheduler.work-stealing": False,
    "distributed.scheduler.active-memory-manager.start": False,
    "distributed.worker.memory.monitor-interval": "1h",
    "distributed.admin.large-graph-warning-threshold": "1GB",
    # The user's settings for TLS are for another cluster. This one never leaves the machine.
    "distributed.comm.require-encryption": False,
}
_DIALLED = {
    "distributed.admin.large-graph-warning-threshold": "1GB",
    # Dask's client would fetch a description of the cluster every two seconds, for notebooks.
    "distributed.client.scheduler-info-interval": "60s",
}


class Cluster(Executor):
    def __init__(self, client: Client, is_embedded: bool) -> None:
        self._client, self._is_embedded = client, is_embedded
        self._needs: list[Need] = []
        self._plugins: tuple[Plugin, ...] = ()
        self._vetted: set[str] = set()
        self._dropped = False
        self._prefix = f"certify-{uuid.uuid4().hex[:8]}"
        self._futures: WeakSet[Future[Any]] = WeakSet()
        self._threads, self._counted, self._last_seen = 0, -1.0, time.monotonic()
        self._between_counts = 1.0

    @property
    def threads(self) -> int:
        """Counts the workers, and vets any that are new. It does so at most once a second, and
        less often while the count stays the same, because each count costs the scheduler time."""
        if time.monotonic() - self._counted < self._between_counts:
            return self._threads
        with self._reachable():
            ask = cast(Any, self._client.scheduler).ncores  # Client.nthreads would wait for ever
            threads = self._client.sync(ask, callback_timeout=_PATIENCE_MID_JOB)
            self._vet(threads.keys() - self._vetted)
        is_steady = 0 < self._threads == sum(threads.values()) and self._counted > 0
        self._between_counts = min(1.5 * self._between_counts, _PATIENCE) if is_steady else 1
        self._threads, self._counted = sum(threads.values()), time.monotonic()
        if self._threads:
            self._last_seen = self._counted
        elif self._counted - self._last_seen > _PATIENCE_MID_JOB:
            raise JobError(f"the cluster has had no workers for {_PATIENCE_MID_JOB} s")
        return self._threads

    @property
    def spare_cores(self) -> int:
        return min(self.threads, CPU_COUNT) - 1 if self._is_embedded else 0

    def require(self, need: Need) -> None:
        self._needs.append(need)
        self._recount()

    def require_plugins(self, plugins: tuple[Plugin, ...]) -> None:
        """Dask's scheduler unpickles every task, so it needs them as much as the workers do."""
        self._plugins = plugins
        with self._reachable():
            fault = self._client.run_on_scheduler(partial(worker_fault, plugins))
        if fault:
            raise JobError(f"the scheduler {fault}")
        self.require(partial(worker_fault, plugins))

    def ask_all(self, question: Callable[[], Returned]) -> list[Returned]:
        with self._reachable():
            return list(self._run(question, _PATIENCE_MID_JOB).values())

    def _run(self, question: Callable[..., Any], seconds: float) -> Any:
        return self._client.sync(self._client.run, question, callback_timeout=seconds)

    def drop_tasks(self) -> None:
        for future in [*self._futures]:
            self._dropped |= not future.done()
            future.release()
        deadline, busy = time.monotonic() + _PATIENCE, partial(_is_busy, self._prefix)
        with suppress(Exception), self._reachable():
            while self._dropped and time.monotonic() < deadline:
                self._dropped = any(self._run(busy, 2).values())
                time.sleep(0.02)

    def start(
        self, function: Callable[..., Returned], arguments: tuple[Any, ...]
    ) -> Callable[[], Returned]:
        with self._reachable():
            future = self._submit(function, arguments)

        def wait() -> Returned:
            while not (future.done() or self._finishes(future)):
                stop_if_interrupted()
                _ = self.threads  # which gives up if no workers are left
            return cast(Returned, self._results([future])[0])

        return wait

    def share(self, value: Any) -> Any:
        # Until it has spread, Dask sends every task to the one worker that holds it.
        if self.threads > _MANY_THREADS and len(pickle.dumps(value)) < _FEW_BYTES:
            return value
        return self._client.submit(_unbox, _Box(value), key=f"share-{uuid.uuid4().hex}")

    def map(
        self,
        function: Callable[..., Returned],
        tasks: Iterable[tuple[Any, ...]],
        ahead: int = AHEAD,
    ) -> Iterator[Returned]:
        waiting: deque[Future[Any]] = deque()
        queue = iter(tasks)
        try:
            while True:
                stop_if_interrupted()
                room = ahead * max(1, self.threads) - len(waiting)
                for arguments in islice(queue, max(0, room)):
                    with self._reachable():
                        waiting.append(self._submit(function, arguments))
                if not waiting:
                    return
                if waiting[0].done() or self._finishes(waiting[0]):
                    # Each fetch is a round trip to a worker, so all that are ready come in one.
                    first = islice(waiting, _MOST_FETCHED)
                    ready = sum(1 for _ in takewhile(lambda e: e.status == "finished", first))
                    yield from self._results([waiting.popleft() for _ in range(ready or 1)])
        finally:
            for future in waiting:
                future.release()
                self._dropped = True

    def _submit(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> "Future[Any]":
        code = _Code(build.identity(), self._plugins)
        boxed = (each if isinstance(each, Future) else _Box(each) for each in arguments)
        key = f"{self._prefix}-{uuid.uuid4().hex}"
        future = self._client.submit(_if_same_code, _Box(code), _Box(function), *boxed, key=key)
        self._futures.add(future)
        return future

    def _finishes(self, future: "Future[Any]") -> bool:
        with self._reachable(), suppress(TimeoutError):
            future.exception(timeout=1)
        return bool(future.done())

    def _results(self, futures: "list[Future[Any]]") -> list[Any]:
        if futures[0].status == "error":
            self._recount()  # an unfit newcomer is the likeliest cause, and this names it
        try:
            return self._client.gather(futures) if futures[1:] else [futures[0].result()]
        except (CancelledError, CommClosedError, KilledWorker) as error:
            raise JobError(f"the cluster was lost: {error}") from error
        finally:
            for future in futures:
                future.release()

    def _recount(self) -> int:
        self._vetted.clear()
        self._counted = -1.0
        return self.threads

    def _vet(self, workers: set[str]) -> None:
        def identity() -> str:  # nested, so that it travels whole and runs without certify
            try:
                from certify.build import identity
            except ImportError:
                return "no certify, or a broken one"
            return identity()

        for worker in sorted(workers):
            # Dask sends a nested function as bytecode, which another Python cannot run.
            if (python := self._ask(worker, platform.python_version)) and not _same_python(python):
                raise JobError(_mismatch(f"worker {worker}", f"Python {python}", _PYTHON))
            if (theirs := self._ask(worker, identity)) not in (build.identity(), None):
                raise JobError(_mismatch(f"worker {worker}", theirs, build.identity()))
            for need in self._needs:
                if fault := self._ask(worker, need):
                    raise JobError(f"worker {worker} {fault}")
            self._vetted.add(worker)

    def _ask(self, worker: str, question: Need) -> Any:
        """None if the worker has left meanwhile."""
        answer = self._client.run(question, workers=[worker], on_error="return").get(worker)
        return None if isinstance(answer, OSError) else answer

    @contextmanager
    def _reachable(self) -> Iterator[None]:
        if self._client.status != "running":
            raise JobError("the cluster was lost: the scheduler has gone")
        try:
            yield
        except (CancelledError, OSError) as error:
            raise JobError(f"the cluster was lost: {error or 'the scheduler is silent'}") from error


def _is_busy(prefix: str, dask_worker: Any = None) -> bool:
    tasks = dask_worker.state.tasks.values()
    return any(
        str(t.key).startswith(prefix) and t.state in ("ready", "executing", "cancelled")
        for t in tasks
    )


def _same_python(version: str) -> bool:
    return f"Python {version}".startswith(f"{_PYTHON}.")


def _mismatch(who: str, theirs: str, ours: str) -> str:
    return f"{who} has {theirs}, but this job needs {ours}. Install the same on all."


@dataclass(frozen=True)
class _Code:
    """What the client runs."""

    identity: str
    plugins: tuple[Plugin, ...]


def _if_same_code(*task: Any) -> Any:
    """A worker can join and take a task between two counts, so each task checks it too."""
    expected, function, *arguments = (_unbox(e) if isinstance(e, _Box) else e for e in task)
    worker = get_worker()
    if build.identity() != expected.identity:
        raise JobError(_mismatch(f"worker {worker.address}", build.identity(), expected.identity))
    if fault := worker_fault(expected.plugins):
        raise JobError(f"worker {worker.address} {fault}")
    state = worker.state.tasks.get(worker.get_current_task())

    def is_dropped() -> bool:
        return not state or state.state == "cancelled" or worker.status.name.startswith("clos")

    with stopping_once(is_dropped):
        return function(*arguments)


class _Box:
    """Keeps Dask from searching a large value for tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _unbox(box: _Box) -> Any:
    return box.value


@contextmanager
def joined(workers: int | None, scheduler: "Scheduler | None") -> Iterator[Cluster]:
    """The cluster at `scheduler`, or else one inside this process, on loopback only."""
    with ExitStack() as stack:
        if scheduler is None:
            client = stack.enter_context(embedded(workers))
        elif isinstance(scheduler, str):
            client = stack.enter_context(_dialled(scheduler))
        else:
            client = scheduler
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise JobError("the scheduler has no workers. Start one with `dask worker`.") from None
        cluster = Cluster(client, is_embedded=scheduler is None)
        cluster.require(lambda: None)
        yield cluster


@contextmanager
def embedded(workers: int | None, processes: bool = False) -> Iterator[Client]:
    """Its workers are threads, unless `processes`. Threads start at once and leave no process
    behind, and the kernels do not hold the GIL."""
    cores = workers or CPU_COUNT
    with (
        dask.config.set(_EMBEDDED),
        LocalCluster(
            n_workers=cores if processes else 1,
            threads_per_worker=1 if processes else cores,
            processes=processes,
            protocol="tcp://",
            host=_LOOPBACK,
            dashboard_address=f"{_LOOPBACK}:0",
            worker_dashboard_address=f"{_LOOPBACK}:0",
            scheduler_kwargs={"dashboard": False},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@contextmanager
def _dialled(address: str) -> Iterator[Client]:
    # Dask logs each retry with a traceback. The one message of ours says all that they would.
    levels = {log: log.level for log in map(logging.getLogger, _CHATTY)}
    for log in levels:
        log.setLevel(logging.CRITICAL)
    try:
        with dask.config.set(_DIALLED):
            client = _dial(address)
            try:
                yield client
            finally:
                with suppress(OSError):
                    client.close(timeout=_PATIENCE)
    finally:
        for log, level in levels.items():
            log.setLevel(level)


def _dial(address: str) -> Client:
    try:
        return Client(address, timeout=_PATIENCE, set_as_default=False)
    except (ValueError, TypeError, RuntimeError, AssertionError, FileNotFoundError) as error:
        fix = "Write tcp://HOST:PORT, or for tls:// set Dask's TLS settings."
        raise InputError(f"--scheduler {address}: {str(error).partition('. ')[0]}. {fix}") from None
    except OSError:
        raise JobError(f"no scheduler answered at {address} within {_PATIENCE} s") from None
