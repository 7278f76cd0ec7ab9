"""A stock scheduler and workers, as real processes on loopback."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

from distributed import Client

DASK = [sys.executable, "-m", "dask"]
QUIET = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def process(*command):
    started = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield started
    finally:
        started.kill()
        started.wait()


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return found


@contextmanager
def scheduler(folder, *flags):
    file = folder / f"scheduler-{time.monotonic_ns()}.json"
    with process(
        *DASK, "scheduler", *QUIET, "--port=0", "--scheduler-file", file, *flags
    ) as started:
        wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        started.address = json.loads(file.read_text())["address"]
        yield started


def worker(address, *flags):
    return process(*DASK, "worker", address, *QUIET, "--nthreads=1", "--no-nanny", *flags)


def wait_for_workers(address, count):
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(count, timeout=120)
