"""Runs a client's program, and ends all that it started once it, or the job, has gone.

This is a process of its own, so that it still does so if certify is killed. It imports nothing of
ours, so that it starts quickly. Its arguments are the job's process id, and then the command.
"""

import ctypes
import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil

CANNOT_START, BY_SIGNAL = 127, 128
_PR_SET_CHILD_SUBREAPER = 36


def end_descendants(process: psutil.Process) -> None:
    """One may start another just before it is killed, so this looks again until none is left."""
    with suppress(psutil.Error):
        killed = True
        while killed:
            killed = False
            for each in process.children(recursive=True):
                with suppress(psutil.Error):
                    if each.status() != psutil.STATUS_ZOMBIE:
                        each.kill()
                        killed = True


def _supervise(job: int, command: list[str]) -> int:
    parent, stopped = os.getppid(), list[int]()
    signal.signal(signal.SIGTERM, lambda number, frame: stopped.append(number))
    if sys.platform == "linux":  # a program's orphans then become our children
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        program = subprocess.Popen(command, start_new_session=True)
    except OSError as error:
        print(f"{command[0]} cannot be started: {error.strerror}", file=sys.stderr)
        return CANNOT_START
    os.close(0)
    os.close(1)
    while not stopped and os.getppid() == parent and psutil.pid_exists(job):
        with suppress(subprocess.TimeoutExpired):
            program.wait(0.02)
            break
    end_descendants(psutil.Process())
    code = program.wait()
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(program.pid, signal.SIGKILL)
        with suppress(ChildProcessError):
            while True:
                os.wait()
    return code if code >= 0 else BY_SIGNAL - code


if __name__ == "__main__":
    sys.exit(_supervise(int(sys.argv[1]), sys.argv[2:]))
