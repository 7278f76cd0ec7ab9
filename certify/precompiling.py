"""Compiling on all cores, on a first run.

Numba compiles one kernel at a time in a process, however many threads it has. So further processes
do samples of the job's later work, and throw the results away. The job then finds their kernels in
the cache. It never waits for them, and nothing that they do can change a result.
"""

import gc
import hashlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from rng.cache import folder_for

_MOST_PROCESSES = 4
"""Each must load the compiler for itself."""


class WarmUp(NamedTuple):
    """A little work that uses the same kernels as a part of a job."""

    package: str
    """That of the kernels."""
    name: str
    """Once a job has finished this, no later job needs a warm-up of the same name."""
    work: Callable[[], object]

    @property
    def marker(self) -> Path | None:
        folder = folder_for(self.package)
        return folder and folder / f"{hashlib.sha256(self.name.encode()).hexdigest()[:32]}.compiled"


@contextmanager
def precompiling(warm_ups: Iterable[WarmUp], spare_cores: int) -> Iterator[None]:
    """`warm_ups` come in the job's order. They are done from the last, to meet the job half way."""
    by_marker = {each.marker: each.work for each in warm_ups} if spare_cores else {}
    new = {marker: work for marker, work in by_marker.items() if marker and not marker.exists()}
    backwards, processes = [*reversed(new.values())], min(spare_cores, _MOST_PROCESSES, len(new))
    with ExitStack() as stack:
        for number in range(processes):
            with suppress(OSError):  # the job compiles for itself
                process = stack.enter_context(_started(backwards[number::processes]))
                stack.callback(process.kill)
        yield
    for marker in new:
        with suppress(OSError):
            marker.touch()


def _started(work: Sequence[Callable[[], object]]) -> "subprocess.Popen[bytes]":
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    assert process.stdin
    # Twice, so that the other process has read it all before it imports anything.
    pickle.dump(pickle.dumps(work), process.stdin)
    process.stdin.flush()
    return process


def _do_warm_ups() -> None:
    gc.disable()  # the compiler makes much garbage, but this process is soon over
    pickled = pickle.load(sys.stdin.buffer)
    threading.Thread(target=_end_with_the_job, daemon=True).start()
    for work in pickle.loads(pickled):
        work()


def _end_with_the_job() -> None:
    """However the job ends, the system then closes its end of the pipe."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    _do_warm_ups()
