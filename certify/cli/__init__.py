"""The command line's start and end. Exit 1 means FAIL, so nothing else may end with it."""

import ctypes
import gc
import os
import signal
import sys
import threading
import traceback
import warnings
from contextlib import suppress

from certify.cli.exits import Exit, complain, drop_unwritten_output, tell
from certify.errors import InputError, JobError, SeveralLines, is_storage_error
from certify.interrupts import remembering_interrupts
from reports.wording import printable

_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD = -1, -2, -3
_SECONDS_TO_START = 2


def set_up_process() -> None:
    # A block is one task on one core. A library's own threads would only fight over the others.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # glibc would hand each block's arrays back to the system, which clears them again for the next.
    with suppress(AttributeError, OSError, TypeError):  # other C libraries
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 256 << 20)
        mallopt(_M_TOP_PAD, 64 << 20)


def set_up_worker() -> None:
    set_up_process()
    gc.set_threshold(50_000)  # the compiler makes very many objects
    # Ctrl-C is for the client, which stops its workers.
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def program() -> None:
    """`main`, in a process of its own.

    Starting makes very many objects that all stay in use. Python would search them for garbage
    several times over, and again at the end, which takes much of a small job's time.
    """
    gc.disable()
    timer = threading.Timer(_SECONDS_TO_START, _collect_new_garbage)
    timer.daemon = True
    timer.start()
    try:
        main()
    finally:
        gc.freeze()


def _collect_new_garbage() -> None:
    gc.freeze()
    gc.enable()


def main() -> None:
    set_up_process()
    warnings.filterwarnings("ignore", module="pyhanko")  # its deprecations are not the user's
    warnings.showwarning = lambda message, *_, **__: complain(f"warning: {message}")
    try:
        with remembering_interrupts():
            code = _run_command()
    except BaseException as error:  # a panic in a library written in Rust is not an Exception
        code = _explain(error)
    drop_unwritten_output()
    sys.exit(code)


def _run_command() -> Exit:
    # Imported here, because Python itself exits 1 if a library is missing.
    from certify.cli.commands import app

    try:
        # On Windows, Click would expand wildcards and variables in seeds and patterns too.
        app(prog_name="certify", windows_expand_args=False)
    except SystemExit as stop:
        if isinstance(stop.code, Exit) or stop.code in (0, Exit.BAD_INPUT, Exit.INTERRUPTED):
            return Exit(stop.code)
        # Typer exits 1 on an EOFError or a broken pipe, and any library may call sys.exit.
        if stop.__context__ is None:
            raise
        raise stop.__context__ from stop.__context__.__cause__
    return Exit.PASS


def _explain(error: BaseException) -> Exit:
    if isinstance(error, KeyboardInterrupt):
        return Exit.INTERRUPTED
    if isinstance(error, InputError):
        first, *others = str(error).split("\n") if isinstance(error, SeveralLines) else [str(error)]
        complain(first)
        for line in others:
            tell(printable(line))
        return Exit.BAD_INPUT
    if isinstance(error, JobError | OSError):
        complain(str(error))
    elif is_storage_error(error):
        complain(f"the object store failed: {error}")
    elif isinstance(error, MemoryError):
        complain("there is not enough memory. Try fewer --workers.")
    else:
        tell("".join(traceback.format_exception(error)).rstrip())
        complain("this is a fault in certify. Please report it, with the lines above.")
    return Exit.UNFINISHED
