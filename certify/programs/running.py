"""A client's program while it runs. Nothing here waits without a limit."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any, Self

import psutil

from certify.interrupts import stop_if_interrupted
from certify.programs import supervisor

DEFAULT_TIMEOUT = 20.0
LONGEST_LINE = 1 << 20
_ENOUGH, _MOST_WAITING, _PIPE, _ERRORS_KEPT = 1 << 18, 1 << 20, 1 << 16, 1000


@dataclass(frozen=True)
class Launch:
    command: tuple[str, ...]
    folder: str
    """The working directory."""
    timeout: float
    """In seconds: how long the program may give nothing."""


class RunningProgram:
    """A context manager. The program is sent `text`, and then the end of its input."""

    def __init__(self, launch: Launch, text: Any = b"") -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", supervisor.__file__, str(os.getpid()), *launch.command],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=launch.folder,
            start_new_session=True,
        )
        self._waiting, self._errors = bytearray(), b""
        self._change, self._ended, self._closed = threading.Condition(), False, False
        self._threads = [
            threading.Thread(target=work, args=arguments, daemon=True)
            for work, arguments in (
                (self._send, (self._process.stdin, text)),
                (self._take_output, (self._process.stdout,)),
                (self._take_errors, (self._process.stderr,)),
            )
        ]
        for thread in self._threads:
            thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def read(self) -> bytes | None:
        """What it has written in the last moments, which may be nothing. None at the end."""
        stop_if_interrupted()
        with self._change:
            self._change.wait_for(lambda: self._ended or len(self._waiting) >= _ENOUGH, 0.02)
            taken = bytes(self._waiting)
            self._waiting.clear()
            self._change.notify_all()
            return None if self._ended and not taken else taken

    def ending(self, seconds: float = 1) -> str | None:
        """How it has failed, if it ends so soon with any exit code but 0."""
        with suppress(subprocess.TimeoutExpired):
            if code := self._process.wait(seconds):
                with suppress(ValueError):
                    return f"was killed by {signal.Signals(code - supervisor.BY_SIGNAL).name}"
                return f"ended with exit code {code}"
        return None

    def close(self) -> str:
        """Ends it, with all that it started. Gives the end of its standard error."""
        with self._change:
            self._closed = True
            self._change.notify_all()
        if sys.platform == "win32":  # there the supervisor cannot catch the signal
            with suppress(psutil.Error):
                supervisor.end_descendants(psutil.Process(self._process.pid))
        self._process.terminate()
        try:
            self._process.wait(10)
        except subprocess.TimeoutExpired:
            supervisor.end_descendants(psutil.Process(self._process.pid))
            self._process.kill()
        for thread in self._threads:
            thread.join(1)
        return self._errors.decode(errors="replace").strip()

    def _send(self, pipe: IO[bytes], text: Any) -> None:
        left = memoryview(text)
        with suppress(OSError), pipe:  # its replies show whether it stopped listening too soon
            while left:
                left = left[pipe.write(left) :]

    def _take_output(self, pipe: IO[bytes]) -> None:
        with pipe:
            while not self._closed and (taken := pipe.read(_PIPE)):
                with self._change:
                    self._waiting += taken
                    if len(self._waiting) >= _ENOUGH:
                        self._change.notify_all()
                    self._change.wait_for(
                        lambda: self._closed or len(self._waiting) < _MOST_WAITING
                    )
                if len(taken) < _PIPE // 16:  # a read for each flushed line would cost far more
                    time.sleep(0.0005)
            with self._change:
                self._ended = True
                self._change.notify_all()
            self._process.wait()  # or a closed pipe would put a traceback in its standard error

    def _take_errors(self, pipe: IO[bytes]) -> None:
        with pipe:
            while taken := pipe.read(_PIPE):
                self._errors = (self._errors + taken)[-_ERRORS_KEPT:]
