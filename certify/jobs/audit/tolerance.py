"""How far an honest RTP can stray, whatever the stakes and however skewed the pays."""

import math

import numpy as np

from certify.jobs.audit.exposure import REACH, Account
from rng.arrays import Floats
from rng.stats import tails
from rng.stats.martingale import log_growth
from rng.stats.result import Result

UP, DOWN = 0, 1
_TILTS = 2 ** (np.arange(-24, 49) / 4)


def _growth(account: Account, side: int) -> tuple[Floats, Floats]:
    """Tilts, and at each a bound on the log of the moment-generating function of the surprise."""
    used = account.spread[side, 0] > 0
    (rounds, variance), reach = account.spread[side][:, used], REACH[used]
    tilts = _TILTS / account.sd
    return tilts, log_growth(tilts[:, None], variance / rounds, reach) @ rounds


def rtp_test(test: str, account: Account) -> Result:
    """Null: each round's luck has a mean of zero, and stakes precede the deal.

    Statistic: the RTP, two-sided. The p-value is Chernoff's bound, with each round replaced by the
    two-point law that has its exact variance and its largest win or loss, which is the worst case
    (Bennett, JASA 57, 1962; Hoeffding, JASA 58, 1963, theorem 3). So it is cautious, holds in the
    far tail however uneven the stakes, and needs only one round.
    """
    if not account.staked:
        return Result(test, account.rounds, reason="nothing was staked")
    log_p = 0.0
    if account.sd:
        tilts, growth = _growth(account, UP if account.surprise > 0 else DOWN)
        log_p = tails.two_sided(float((growth - tilts * abs(account.surprise)).min()))
    expected = account.expected / account.staked
    seen = expected + account.surprise / account.staked
    return Result(test, account.rounds, log_p, seen, expected=expected)


def tolerance(account: Account, side: int, level: float) -> float:
    """The distance from theory, as a share of the stakes, at which `rtp_test` gives `level`."""
    if not (account.sd and account.staked):
        return 0.0
    tilts, growth = _growth(account, side)
    return float(((growth + math.log(2 / level)) / tilts).min()) / account.staked
