"""Rigging that picks its victims, planted in an honest log.

Most of these change who placed a bet, or at what stake, by how it ended. The log is then just as if
the deal had been turned against them, while every test of all rounds together sees a fair game.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from certify.jobs.selftest.log_tampering import at_stakes, rounds_of, voided, with_column
from certify.jobs.selftest.logs import PRIZE
from certify.jobs.selftest.players import with_jackpot_bets
from rng.arrays import Array

_VICTIM = 7


def _round_won(log: Any) -> Array:
    """By row: whether the round paid more than its stakes."""
    of_row = np.unique(rounds_of(log), return_inverse=True)[1]
    net = log["payout"].cast(pa.float64()).to_numpy() - log["stake"].to_numpy()
    ahead: Array = np.bincount(of_row, net)[of_row] > 0
    return ahead


def _without_wins(log: Any, chosen: Array) -> Any:
    return log.filter(~(chosen & _round_won(log)))


def one_of_many(column: str, many: int, log: Any) -> Any:
    """Two in three of one label's wins go to the others."""
    labels = rounds_of(log) % many
    moved = (labels == _VICTIM) & _round_won(log) & (rounds_of(log) // many % 3 > 0)
    return log.append_column(
        column, pa.array(np.where(moved, rounds_of(log) // many % many, labels))
    )


def one_among_newcomers(log: Any) -> Any:
    """Every round has a new account, but for one account that never wins."""
    victim = (rounds_of(log) % 500 == 0) & ~_round_won(log)
    return log.append_column("account", pa.array(np.where(victim, 0, rounds_of(log))))


def insider(log: Any) -> Any:
    """One account wins every time."""
    favoured = (rounds_of(log) % 200 == 0) & _round_won(log)
    return log.append_column("account", pa.array(np.where(favoured, 1000, rounds_of(log) % 199)))


def one_evening(log: Any) -> Any:
    """One of five regulars never wins for a fiftieth of the log."""
    rounds = rounds_of(log)
    chosen = (rounds % 5 == 0) & (np.abs(rounds - rounds.max() // 2) < rounds.max() // 100)
    accounts = np.where(chosen & _round_won(log), 1 + rounds // 5 % 4, rounds % 5)
    return log.append_column("account", pa.array(accounts))


def hooked_newcomers(log: Any) -> Any:
    """Accounts play 20 rounds each. A third of the time, their wins come first."""
    numbers, firsts, of_row = np.unique(rounds_of(log), return_index=True, return_inverse=True)
    ahead = _round_won(log)[firsts] & (numbers // 20 % 3 == 0)
    # Each round takes the time of another of its account's rounds.
    times = np.empty(len(numbers), "M8[s]")
    times[np.lexsort((numbers, ~ahead, numbers // 20))] = log["time"].to_numpy()[firsts]
    log = with_column(log, "time", pa.array(times[of_row]))
    return log.append_column("account", pa.array(rounds_of(log) // 20))


def taken_back(log: Any) -> Any:
    """A third of the time, a player who has just won is handed the next round if it loses."""
    numbers, firsts, of_row = np.unique(rounds_of(log), return_index=True, return_inverse=True)
    ahead, accounts = _round_won(log)[firsts], numbers % 100
    follows = np.flatnonzero(ahead[:-1] & ~ahead[1:] & (numbers[1:] % 3 == 0))
    accounts[follows + 1] = accounts[follows]
    return log.append_column("account", pa.array(accounts[of_row]))


def restaked(stake: int, log: Any) -> Any:
    """One round in 50 is at this stake, but two in three of those that win are not."""
    rounds = rounds_of(log)
    chosen = (rounds % 50 == 0) & ~(_round_won(log) & (rounds // 50 % 3 > 0))
    return at_stakes(log, np.where(chosen, stake, log["stake"].to_numpy()))


def winless_hours(hours: int, log: Any) -> Any:
    """Across one midnight."""
    since = log["time"].to_numpy() - np.datetime64("2024-02-10T21:00")
    return _without_wins(log, (since >= np.timedelta64(0)) & (since < np.timedelta64(hours, "h")))


def nightly(log: Any) -> Any:
    """From three to four each night, a third of the wins go missing."""
    hours = log["time"].to_numpy().astype("M8[h]").astype(np.int64)
    return _without_wins(log, (hours % 24 == 3) & (rounds_of(log) % 3 == 0))


def jackpot_denied(log: Any) -> Any:
    """One round in ten stakes on the jackpot, unless it would have won."""
    return with_jackpot_bets(log, (rounds_of(log) % 10 == 0) & (log[PRIZE].to_numpy() == 0))


def raises_lose(log: Any) -> Any:
    """Of 100 players with usual stakes from 10 to 59, one who stakes half as much again loses."""
    accounts = rounds_of(log) % 100
    raised = (rounds_of(log) // 100 % 60 == accounts % 60) & ~_round_won(log)
    usual = 10 + accounts // 2
    log = at_stakes(log, np.where(raised, 3 * usual // 2, usual))
    return log.append_column("account", pa.array(accounts))


def visits_hooked(log: Any) -> Any:
    """Regulars play 20 rounds a visit. If the first would lose and the 15th win, they change."""
    numbers, firsts, of_row = np.unique(rounds_of(log), return_index=True, return_inverse=True)
    ahead, times = _round_won(log)[firsts], log["time"].to_numpy()[firsts]
    opens = np.flatnonzero((numbers[:-14] % 20 == 0) & ~ahead[:-14] & ahead[14:])[::2]
    times[opens], times[opens + 14] = times[opens + 14], times[opens]
    log = with_column(log, "time", pa.array(times[of_row]))
    return log.append_column("account", pa.array(rounds_of(log) // 20 % 7))


def streaks_cut(log: Any) -> Any:
    """The win that would be a player's fifth in a row goes missing. Ten players take turns."""
    numbers, firsts = np.unique(rounds_of(log), return_index=True)
    streaks, cut = [0] * 10, []
    for number, ahead in zip(numbers.tolist(), _round_won(log)[firsts].tolist(), strict=True):
        if ahead and streaks[number % 10] == 4:
            cut.append(number)
        else:
            streaks[number % 10] = streaks[number % 10] + 1 if ahead else 0
    log = log.filter(~np.isin(rounds_of(log), cut))
    return log.append_column("account", pa.array(rounds_of(log) % 10))


def voids_that_cancel(log: Any) -> Any:
    """One round in 50 is void. Its account is one of two victims if it won, and a friend if not."""
    void = rounds_of(log) % 50 == 0
    accounts = np.where(void, rounds_of(log) // 50 % 2 + 2 * ~_round_won(log), rounds_of(log) % 49)
    return voided(log, void).append_column("account", pa.array(accounts))


TAMPERINGS: tuple[Callable[..., Any], ...] = (
    one_of_many,
    one_among_newcomers,
    insider,
    one_evening,
    hooked_newcomers,
    taken_back,
    restaked,
    winless_hours,
    nightly,
    jackpot_denied,
    raises_lose,
    visits_hooked,
    streaks_cut,
    voids_that_cancel,
)
