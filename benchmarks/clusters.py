"""A real cluster on loopback."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from benchmarks.measure import Bench

_DASK = (sys.executable, "-m", "dask")
_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@contextmanager
def cluster(
    bench: Bench, workers: int = 2, settings: Path | None = None
) -> Iterator[tuple[str, list[psutil.Popen]]]:
    """A scheduler and its workers. Gives its address and the processes, scheduler first. They are
    as Dask ships them, but for a file of `settings`."""
    env = os.environ | ({"DASK_CONFIG": str(settings)} if settings else {})
    file = bench.scratch / f"scheduler-{time.monotonic_ns()}.json"
    with ExitStack() as stack:

        def start(*words: str | Path) -> psutil.Popen:
            process = psutil.Popen([*_DASK, *words, *_LOOPBACK], stderr=subprocess.DEVNULL, env=env)
            stack.callback(lambda: process.poll() is None and (process.kill(), process.wait()))
            return process

        processes = [start("scheduler", "--port=0", "--scheduler-file", file)]
        while not (file.exists() and file.read_text().endswith("}")):
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        processes += [
            start("worker", address, "--nthreads=1", "--no-nanny") for _ in range(workers)
        ]
        yield address, processes
