"""How far an honest RTP can stray, whatever the stakes and however skewed the pays."""

import numpy as np

from certify.jobs.audit.rtp.turnover import DOWN, REACH, STEPS, UP, VARIANCE, Turnover
from certify.jobs.job import band_of
from rng.arrays import Floats
from rng.stats import tails
from rng.stats.martingale import chernoff_log_p, chernoff_total
from rng.stats.result import Result

SOURCE = "The bound of Bennett, JASA 57, 1962, and Hoeffding, JASA 58, 1963"
DETECTION_MARGIN = band_of(0.1)
"""In standard errors: an error that lies so far beyond a tolerance is caught 95 times in 100."""
_TILTS = 2 ** (np.arange(-24, 49) / 4)


def _classes(turnover: Turnover, side: int) -> tuple[Floats, Floats, Floats]:
    return turnover.spread[side, STEPS], turnover.spread[side, VARIANCE], REACH


def tolerated_luck(
    steps: Floats, variance: Floats, reach: Floats, sd: float, level: float
) -> float:
    """The luck, on the side of these classes of steps, at which `rtp_test` gives `level`."""
    return chernoff_total(steps, variance, reach, _TILTS / sd, level / 2)


def rtp_test(test: str, turnover: Turnover) -> Result:
    """Null: each round's luck has a mean of zero, and stakes precede the deal.

    Statistic: the RTP, two-sided. The p-value is Chernoff's bound, with each round replaced by the
    two-point law that has its exact variance and its largest win or loss, which is the worst case
    (Bennett, JASA 57, 1962; Hoeffding, JASA 58, 1963, theorem 3). So it is cautious, holds in the
    far tail however uneven the stakes, and needs only one round.
    """
    if not turnover.staked:
        return Result(test, turnover.rounds, reason="nothing was staked")
    log_p = 0.0
    if sd := turnover.sd:
        classes = _classes(turnover, UP if turnover.residual > 0 else DOWN)
        log_p = tails.two_sided(chernoff_log_p(*classes, _TILTS / sd, abs(turnover.residual)))
    expected = turnover.expected / turnover.staked
    seen = expected + turnover.residual / turnover.staked
    return Result(test, turnover.rounds, log_p, seen, expected=expected)


def tolerance(turnover: Turnover, side: int, level: float) -> float:
    """The distance from theory, as a share of the stakes, at which `rtp_test` gives `level`."""
    if not ((sd := turnover.sd) and turnover.staked):
        return 0.0
    return tolerated_luck(*_classes(turnover, side), sd, level) / turnover.staked
