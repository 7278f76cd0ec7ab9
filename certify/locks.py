"""Keeps two jobs out of one folder. A lock dies with its process, so a killed job can resume."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

LOCK = ".lock"
_BEAT = 2.0
"""Seconds between renewals of a lease."""
_BEATS_MISSED = 5


class HeldError(Exception):
    """Another job has the folder."""


@contextmanager
def file_lock(folder: Path) -> Iterator[threading.Event]:
    """The event is never set: the operating system does not take a lock away."""
    lock = FileLock(folder / LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise HeldError from None
    try:
        yield threading.Event()
    finally:
        with suppress(OSError):
            (folder / LOCK).unlink()
        lock.release()


@contextmanager
def lease(system: Any, folder: str) -> Iterator[threading.Event]:
    """For object stores, which have no locks. The holder rewrites a small object every few seconds.

    One that stops changing is abandoned, which takes no agreement between clocks. The event is set
    if another job has taken the lease over.
    """
    path, owner = f"{folder}/{LOCK}", secrets.token_hex(8).encode()

    def holder() -> bytes | None:
        try:
            return bytes(system.cat_file(path))
        except FileNotFoundError:
            return None

    if (before := holder()) is not None:
        for _ in range(_BEATS_MISSED):
            time.sleep(_BEAT)
            if holder() not in (before, None):
                raise HeldError
        system.pipe_file(path, owner)
        time.sleep(_BEAT)  # of two that take over at once, only the later writer goes on
    else:
        try:
            system.pipe_file(path, owner, mode="create")
        except FileExistsError:
            raise HeldError from None
    if holder() != owner:
        raise HeldError

    done, lost = threading.Event(), threading.Event()

    def renew() -> None:
        while not done.wait(_BEAT):
            # Not every library's errors are an OSError. The job's own writes will report an outage.
            with suppress(Exception):
                if not (holder() or owner).startswith(owner):
                    return lost.set()
                system.pipe_file(path, owner + b" " + secrets.token_hex(8).encode())
        return None

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield lost
    finally:
        done.set()
        renewer.join(_BEAT)
        with suppress(Exception):  # the lease then expires
            if not lost.is_set():
                system.rm_file(path)
