"""So many bytes or lines of what a program prints."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from certify.errors import JobError
from certify.programs.running import LONGEST_LINE, Launch, RunningProgram
from reports.wording import plural


class Amount(NamedTuple):
    count: int  # type: ignore[assignment]
    in_lines: bool

    def cut(self, piece: bytes) -> tuple[bytes, "Amount"]:
        """As much of the piece as belongs to this amount, and what is then left of it.

        >>> Amount(2, in_lines=True).cut(b"a\\nb\\nc")
        (b'a\\nb\\n', Amount(count=0, in_lines=True))
        """
        size = piece.count(b"\n") if self.in_lines else len(piece)
        if size >= self.count:
            rest = piece.split(b"\n", self.count)[-1] if self.in_lines else piece[self.count :]
            piece = piece[: len(piece) - len(rest)]
        return piece, self._replace(count=max(0, self.count - size))

    def __str__(self) -> str:
        return plural(self.count, "line" if self.in_lines else "byte")


def output_of(
    launch: Launch, wanted: Amount, needed: Amount, is_enough: Callable[[], bool]
) -> Iterator[bytes]:
    """Once it has given what is `needed`, the program may end by itself, and is stopped if that
    `is_enough`. Raises JobError."""
    left, line, since, fault = wanted, 0, time.monotonic(), None
    with RunningProgram(launch) as program:
        while left.count and not fault and (more := program.read()) is not None:
            before, (piece, left) = left, left.cut(more)
            if left != before:
                since = time.monotonic()
            elif time.monotonic() - since > launch.timeout:
                fault = f"gave {'no whole line' if line else 'nothing'} for {launch.timeout:g} s"
            line = len(piece) - piece.rfind(b"\n") - 1 + (0 if b"\n" in piece else line)
            if wanted.in_lines and line > LONGEST_LINE:
                fault = f"wrote a line of over {LONGEST_LINE:,} bytes. For raw output, use --bytes"
            yield from filter(None, [piece])
            if wanted.count - left.count >= needed.count and is_enough():
                return
        got = wanted._replace(count=wanted.count - left.count)
        if left.count and not fault:
            unended = wanted.in_lines and line > 0
            fault = program.ending() or ("ended" if got.count + unended < needed.count else None)
        if fault:
            errors = " ".join(program.close().split()) or "nothing"
            raise JobError(
                f"after {got} of {needed}, the program {fault}. Its standard error ends: {errors}."
            )
