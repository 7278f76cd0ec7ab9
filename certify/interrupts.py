"""Ctrl-C that cannot be lost.

Python raises KeyboardInterrupt wherever it happens to be. In a finalizer or a callback from C the
exception is dropped, and some libraries turn it into another. So the signal is also remembered.
"""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from certify.errors import JobError

_thread = threading.local()
"""Python handles signals in the main thread, and only a job in that thread is to stop."""


def stop_if_interrupted() -> None:
    if getattr(_thread, "interrupted", False):
        raise KeyboardInterrupt
    if (is_dropped := getattr(_thread, "is_dropped", None)) and is_dropped():
        raise JobError("the job that this task was for has stopped")


@contextmanager
def stopping_once(is_dropped: Callable[[], bool]) -> Iterator[None]:
    """For a worker's thread. A long task ends early if nobody waits for it any more."""
    _thread.is_dropped = is_dropped
    try:
        yield
    finally:
        _thread.is_dropped = None


@contextmanager
def remembering_interrupts() -> Iterator[None]:
    """After Ctrl-C, this block can only end in KeyboardInterrupt. A caller's own handler for the
    signal is left as it is."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    report_dropped = sys.unraisablehook

    def report_others(dropped: Any) -> None:
        if dropped.exc_type is not KeyboardInterrupt:
            report_dropped(dropped)

    try:
        sys.unraisablehook = report_others
        signal.signal(signal.SIGINT, _interrupt)
        yield
    except KeyboardInterrupt:
        raise
    except BaseException:
        stop_if_interrupted()
        raise
    else:
        stop_if_interrupted()
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.unraisablehook = report_dropped
        _thread.interrupted = False


def _interrupt(number: int, frame: object) -> None:
    _thread.interrupted = True
    raise KeyboardInterrupt
