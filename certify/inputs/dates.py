"""Dates and times in their usual spellings. 01/02/2024 has two readings, and both are kept."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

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
_MICROSECONDS = 10**6
_ISO = re.compile(r"[12]\d{3}-\d\d-\d\d(?:[T ]\d\d:|$)")
_START, _START_UTC, _TICK = datetime.min, datetime.min.replace(tzinfo=UTC), timedelta.resolution

Readings = tuple[int | None, int | None]


def readings(text: str) -> Readings:
    """Microseconds since a fixed day, with the day first and with the month first.

    >>> readings("2024-02-01") == readings("1 Feb 2024") == readings("01.02.2024 00:00")
    True
    >>> [moment is not None for moment in readings("09/26/2020")]
    [False, True]
    """
    if len(text) > 64:
        return None, None
    if _ISO.match(text):  # The commonest spelling has a reader ten times as fast.
        with suppress(ValueError):
            at = datetime.fromisoformat(text)
            moment = (at - (_START_UTC if at.tzinfo else _START)) // _TICK + 86400 * _MICROSECONDS
            return moment, moment
    text = _WEEKDAY.sub("", " ".join(text.lower().split()))
    clock = 0
    if time := _TIME.search(text):
        hours, minutes, seconds, part, half, sign, zone_hours, zone_minutes = time.groups("0")
        if int(hours) > 24 or int(minutes) > 59 or int(seconds) > 60:
            return None, None
        hour = int(hours) if half == "0" else int(hours) % 12 + (12 if half == "p" else 0)
        zone = (int(zone_hours) * 60 + int(zone_minutes)) * (-1 if sign == "-" else 1)
        clock = ((hour * 60 + int(minutes) - zone) * 60 + int(seconds)) * _MICROSECONDS
        clock += int(part[:6].ljust(6, "0"))
        text = text[: time.start()]
        if not text:
            return clock, clock
    one, other = (
        None if day is None else day * 86400 * _MICROSECONDS + clock for day in _days(text)
    )
    return one, other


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
        return date(year, month, day).toordinal()
    except ValueError:
        return None
