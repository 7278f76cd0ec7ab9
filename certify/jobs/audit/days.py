"""The days of a log, and the day on which a drift began."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from rng.stats.result import Result

_NEARLY_ALL = 0.85


@dataclass(frozen=True)
class SinceDay(Result):
    """Of a test on the rounds from one day to the end of the log."""

    day: str | None = None


def day_name(day: int) -> str:
    return str(date(1970, 1, 1) + timedelta(day))


def drift_began(tests: Sequence[Result], rounds: int) -> str | None:
    """The day from which the log departs most clearly from theory, among these tests. None if
    that takes in nearly all of its rounds."""
    dated = [test for test in tests if isinstance(test, SinceDay)]
    worst = min(dated, key=lambda test: test.log_p or 0, default=None)
    return worst.day if worst and worst.sample_size <= _NEARLY_ALL * rounds else None
