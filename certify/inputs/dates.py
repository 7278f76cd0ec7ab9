"""Dates and times in their usual spellings. 01/02/2024 has two readings, and both are kept."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from fractions import Fraction
from functools import lru_cache, partial

import numpy as np

from certify.inputs.arrow import pa, pc
from certify.inputs.cells import Cells, buffers
from certify.inputs.conventions import Convention
from certify.inputs.faults import quoted
from rng.arrays import Array, Bytes
from rng.jit import index, inline, kernel
from rng.unaligned import load

_MONTHS = (
    "jan ene gen|feb fév fev|mar mär mrz|apr avr abr|may mai mag mei|jun juin giu|"
    "jul juil lug|aug aoû aou ago|sep set|oct okt out ott|nov|dec déc dez dic"
)
_MONTH_OF = {name: at for at, names in enumerate(_MONTHS.split("|"), 1) for name in names.split()}
_NAME = r"(?P<name>[^\W\d_]{3,10})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DATES = [
    re.compile(pattern)
    for pattern in (
        r"(?P<year>[12]\d{3})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)日?",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"(?P<one>\d\d?)/(?P<other>\d\d?)/{_YEAR}",
        # With a short year, 01-02-03 is more likely three dice.
        r"(?P<one>\d\d?)-(?P<other>\d\d?)-(?P<year>[12]\d{3})",
        rf"{_DAY}[-/ ]?{_NAME}[-/, ]*{_YEAR}",
        rf"{_NAME}[-/ ]{_DAY}[-/, ]+{_YEAR}",
    )
]
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +")
_TIME = re.compile(
    r"(?:^|[t_]|,? +)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?(?:([ap])\.?m\.?)?"
    r" ?(?:z|utc|gmt)?(?:([+-])(\d\d):?(\d\d)?)?$"
)
SECOND = 10**6
DAY = 86_400 * SECOND
UNREAD = np.iinfo(np.int64).min
DATE_ORDERS = ("day-first", "month-first")
_EPOCH, _SPREADSHEET_EPOCH = datetime(1970, 1, 1, tzinfo=UTC), 25_569
_MIDNIGHT, (_SPACE, _T) = int.from_bytes(b"00:00:00", "little"), b" T"
_NOT_A_TIME = (
    "is not a date and time. Write one such as 2024-03-01 14:05:09, or pass --date-format."
)

Readings = tuple[int | None, int | None]


def both_readings(cells: Cells, date_format: str | None) -> Array:
    """For each cell, a time with the day first and one with the month first, in microseconds since
    1970 in UTC. A way that is no date gives UNREAD, and an empty cell gives 0."""
    if date_format or not len(cells) or not pa.types.is_string(cells.array.type):
        return _each_cell(cells, date_format)
    firsts, later = _by_day(*buffers(cells.text))
    ways = _each_cell(cells.only(firsts), None).T.repeat(np.diff(firsts, append=len(cells)), axis=1)
    return np.add(ways, later, out=ways, where=ways != UNREAD).T


@kernel
def _by_day(text: Bytes, bounds: Array) -> tuple[Array, Array]:
    """Finds stretches of cells that differ only in a closing hh:mm:ss, so that their date is read
    once. Gives the first row of each, and how long after that each row's time is."""
    firsts, later = np.empty(len(bounds) - 1, np.int64), np.zeros(len(bounds) - 1, np.int64)
    count, opening, last = 0, 0, (0, 0, 0)
    for row in range(len(later)):
        start, stop, day, clock = bounds[row], bounds[row + 1], (0, 0, 0), -1
        if 16 <= stop - start <= 24 and text[index(stop - 9)] in (_SPACE, _T):
            day = stop - start, load(text, start, np.int64), load(text, stop - 16, np.int64)
            clock = _seconds_in(load(text, stop - 8, np.int64))
        if clock >= 0 and day == last:
            later[row] = (clock - opening) * SECOND
        else:
            firsts[count], count, opening = row, count + 1, clock
            last = day if clock >= 0 else (0, 0, 0)
    return firsts[:count], later


@inline
def _seconds_in(word: int) -> int:
    """Since midnight, or -1 unless the word spells a time from 00:00:00 to 23:59:59."""
    digits = word ^ _MIDNIGHT
    stray = (digits | digits + 0x0606000606000606) & ~0x0F0F000F0F000F0F
    pairs = digits * 10 + (digits >> 8)
    hours, minutes, seconds = pairs & 255, pairs >> 24 & 255, pairs >> 48 & 255
    sound = not stray and hours < 24 and max(minutes, seconds) < 60
    return (hours * 60 + minutes) * 60 + seconds if sound else -1


def _each_cell(cells: Cells, date_format: str | None) -> Array:
    typed = pa.types.is_timestamp(cells.array.type) or pa.types.is_date(cells.array.type)
    for zone in (None, "UTC") if typed or not date_format else ():
        with suppress(pa.ArrowInvalid):
            filled = cells.array if typed else cells.text
            if not typed and not pc.min(pc.binary_length(filled)).as_py():
                filled = pc.if_else(pc.equal(filled, ""), None, filled)
            times = filled.cast(pa.timestamp("ns", zone)).view(pa.int64()).fill_null(0).to_numpy()
            return np.broadcast_to((times // 1000)[:, None], (len(times), 2))
    return cells.each(partial(_both_ways, date_format), np.int64)


def times_in(cells: Cells, order: Convention, date_format: str | None) -> Array:
    """As `both_readings`, in the way that the file's other dates show."""
    one, other = both_readings(cells, date_format).T
    if not len(differ := np.flatnonzero(one != other)):
        return np.array(one)
    fits = np.column_stack([one[differ], other[differ]]) != UNREAD
    order.shown |= {way for way in (0, 1) if not fits[:, 1 - way].all()}
    if order.given is not None and not (own := fits[:, order.given]).all():
        first = DATE_ORDERS[order.given].replace("-", " ")
        raise cells.fault(
            differ[own.argmin()], f"does not have the {first}. Write all dates alike."
        )
    way = 0
    if (unclear := fits.all(axis=1)).any():
        fix = "Pass --date-format, or in an audit --dates day-first or --dates month-first."
        way = (
            order.way_for(
                cells.fault(differ[unclear.argmax()], f"could be either of two dates. {fix}")
            )
            or 0
        )
    one, other = (other, one) if way else (one, other)
    return np.asarray(np.where(one == UNREAD, other, one))


def _both_ways(date_format: str | None, text: str) -> list[int]:
    found: Readings
    if not text:
        found = 0, 0
    elif date_format:
        try:
            at = datetime.strptime(text, date_format)
        except (ValueError, re.error):
            raise ValueError(f"does not fit --date-format {quoted(date_format)}.") from None
        found = (_since_1970(at),) * 2
    elif re.fullmatch(r"\d{5}([.,]\d+)?", text):
        days = Fraction(text.replace(",", ".")) - _SPREADSHEET_EPOCH
        found = (round(days * 86_400_000) * 1000,) * 2
    elif re.fullmatch(r"\d{9,10}([.,]\d+)?|\d{13}", text):
        unit = 1000 if len(text) == 13 and text.isdigit() else SECOND
        found = (round(Fraction(text.replace(",", ".")) * unit),) * 2
    else:
        found = readings(re.sub(r"^((?:19|20)\d\d)(\d\d)(\d\d)(?=$|[ T]\d\d?:)", r"\1-\2-\3", text))
    if found == (None, None):
        raise ValueError(_NOT_A_TIME)
    return [UNREAD if each is None else each for each in found]


def readings(text: str) -> Readings:
    """Microseconds since 1970, with the day first and with the month first.

    >>> readings("2024-02-01") == readings("1 Feb 2024") == readings("01.02.2024 00:00")
    True
    >>> [moment is not None for moment in readings("09/26/2020")]
    [False, True]
    """
    if len(text) > 64:
        return None, None
    if re.match(r"[12]\d{3}-\d\d-\d\d[T ]\d\d:", text):
        with suppress(ValueError):
            return (_since_1970(datetime.fromisoformat(text)),) * 2
    text = _WEEKDAY.sub("", " ".join(text.lower().split()))
    clock = 0
    if time := _TIME.search(text):
        hours, minutes, seconds, part, half, sign, zone_hours, zone_minutes = time.groups("0")
        if int(hours) > 24 or int(minutes) > 59 or int(seconds) > 60:
            return None, None
        hour = int(hours) if half == "0" else int(hours) % 12 + (12 if half == "p" else 0)
        zone = (int(zone_hours) * 60 + int(zone_minutes)) * (-1 if sign == "-" else 1)
        clock = ((hour * 60 + int(minutes) - zone) * 60 + int(seconds)) * SECOND
        clock += int(part[:6].ljust(6, "0"))
        text = text[: time.start()]
        if not text:
            return clock, clock
    one, other = (None if day is None else day * DAY + clock for day in _days(text))
    return one, other


def _since_1970(at: datetime) -> int:
    return (at.replace(tzinfo=at.tzinfo or UTC) - _EPOCH) // timedelta.resolution


def is_date(text: str) -> bool:
    return readings(text) != (None, None)


@lru_cache(4096)
def _days(text: str) -> Readings:
    match = next(filter(None, (pattern.fullmatch(text) for pattern in _DATES)), None)
    if match is None:
        return None, None
    parts = match.groupdict()
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000
    if "one" in parts:
        one, other = int(parts["one"]), int(parts["other"])
        return _ordinal(year, other, one), _ordinal(year, one, other)
    name = parts.get("name")
    month = (_MONTH_OF.get(name[:4]) or _MONTH_OF.get(name[:3], 0)) if name else int(parts["month"])
    day = _ordinal(year, month, int(parts["day"]))
    return day, day


def _ordinal(year: int, month: int, day: int) -> int | None:
    try:
        return (date(year, month, day) - _EPOCH.date()).days
    except ValueError:
        return None
