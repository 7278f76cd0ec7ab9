"""Times, as microseconds since 1970 in UTC. Zero stands for none."""

import re
from dataclasses import dataclass
from datetime import date
from fractions import Fraction

import numpy as np

from certify.inputs.dates import readings
from certify.logs.cells import Cells
from rng.arrays import Array, Bytes
from rng.jit import index, inline, kernel

SECOND = 10**6
DAY = 86_400 * SECOND
_EPOCH = date(1970, 1, 1).toordinal()
_FIRST_YEAR, _LAST_YEAR = 1971, 2199
_MONTH_STARTS = np.arange("1971-01", "2200-02", dtype="M8[M]").astype("M8[D]").astype(np.int64)
_SPREADSHEET_EPOCH = 25_569
_UNREAD = -1
_DASH, _COLON, _POINT, _PLUS, _SPACE, _T, _Z, _ZERO = b"-:.+ TZ0"
_NOT_A_TIME = "is not a date and time. Write one such as 2024-03-01 14:05:09."


@dataclass
class TimestampParser:
    """Reads one file's times. 01/02/2024 is read in the order that its other dates show."""

    order: int | None = None
    """0 for the day first, 1 for the month first."""

    def read(self, cells: Cells) -> Array:
        values = _iso(cells.text, cells.starts, cells.stops)
        if not len(rows := np.flatnonzero(values == _UNREAD)):
            return values
        both = cells.only(rows).each(_both_ways, np.int64)
        if self.order is None and (both == _UNREAD).any():
            self.order = int(both[(both == _UNREAD).any(axis=1).argmax(), 0] == _UNREAD)
        if self.order is None and (differ := both[:, 0] != both[:, 1]).any():
            fix = "Pass --dates day-first or --dates month-first."
            raise cells.fault(rows[differ.argmax()], f"could be either of two dates. {fix}")
        values[rows] = both[:, self.order or 0]
        if (values == _UNREAD).any():
            first = ("day", "month")[self.order or 0]
            raise cells.fault(
                int(values.argmin()), f"does not have the {first} first. Write all dates alike."
            )
        return values


def _both_ways(text: str) -> tuple[int, ...]:
    if not text:
        return 0, 0
    found: list[int | None]
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        days = Fraction(text.replace(",", ".")) - _SPREADSHEET_EPOCH
        found = [round(days * 86_400_000) * 1000] * 2
    elif re.fullmatch(r"\d{9,10}([.,]\d+)?|\d{13}", text):
        unit = 1000 if len(text) == 13 and text.isdigit() else SECOND
        found = [round(Fraction(text.replace(",", ".")) * unit)] * 2
    else:
        text = re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)(?=$|[ T]\d\d?:)", r"\1-\2-\3", text)
        found = [None if each is None else each - _EPOCH * DAY for each in readings(text)]
    latest = int(_MONTH_STARTS[-1]) * DAY
    timestamps = tuple(each if each and DAY < each < latest else _UNREAD for each in found)
    if max(timestamps) == _UNREAD:
        raise ValueError(_NOT_A_TIME)
    return timestamps


@inline
def _two(text: Bytes, at: int) -> int:
    """Two digits, or a number far below zero."""
    tens, units = int(text[index(at)] - _ZERO), int(text[index(at + 1)] - _ZERO)
    return 10 * tens + units if 0 <= tens <= 9 and 0 <= units <= 9 else -100_000


@kernel
def _iso(text: Bytes, starts: Array, stops: Array) -> Array:
    """2024-03-01 14:05:09, with any decimals and zone."""
    values = np.full(len(starts), _UNREAD, np.int64)
    for row in range(len(starts)):
        at, stop = starts[row], stops[row]
        if stop - at < 19 or text[at + 4] != _DASH or text[at + 7] != _DASH:
            continue
        if text[at + 10] not in (_T, _SPACE) or text[at + 13] != _COLON or text[at + 16] != _COLON:
            continue
        year, month = 100 * _two(text, at) + _two(text, at + 2), _two(text, at + 5)
        hour, minute, second = _two(text, at + 11), _two(text, at + 14), _two(text, at + 17)
        if not (_FIRST_YEAR <= year <= _LAST_YEAR and 1 <= month <= 12):
            continue
        month += 12 * (year - _FIRST_YEAR) - 1
        day = _MONTH_STARTS[month] + _two(text, at + 8) - 1
        if not (_MONTH_STARTS[month] <= day < _MONTH_STARTS[month + 1]):
            continue
        if not (0 <= hour < 24 and 0 <= minute < 60 and 0 <= second < 60):
            continue
        moment, at, step = (
            day * DAY + ((hour * 60 + minute) * 60 + second) * SECOND,
            at + 19,
            SECOND,
        )
        if at < stop and text[at] == _POINT:
            at += 1
            while at < stop and _ZERO <= text[at] <= _ZERO + 9:
                step //= 10
                moment, at = moment + step * (text[at] - _ZERO), at + 1
        if stop - at == 6 and text[at] in (_PLUS, _DASH) and text[at + 3] == _COLON:
            zone = 60 * _two(text, at + 1) + _two(text, at + 4)
            if zone >= 0:
                values[row] = moment - zone * 60 * SECOND * (1 if text[at] == _PLUS else -1)
        elif at == stop or (at == stop - 1 and text[at] == _Z):
            values[row] = moment
    return values
