"""Honest players who are hard on a test of luck."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from certify.jobs.selftest.log_tampering import at_stakes, bet_won, rounds_of, voided, with_column
from certify.jobs.selftest.logs import PRIZE
from rng.arrays import Array

_AT_A_TIME = 60
_MOST_DOUBLINGS = 12
_LOSS_DOUBLER, _WIN_DOUBLER, _LEAVER, _UNEVEN = _SYSTEMS = range(4)


def staking_systems(log: Any) -> Any:
    """Gives a log accounts and channels. Sixty players take turns, and go by their main bets:

    - a quarter double their stake after each loss, and leave after a win (the martingale);
    - a quarter double it after each win;
    - a quarter stake the same, and leave after a win;
    - a quarter stake anything from 1 to 100,000, and stay.

    One round in 97 is void, whatever its result.
    """
    numbers, mains, of_row = np.unique(rounds_of(log), return_index=True, return_inverse=True)
    won = bet_won(log)[mains]
    system = numbers % _AT_A_TIME % len(_SYSTEMS)
    streak = _turns_since(np.where(system == _WIN_DOUBLER, ~won, won))
    doubled = 2 ** (streak % _MOST_DOUBLINGS)
    uneven = 10 ** (6 - np.ceil(np.log2(2 + numbers * 7919 % 63)).astype(np.int64))
    stake = np.select([system == _LEAVER, system == _UNEVEN], [5, uneven], doubled)[of_row]
    leaves = (system == _LOSS_DOUBLER) | (system == _LEAVER)
    account = np.where(leaves, _AT_A_TIME + numbers - streak * _AT_A_TIME, numbers % _AT_A_TIME)
    log = voided(at_stakes(log, stake), rounds_of(log) % 97 == 0)
    log = log.append_column("account", pa.array(account[of_row]))
    return log.append_column("channel", pa.array(account[of_row] % 3))


def _turns_since(marked: Array) -> Array:
    """For each round: how many turns its player has had since the last marked one."""
    turns = np.pad(marked, (0, -len(marked) % _AT_A_TIME)).reshape(-1, _AT_A_TIME)
    number = np.arange(len(turns))[:, None]
    latest = np.maximum.accumulate(np.roll(turns, 1, axis=0) * number)
    since: Array = (number - latest).ravel()[: len(marked)]
    return since


def seated_with_jackpot(log: Any) -> Any:
    """The rounds go to seven seats in turn, and every other one has a stake on the jackpot."""
    log = with_jackpot_bets(log, rounds_of(log) % 2 == 0)
    return log.append_column("seat", pa.array(1 + rounds_of(log) % 7))


def with_jackpot_bets(log: Any, staking: Array) -> Any:
    """`staking` says of each row whether its round has one."""
    bets = log.filter(staking)
    bets = bets.take(np.unique(rounds_of(bets), return_index=True)[1])
    bets = with_column(bets, "bet", pa.repeat("jackpot", len(bets)))
    bets = with_column(bets, "stake", pa.repeat(1, len(bets)))
    cents = bets[PRIZE].combine_chunks().cast(pa.decimal128(20, 0))
    return pa.concat_tables([log, with_column(bets, "payout", cents.view(log["payout"].type))])


TAMPERINGS: tuple[Callable[..., Any], ...] = (staking_systems, seated_with_jackpot)
