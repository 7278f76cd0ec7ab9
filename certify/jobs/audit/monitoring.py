"""Live RTP through many windows. Each kind of window joins the family as one test."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import accumulate

import numpy as np

from certify.jobs.audit.exposure import Account
from certify.jobs.audit.money import Money
from certify.jobs.audit.tolerance import DOWN, UP, rtp_test, tolerance
from games.referee import DealLaw
from reports.audit import Window
from rng.arrays import Counts
from rng.stats import tails
from rng.stats.frequency import hit_count, worst_of
from rng.stats.result import Result

ROLLING_DAYS = 30
Book = dict[str, dict[int, Account]]
"""By view and cell."""
Windows = list[tuple[str, Account]]


def day_name(day: int) -> str:
    return str(date(1970, 1, 1) + timedelta(day))


def overall(book: Book) -> Account:
    """Of all bets but those on a jackpot."""
    return Account.total(book.get("day", {}).values())


def windows_of(book: Book, channels: Sequence[str]) -> dict[str, Windows]:
    """By the id of their test."""
    days = sorted((day, each) for day, each in book.get("day", {}).items() if day and each.staked)
    since = accumulate((account for _, account in reversed(days)), Account.__add__)

    def rolling(at: int) -> Account:
        recent = days[max(0, at - ROLLING_DAYS) : at + 1]
        return Account.total(each for day, each in recent if day > days[at][0] - ROLLING_DAYS)

    def band(number: int) -> str:
        return f"{10 ** (number - 1):,} to under {10**number:,}" if number else "under 1"

    def cells(view: str) -> list[tuple[int, Account]]:
        return sorted((cell, each) for cell, each in book.get(view, {}).items() if each.staked)

    return {
        "rtp-daily": [(day_name(day), account) for day, account in days],
        "rtp-rolling": [(day_name(day), rolling(at)) for at, (day, _) in enumerate(days)],
        "rtp-since": [(day_name(d), a) for (d, _), a in zip(reversed(days), since, strict=True)],
        "rtp-by-stake": [(band(number), account) for number, account in cells("band")],
        "rtp-by-channel": [(channels[n] or "none given", each) for n, each in cells("channel")],
    }


def window_tests(windows: Mapping[str, Windows]) -> Iterator[Result]:
    """Null and needs as for `rtp_test`. Statistic: the RTP of the least likely window, whose
    p-value is multiplied by the number of windows (Bonferroni), however they overlap."""
    for test, each in windows.items():
        if len(each) > 1:
            yield worst_of([replace(rtp_test(test, account), about=name) for name, account in each])


def drift_tests(days: Mapping[int, Counts], law: DealLaw) -> Iterator[Result]:
    """Null: an event keeps its exact chance from every day to the log's end. Statistic: its count
    since the least likely day, by the exact binomial and Bonferroni's bound. That day estimates
    when a change began (Page, Biometrika 41, 1954). Needs two days."""
    dated = sorted(day for day in days if day)
    if len(dated) < 2:
        return
    since = np.cumsum([days[day] for day in reversed(dated)], axis=0)[::-1]
    for (name, hit), hits in zip(law.events.items(), since.T[1:].tolist(), strict=False):
        chance = float(law.chances @ hit)
        tests = [
            hit_count(h, int(n), chance, "outcome-drift")
            for h, n in zip(hits, since[:, 0], strict=True)
        ]
        at = min(range(len(tests)), key=lambda i: tests[i].log_p or 0)
        log_p = tails.best_of(tests[at].log_p or 0, len(tests))
        yield replace(tests[at], log_p=log_p, about=f"{name}, since {day_name(dated[at])}")


def charted(windows: Windows, money: Money, level: float) -> list[Window]:
    """With a band that all of an honest log's windows stay inside, but for a chance of `level`."""
    return [window(name, each, money, level / len(windows)) for name, each in windows]


def window(name: str, account: Account, money: Money, level: float) -> Window:
    expected = account.expected / account.staked
    return Window(
        name=name,
        rounds=account.rounds,
        staked=money.spell(account.staked, comma=""),
        paid=money.spell(account.paid, comma=""),
        rtp=account.paid / account.staked,
        expected=expected,
        low=max(0.0, expected - tolerance(account, DOWN, level)),
        high=expected + tolerance(account, UP, level),
    )
