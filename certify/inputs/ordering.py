"""Put rows in the order of a column of numbers or dates."""

import math
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import numpy as np

from certify.inputs.data import Array, Data, Rows, new_file
from certify.inputs.dates import readings
from certify.inputs.faults import Fault, quoted
from certify.inputs.limits import MAX_KEY_BYTES, MAX_ORDERED_BYTES, MAX_ORDERED_ROWS
from certify.inputs.numerals import NUMBER, tidy

_BLOCK_BYTES = 32 << 20
_SORT_FIRST = "Sort the file first, and leave out --order-by."


class Keys:
    """Collects a key for each row.

    A date is kept as its two readings, day first and month first. A number is kept as its whole
    part and its fraction, so that no long identifier is rounded.
    """

    def __init__(self, label: str, scratch: Path) -> None:
        self.written = Rows(new_file(scratch), f"S{MAX_KEY_BYTES}", (), 0)
        self._label = label
        self._pairs: list[Array] = []
        self._dates: bool | None = None
        self._possible = [True, True]
        self._ambiguous: tuple[str, int] | None = None

    def add(self, cells: list[bytes], lines: list[int]) -> None:
        cells = [cell.strip() for cell in cells]
        self.written = replace(self.written, count=self.written.count + len(cells))
        if self.written.count > MAX_ORDERED_ROWS:
            raise Fault(f"--order-by sorts at most {MAX_ORDERED_ROWS:,} rows. {_SORT_FIRST}")
        pairs = [
            self._pair(cell.decode(errors="replace"), line)
            for cell, line in zip(cells, lines, strict=True)
        ]
        self._pairs.append(np.array(pairs, np.int64).reshape(-1, 2))
        with self.written.path.open("ab") as file:
            file.write(np.array(cells, self.written.dtype).tobytes())

    def _pair(self, text: str, line: int) -> tuple[int, int]:
        if not self._dates and NUMBER.fullmatch(number := tidy(text[:100]).replace(",", ".")):
            self._dates = False
            exact = int(number) if number.isdigit() else Decimal(number)
            if abs(whole := math.floor(exact)) < 2**63:
                return whole, int((exact - whole) * 10**18)
        one, other = (None, None) if self._dates is False else readings(text)
        if one is None and other is None:
            like = {None: "a number or a date", False: "a 64-bit number", True: "a date"}[
                self._dates
            ]
            raise Fault(
                f"{quoted(text)} under {self._label} is not {like}. "
                "Correct it, or name another column with --order-by.",
                line,
            )
        self._dates = True
        self._possible = [
            self._possible[0] and one is not None,
            self._possible[1] and other is not None,
        ]
        if not any(self._possible):
            raise Fault(
                f"{quoted(text)} has its day and month the other way round from earlier dates. "
                "Write all dates as YYYY-MM-DD.",
                line,
            )
        if one != other and self._ambiguous is None:
            self._ambiguous = text, line
        return one or 0, other or 0

    def order(self) -> tuple[Array, str]:
        """The rows' places in sorted order, and how the keys were read."""
        pairs = np.concatenate(self._pairs)
        self._pairs.clear()
        if not self._dates:
            return np.lexsort(pairs.T[::-1]), "numbers"
        reading = self._possible.index(True)
        order = np.argsort(pairs[:, reading], kind="stable")
        if self._ambiguous is None:
            return order, "dates"
        if not all(self._possible):
            return order, f"dates, {('day', 'month')[reading]} first"
        if not np.array_equal(order, np.argsort(pairs[:, 1], kind="stable")):
            text, line = self._ambiguous
            raise Fault(
                f"{quoted(text)} may have the day or the month first, and no date under "
                f"{self._label} settles it. Write the dates as YYYY-MM-DD.",
                line,
            )
        return order, "dates, which sort alike with the day or the month first"


def in_order(data: Data, keys: Rows, order: Array, row_length: int, scratch: Path) -> Data:
    size = data.rows.row_bytes * data.rows.count
    if size > MAX_ORDERED_BYTES:
        raise Fault(
            f"--order-by sorts at most {MAX_ORDERED_BYTES >> 30} GiB of values. {_SORT_FIRST}"
        )
    unsorted = Rows(data.rows.path, f"V{size // len(order)}", (), len(order))
    step = max(1, _BLOCK_BYTES // unsorted.row_bytes)
    path = new_file(scratch)
    with path.open("wb") as file:
        # A pass over the input for each block of output: slower than a map, but bounded.
        for start in range(0, len(order), step):
            wanted = order[start : start + step]
            block = np.empty(len(wanted), unsorted.dtype)
            for first in range(0, len(order), step):
                here = (wanted >= first) & (wanted < first + step)
                if here.any():
                    block[here] = unsorted.read(first, step)[wanted[here] - first]
            file.write(block.tobytes())
    data.rows.path.unlink()
    places = Rows(new_file(scratch), "<u4", (), len(order))
    places.path.write_bytes(order.astype(places.dtype).tobytes())
    origins = replace(data.origins, order=places, keys=keys, row_length=row_length)
    return replace(data, rows=replace(data.rows, path=path), origins=origins)
