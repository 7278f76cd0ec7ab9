"""Live RTP through many windows. Each kind of window joins the family as one test."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from certify.jobs.audit.days import SinceDay, day_name
from certify.jobs.audit.money import Money
from certify.jobs.audit.rtp.tolerance import rtp_test, tolerance
from certify.jobs.audit.rtp.turnover import DOWN, UP, Book, Breakdown, Turnover
from reports.audit import Window
from rng.stats.frequency import worst_of
from rng.stats.result import Result

ROLLING_DAYS = 30
Windows = list[tuple[str, Turnover]]


def windows_of(book: Book, channels: Sequence[str]) -> dict[str, Windows]:
    """By the id of their test."""
    days = sorted((day, each) for day, each in book[Breakdown.DAY].items() if day and each.staked)
    since = accumulate((turnover for _, turnover in reversed(days)), Turnover.__add__)

    def rolling(at: int) -> Turnover:
        recent = days[max(0, at - ROLLING_DAYS) : at + 1]
        return Turnover.total(each for day, each in recent if day > days[at][0] - ROLLING_DAYS)

    def band(number: int) -> str:
        return f"{10 ** (number - 1):,} to under {10**number:,}" if number else "under 1"

    def cells(breakdown: Breakdown) -> list[tuple[int, Turnover]]:
        return sorted((cell, each) for cell, each in book[breakdown].items() if each.staked)

    return {
        "rtp-daily": [(day_name(day), turnover) for day, turnover in days],
        "rtp-rolling": [(day_name(day), rolling(at)) for at, (day, _) in enumerate(days)],
        "rtp-since": [(day_name(d), a) for (d, _), a in zip(reversed(days), since, strict=True)],
        "rtp-by-stake": [(band(number), turnover) for number, turnover in cells(Breakdown.STAKE)],
        "rtp-by-channel": [
            (channels[n] or "none given", each) for n, each in cells(Breakdown.CHANNEL)
        ],
    }


def window_tests(windows: Mapping[str, Windows]) -> Iterator[Result]:
    """Null and needs as for `rtp_test`. Statistic: the RTP of the least likely window, whose
    p-value is multiplied by the number of windows (Bonferroni), however they overlap."""
    for test, each in windows.items():
        if len(each) > 1:
            worst = worst_of([replace(rtp_test(test, part), about=name) for name, part in each])
            yield SinceDay(**vars(worst), day=worst.about) if test == "rtp-since" else worst


def charted(windows: Windows, money: Money, level: float) -> list[Window]:
    """With a band that all of an honest log's windows stay inside, but for a chance of `level`."""
    return [window(name, each, money, level / len(windows)) for name, each in windows]


def window(name: str, turnover: Turnover, money: Money, level: float) -> Window:
    expected = turnover.expected / turnover.staked
    return Window(
        name=name,
        rounds=turnover.rounds,
        staked=money.spell(turnover.staked, comma=""),
        paid=money.spell(turnover.paid, comma=""),
        rtp=turnover.paid / turnover.staked,
        expected=expected,
        low=max(0.0, expected - tolerance(turnover, DOWN, level)),
        high=expected + tolerance(turnover, UP, level),
    )
