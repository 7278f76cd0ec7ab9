"""Exit codes and last words. This needs no library, so it works when one is broken."""

import os
import sys
from contextlib import suppress
from enum import IntEnum

from reports.wording import printable


class Exit(IntEnum):
    PASS = 0
    FAIL = 1
    BAD_INPUT = 2
    INCONCLUSIVE = 3
    UNFINISHED = 4
    INTERRUPTED = 130


def tell(text: str) -> None:
    """On standard error. If nobody listens there, the job and its exit code stay the same."""
    with suppress(OSError):
        print(text, file=sys.stderr, flush=True)


def complain(message: str) -> None:
    tell(f"certify: {printable(message)}")


def drop_unwritten_output() -> None:
    """Python flushes once more on its way out, and exits 120 if that fails."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
