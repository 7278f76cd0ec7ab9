"""--order-by: put rows in the order of a column of numbers or dates."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal

import numpy as np

from certify.inputs.cells import Cells, strings
from certify.inputs.data import RowFile, Rows
from certify.inputs.dates import UNREAD, both_readings
from certify.inputs.decimals import UNCLEAR
from certify.inputs.faults import Fault, quoted
from certify.inputs.limits import MAX_KEY_BYTES, MAX_ORDERED_BYTES, MAX_ORDERED_ROWS
from certify.inputs.numerals import NUMBER, tidy
from certify.scratch.files import Scratch, Stored
from rng.arrays import Array

_BLOCK_BYTES = 32 << 20
_KEY = np.dtype([("pair", "i8", 2), ("line", "i8"), ("written", f"S{MAX_KEY_BYTES}")])
"""A date is kept as its two readings, day first and month first. A number is kept as its whole part
and its fraction, so that no long identifier is rounded."""


def is_key_number(text: str) -> bool:
    return bool(NUMBER.fullmatch(tidy(text[:100]).replace(",", ".")))


def keys_in(cells: Cells, are_dates: bool, date_format: str | None) -> Array:
    keys = np.empty(len(cells), _KEY)
    keys["line"], keys["written"] = cells.lines, [each.encode() for each in strings(cells.text)]
    if (empty := keys["written"] == b"").any():
        raise cells.fault(int(empty.argmax()), "is empty, so --order-by cannot place its row.")
    keys["pair"] = both_readings(cells, date_format) if are_dates else cells.each(_number, np.int64)
    return keys


def _number(text: str) -> tuple[int, int]:
    exact = Decimal(tidy(text).replace(",", ".")) if is_key_number(text) else Decimal(2**63)
    if abs(whole := math.floor(exact)) >= 2**63:
        raise ValueError(
            "is not a 64-bit number. Correct it, or name another column with --order-by."
        )
    return whole, int((exact - whole) * 10**18)


def check_size(rows: int, size: int) -> None:
    if rows > MAX_ORDERED_ROWS or size > MAX_ORDERED_BYTES:
        raise Fault(
            f"--order-by sorts at most {MAX_ORDERED_ROWS:,} rows, and {MAX_ORDERED_BYTES >> 30} "
            "GiB of values. Sort the file first, and leave out --order-by."
        )


def in_order(
    rows: RowFile,
    values: int,
    keys: Sequence[tuple[int, Stored[Array]]],
    are_dates: bool,
    scratch: Scratch,
) -> tuple[Rows, Rows, Rows, str]:
    """The rows, sorted; each one's place in the file; its key; and how the keys were read."""
    every = np.concatenate([_below(line, each.load()) for line, each in keys])
    order, how = _by_dates(every) if are_dates else (_by_numbers(every), "numbers")
    first, each = rows.read(0, 1), values // len(order)
    per_draw = first.shape[1] if first.ndim > 1 else 1
    # So many of the file's rows make whole draws.
    step = per_draw * max(1, _BLOCK_BYTES // (first.nbytes * each))
    draws = step * each // per_draw

    def blocks() -> Iterator[memoryview]:
        # A pass over the input for each block of output: slower than a map, but bounded.
        for start in range(0, len(order), step):
            wanted = order[start : start + step]
            block = np.empty((len(wanted), first.size * each // per_draw), first.dtype)
            for at in np.unique(wanted // step).tolist():
                here, read = wanted // step == at, rows.read(at * draws, draws)
                block[here] = read.reshape(-1, block.shape[1])[wanted[here] % step]
            yield block.data

    def stored(array: Array) -> Rows:
        return Rows(scratch.write([array.view(np.uint8)]), array.dtype.str, (), len(array))

    ordered = Rows(scratch.write(blocks()), first.dtype.str, first.shape[1:], values // per_draw)
    return ordered, stored(order), stored(every["written"][order]), how


def _below(line: int, keys: Array) -> Array:
    keys["line"] += line
    return keys


def _by_numbers(keys: Array) -> Array:
    order, written = np.lexsort(keys["pair"].T[::-1]), keys["written"]
    short = np.strings.isdigit(written) & (np.strings.str_len(written) <= 3)
    if (
        short.any()
        and not short.all()
        and all(UNCLEAR.fullmatch(e.decode()) for e in written[~short])
    ):
        row = int(short.argmin())  # 999 stands beside 1,000, and no cell shows what the mark is
        raise Fault(
            f"{quoted(written[row])} could hold a decimal mark or a thousands separator, so "
            "--order-by cannot place its row. Save the column without separators.",
            int(keys["line"][row]),
        )
    return order


def _by_dates(keys: Array) -> tuple[Array, str]:
    def fault(row: int, complaint: str) -> Fault:
        cause = f"{quoted(keys['written'][row])} {complaint}"
        return Fault(
            f"{cause}. Write all dates as YYYY-MM-DD, or pass --date-format.",
            int(keys["line"][row]),
        )

    unread = keys["pair"] == UNREAD
    if not (ways := [way for way in (0, 1) if not unread[:, way].any()]):
        raise fault(
            unread.argmax(axis=0).max(),
            "has its day and month the other way round from earlier dates",
        )
    orders = [np.argsort(keys["pair"][:, way], kind="stable") for way in ways]
    if not (differ := keys["pair"][:, 0] != keys["pair"][:, 1]).any():
        return orders[0], "dates"
    if len(ways) == 1:
        return orders[0], f"dates, {('day', 'month')[ways[0]]} first"
    if not np.array_equal(orders[0], orders[1]):
        raise fault(
            int(differ.argmax()),
            "may have the day or the month first, and no other date settles it",
        )
    return orders[0], "dates, which sort alike with the day or the month first"
