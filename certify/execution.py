"""Blocks on a Dask cluster. Nothing else in the product knows of Dask."""

import logging
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any, TypeAlias, TypeVar

import dask
from dask.system import CPU_COUNT
from distributed import Client, Future, KilledWorker, LocalCluster
from distributed.comm.core import CommClosedError

from certify.errors import InputError, JobError

Tally = TypeVar("Tally")
Scheduler: TypeAlias = str | Client

_PATIENCE = 10
"""Seconds to wait for a scheduler to answer, or for a first worker."""
_TASKS_PER_THREAD = 3
_LOOPBACK = "127.0.0.1"
_EMBEDDED = {
    # Sampling stacks and checking on the event loop cost a busy core several percent.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.tick.limit": "1h",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.scheduler.worker-ttl": None,
}


class Cluster:
    def __init__(self, client: Client, embedded: bool) -> None:
        self._client = client
        self.embedded = embedded
        """Whether workers are sure to see this machine's files."""

    def share(self, value: Any) -> Any:
        """A stand-in that sends `value` to each worker once, rather than with every task."""
        return self._client.submit(_unbox, _Box(value), key=f"share-{uuid.uuid4().hex}")

    def map(
        self, function: Callable[..., Tally], tasks: Iterable[tuple[Any, ...]]
    ) -> Iterator[Tally]:
        """Results in the order of `tasks`, of which only a few per thread exist at any time."""
        waiting: deque[Future[Any]] = deque()
        queue = iter(tasks)
        window, checked = 0, -1.0
        try:
            while True:
                if time.monotonic() - checked > 1:  # workers may join or leave
                    threads = sum(self._client.nthreads().values())
                    window, checked = _TASKS_PER_THREAD * max(1, threads), time.monotonic()
                for arguments in islice(queue, max(0, window - len(waiting))):
                    waiting.append(self._client.submit(function, *arguments, pure=False))
                if not waiting:
                    return
                yield waiting.popleft().result()
        except (CancelledError, CommClosedError, KilledWorker) as error:
            raise JobError(f"the cluster was lost: {error}") from error
        finally:
            for future in waiting:
                future.release()


class _Box:
    """Keeps Dask from searching a large value for tasks."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _unbox(box: _Box) -> Any:
    return box.value


@contextmanager
def connect(workers: int | None, scheduler: Scheduler | None) -> Iterator[Cluster]:
    """The cluster at `scheduler`, or else one inside this process, on loopback only."""
    if workers is not None and scheduler is not None:
        raise InputError("--workers sizes the embedded cluster, so it cannot go with --scheduler")
    if workers is not None and not 1 <= workers <= 1024:
        raise InputError(f"--workers must be from 1 to 1024, not {workers}")
    with ExitStack() as stack:
        if scheduler is None:
            stack.enter_context(dask.config.set(_EMBEDDED))
            embedded = stack.enter_context(_embedded(workers or CPU_COUNT))
            client = stack.enter_context(Client(embedded, set_as_default=False))
        elif isinstance(scheduler, str):
            client = stack.enter_context(_dial(scheduler))
        else:
            client = scheduler
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            raise JobError("the scheduler has no workers. Start one with `dask worker`.") from None
        yield Cluster(client, embedded=scheduler is None)


def _embedded(workers: int) -> LocalCluster:
    # Threads start at once and leave no process behind, and the kernels do not hold the GIL.
    return LocalCluster(
        n_workers=1,
        threads_per_worker=workers,
        processes=False,
        protocol="tcp://",
        host=_LOOPBACK,
        dashboard_address=f"{_LOOPBACK}:0",
        worker_dashboard_address=f"{_LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
        memory_limit=0,
        silence_logs=logging.CRITICAL,
    )


def _dial(address: str) -> Client:
    try:
        return Client(address, timeout=_PATIENCE, set_as_default=False)
    except (ValueError, TypeError) as error:
        raise InputError(f"--scheduler {address}: {error}. Write tcp://HOST:PORT.") from None
    except OSError:
        raise JobError(f"no scheduler answered at {address} within {_PATIENCE} s") from None
