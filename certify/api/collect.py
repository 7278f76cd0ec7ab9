"""certify.collect"""

import os
from collections.abc import Sequence
from pathlib import Path

from certify import options
from certify.api.locations import Location, several
from certify.errors import InputError
from certify.jobs.collect import Amount, collect_output
from certify.pipeline.progress import Progress, quiet
from certify.programs.files import launch_of, program_of
from reports.collected import Collected

_MOST_RESTARTS = 100_000


def collect(
    command: Sequence[Location],
    *,
    out: Location,
    bytes: int | str | None = None,
    lines: int | str | None = None,
    restarts: int | str | None = None,
    artifacts: Sequence[Location] = (),
    timeout: float | None = None,
    progress: Progress | None = None,
) -> Collected:
    """Run the client's generator or simulator, and keep what it prints, with a record beside it.

    `certify.verify` and `certify.audit` find that record, and say who collected the data.

    Args:
        command: The words that start the program. No shell is used.
        out: The file to write. It must not exist.
        bytes: How many bytes to keep, such as 12_000_000 or "12M".
        lines: In place of `bytes`: how many lines, with any header.
        restarts: How many times to start the program in all. The openings of its runs are compared.
        artifacts: Files or folders of the program to hash, beyond those that `command` names.
        timeout: How many seconds the program may give nothing. By default, 20.
        progress: As for `certify.run`.

    Returns:
        The record and its path. Its `findings` hold a "weak-seed" if two runs began alike.

    Raises:
        InputError: An argument cannot be used. The message says what to do.
        JobError: The program crashed, hung or ended too soon.

    Example:
        >>> import sys
        >>> import certify
        >>> code = "import random; random.seed(7); [print(random.random()) for _ in range(999)]"
        >>> command = [sys.executable, "-c", code]
        >>> certify.collect(command, out="fixed.txt", lines=500, restarts=3).findings[0].kind
        'weak-seed'
    """
    if (bytes is None) == (lines is None):
        raise InputError("say how much to collect, with either --bytes or --lines")
    amount = Amount(
        options.count(bytes, "--bytes") if lines is None else options.count(lines, "--lines"),
        in_lines=lines is not None,
    )
    runs = 1 if restarts is None else options.count(restarts, "--restarts")
    if restarts is not None and not 2 <= runs <= _MOST_RESTARTS:
        raise InputError(f"--restarts must be from 2 to {_MOST_RESTARTS:,}, not {restarts}")
    launch = launch_of(command, timeout)
    program = program_of(launch, [*map(os.fspath, several(artifacts))])
    return collect_output(launch, program, Path(out), amount, runs, progress or quiet)
