"""The first output of a run of a program, without the parts that do not depend on its seed."""

import hashlib
import math
import re
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import islice
from operator import eq, gt, lt
from typing import Any

from certify.errors import JobError
from certify.jobs.collect.output import Amount
from reports.programs import Start

_LINES, _BYTES, _LEAST_LINES, _LEAST_BYTES = 4096, 1 << 16, 32, 64
_SECONDS, _FEW = 1.0, 16
"""After so long, a slow program's opening may be so many times shorter."""
_LEAST_BITS, _LONGEST_CYCLE = 40, 256
_TEXT = re.compile(rb"[^\x00-\x08\x0e-\x1a]*")
_FIELD, _COMMENT = re.compile(rb"\w[\w:./+-]*"), re.compile(rb"\s*(#|//|$)")
_UUID = re.compile(rb"(?i)[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}")
_Size = tuple[bool, int]
"""Whether it counts lines, and how many lines or bytes. That is a power of two."""


class RunOpening:
    """Of a run that starts now."""

    def __init__(self, amount: Amount) -> None:
        self.amount = self._left = Amount(_LINES if amount.in_lines else _BYTES, amount.in_lines)
        self.started = self.first_output = datetime.now(UTC)
        self._output, self._since = b"", math.inf
        self.hashes: dict[_Size, str | None] = {}
        """Once it is closed. None where the output varies too little to tell runs apart."""

    def take(self, piece: bytes) -> None:
        if not self._output:
            self.first_output, self._since = datetime.now(UTC), time.monotonic()
        if self._left.count:
            kept, self._left = self._left.cut(piece)
            self._output += kept

    def is_enough(self) -> bool:
        some = (self.amount.count - self._left.count) * _FEW >= self.amount.count
        return not self._left.count or (some and time.monotonic() - self._since > _SECONDS)

    def close(self) -> None:
        """Only the second half of each size is hashed, since the first may hold a banner."""
        output, self._output = self._output, b""
        lines = [e for e in output.split(b"\n")[:-1] if not _COMMENT.match(e)]
        for size in _powers(_LEAST_LINES, len(lines) if _TEXT.fullmatch(output) else 0):
            self.hashes[True, size] = _hash(_random_columns(lines[size // 2 : size]))
        for size in _powers(_LEAST_BYTES, 0 if self.hashes else len(output)):
            self.hashes[False, size] = _hash([output[size // 2 : size]])


def starts_of(openings: Sequence[RunOpening]) -> list[Start]:
    """Compares as much as every run gave."""
    size = max(set.intersection(*({*each.hashes} for each in openings)), default=None)
    hashes = [each.hashes[size] for each in openings] if size else [None]
    if None in hashes:
        raise JobError(
            "the runs' openings are so short, or vary so little, that two could match by chance. "
            f"--restarts needs at least {_LEAST_LINES} lines or {_LEAST_BYTES} bytes of random "
            "output from each run. Have the program print more of it, or leave the flag out."
        )
    return [
        Start(started=each.started, first_output=each.first_output, opening=own)
        for each, own in zip(openings, hashes, strict=True)
    ]


def _powers(least: int, most: int) -> list[int]:
    return [1 << power for power in range(most.bit_length()) if 1 << power >= least]


def _random_columns(lines: Sequence[bytes]) -> list[list[bytes]]:
    """Without counters, clocks and a run's own constants. UUIDs count if nothing else does."""
    columns = defaultdict[tuple[int, int], list[bytes]](list)
    for fields in map(_FIELD.findall, lines):
        for place, field in enumerate(fields):
            columns[len(fields), place].append(field)
    kept = [column for column in columns.values() if not _is_ordered(column)]
    return [column for column in kept if not _UUID.fullmatch(column[0])] or kept


def _is_ordered(column: Sequence[bytes]) -> bool:
    """It may turn back now and then, as the time of day does at midnight."""
    values: Sequence[Any]
    try:
        values = [*map(float, column)]
    except ValueError:
        values = column
    turns = min(sum(map(order, values, values[1:])) for order in (lt, gt))
    return turns <= 1 + len(values) // 200


def _hash(columns: Sequence[Sequence[Any]]) -> str | None:
    if sum(map(_least_bits, columns)) < _LEAST_BITS:
        return None
    return hashlib.sha256(repr(columns).encode()).hexdigest()


def _least_bits(column: Sequence[Any]) -> float:
    """As if each value were as likely as the commonest. A column that goes round has none."""
    periods = range(1, min(len(column) // 2, _LONGEST_CYCLE) + 1)
    if any(all(map(eq, column, islice(column, period, None))) for period in periods):
        return 0
    return len(column) * math.log2(len(column) / max(Counter(column).values()))
