"""Live RTP through many windows. Each kind of window joins the family as one test."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from certify.jobs.audit.days import SinceDay, day_name
from certify.jobs.audit.rtp.tolerance import SOURCE, rtp_test, tolerance
from certify.jobs.audit.rtp.turnover import DOWN, UP, Book, Breakdown, Turnover
from certify.jobs.money import Money
from reports.audit import Window
from rng.record import StatisticalTest, Topic
from rng.stats.frequency import worst_of
from rng.stats.result import Result

ROLLING_DAYS = 30
Windows = list[tuple[str, Turnover]]


@dataclass(frozen=True, kw_only=True, eq=False)
class WindowTest(StatisticalTest):
    """The record of a test of the RTP in one kind of window."""

    source: str = SOURCE
    topic: Topic = "rtp"
    flaw: str = "rtp-drift"
    version_with_choices: int = 2
    where: str
    """For a finding: a format that takes the window's name."""


RTP_SINCE = WindowTest(
    id="rtp-since",
    description="Takes the last part of the log whose RTP is least likely, by a bound that holds "
    "for uneven stakes. It dates the start of a drift.",
    least_data="Two days",
    where="from {} to the end of the log",
)
RTP_ROLLING = WindowTest(
    id="rtp-rolling",
    description="Takes the 30 days whose RTP is least likely, by a bound that holds for uneven "
    "stakes, and allows for the number of such spans.",
    least_data="Two days",
    where="in the 30 days to {}",
)
RTP_DAILY = WindowTest(
    id="rtp-daily",
    description="Takes the day whose RTP is least likely, by a bound that holds for uneven "
    "stakes, and allows for the number of days.",
    least_data="Two days",
    where="on {}",
)
RTP_BY_STAKE = WindowTest(
    id="rtp-by-stake",
    description="Takes the band of stakes whose RTP is least likely, by a bound that holds for "
    "uneven stakes.",
    least_data="Two bands of stakes",
    where="on stakes of {}",
)
RTP_BY_CHANNEL = WindowTest(
    id="rtp-by-channel",
    description="Takes the channel whose RTP is least likely, by a bound that holds for uneven "
    "stakes.",
    least_data="Two channels",
    where="in the channel {}",
)
WINDOW_TESTS = (RTP_SINCE, RTP_ROLLING, RTP_DAILY, RTP_BY_STAKE, RTP_BY_CHANNEL)


def windows_of(book: Book, channels: Sequence[str], shift: int) -> dict[WindowTest, Windows]:
    """`shift` is as in `Money.band_shift`."""
    days = sorted((day, each) for day, each in book[Breakdown.DAY].items() if day and each.staked)
    since = accumulate((turnover for _, turnover in reversed(days)), Turnover.__add__)

    def rolling(at: int) -> Turnover:
        recent = days[max(0, at - ROLLING_DAYS) : at + 1]
        return Turnover.total(each for day, each in recent if day > days[at][0] - ROLLING_DAYS)

    def band(number: int) -> str:
        low, high = (10 ** max(0, number + shift - n) for n in (1, 0))
        return f"{low:,} to under {high:,}" if number else f"under {high:,}"

    def cells(breakdown: Breakdown) -> list[tuple[int, Turnover]]:
        return sorted((cell, each) for cell, each in book[breakdown].items() if each.staked)

    return {
        RTP_DAILY: [(day_name(day), turnover) for day, turnover in days],
        RTP_ROLLING: [(day_name(day), rolling(at)) for at, (day, _) in enumerate(days)],
        RTP_SINCE: [(day_name(d), a) for (d, _), a in zip(reversed(days), since, strict=True)],
        RTP_BY_STAKE: [(band(number), turnover) for number, turnover in cells(Breakdown.STAKE)],
        RTP_BY_CHANNEL: [
            (channels[n] or "none given", each) for n, each in cells(Breakdown.CHANNEL)
        ],
    }


def window_tests(windows: Mapping[WindowTest, Windows]) -> Iterator[Result]:
    """Null and needs as for `rtp_test`. Statistic: the RTP of the least likely window, whose
    p-value is multiplied by the number of windows (Bonferroni), however they overlap."""
    for test, each in windows.items():
        if len(each) > 1:
            worst = worst_of([replace(rtp_test(test.id, part), about=name) for name, part in each])
            yield SinceDay(**vars(worst), day=worst.about) if test is RTP_SINCE else worst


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
