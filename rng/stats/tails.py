"""Logarithms of tail probabilities that stay finite however far out they are taken."""

import math

import numpy as np
from scipy import special

from rng.arrays import Floats

_UNDERFLOW = 1e-280


def two_sided(log_tail: float) -> float:
    return min(0.0, math.log(2) + log_tail)


def log_sum(logs: Floats) -> Floats:
    """SciPy's logsumexp along the last axis, without its cost for each call."""
    top = np.nan_to_num(logs.max(-1, keepdims=True), neginf=0, posinf=0)
    with np.errstate(divide="ignore"):
        total: Floats = np.log(np.exp(logs - top).sum(-1)) + top[..., 0]
    return total


def bonferroni(log_p: float, tries: float) -> float:
    """Bonferroni's bound for the smallest of so many p-values, dependent or not."""
    return min(0.0, log_p + math.log(tries))


def normal_log_sf(z: float) -> float:
    return float(special.log_ndtr(-z))


def normal_log_two_sided(count: float, mean: float, variance: float, step: float = 1) -> float:
    """Two-sided, for a count that moves in `step`s."""
    return two_sided(normal_log_sf((abs(count - mean) - step / 2) / math.sqrt(variance)))


def gamma_log_sf(shape: float, x: float) -> float:
    p = special.gammaincc(shape, max(x, 0))
    if p > _UNDERFLOW:
        return math.log(p)
    return _log_gamma_kernel(shape, x) - math.log(x - shape + 1)


def gamma_log_cdf(shape: float, x: float) -> float:
    p = special.gammainc(shape, x)
    if p > _UNDERFLOW:
        return math.log(p)
    return _log_gamma_kernel(shape, x) - math.log(shape) - math.log1p(-x / (shape + 1))


def _log_gamma_kernel(shape: float, x: float) -> float:
    return shape * math.log(x) - x - math.lgamma(shape)


def chi_square_log_sf(statistic: float, degrees: float) -> float:
    return gamma_log_sf(degrees / 2, statistic / 2)


def skewed_log_sf(x: float, mean: float, variance: float, third: float) -> float:
    """By the gamma curve that has these first three cumulants."""
    scale = third / (2 * variance)
    shape = variance / scale**2
    return gamma_log_sf(shape, shape + (x - mean) / scale)


def skewed_log_cdf(x: float, mean: float, variance: float, third: float) -> float:
    """The curve starts at a point that the true distribution may pass, so the normal one, which
    is heavier on this side, takes over where the skew is more than slight."""
    z, skew = (x - mean) / math.sqrt(variance), third / variance**1.5
    if skew * -z > 1:
        return normal_log_sf(-z)
    return gamma_log_cdf(4 / skew**2, 4 / skew**2 + 2 * z / skew)


def poisson_log_at_least(count: int, mean: float) -> float:
    """Of `count` or more."""
    return gamma_log_cdf(count, mean) if count else 0.0


def poisson_log_at_most(count: int, mean: float) -> float:
    """Of `count` or fewer."""
    return gamma_log_sf(count + 1, mean)


def poisson_two_sided(count: int, mean: float) -> float:
    """The log of twice the tail in which `count` lies."""
    tail = poisson_log_at_least if count > mean else poisson_log_at_most
    return two_sided(tail(count, mean))


def binomial_log_at_least(hits: int, trials: int, chance: float) -> float:
    """Of `hits` or more."""
    if hits <= 0:
        return 0.0
    p = special.betainc(hits, trials - hits + 1, chance)
    if p > _UNDERFLOW:
        return math.log(p)
    return _far_binomial(hits, trials, math.log(chance), math.log1p(-chance))


def binomial_log_at_most(hits: int, trials: int, chance: float) -> float:
    """Of `hits` or fewer."""
    if hits >= trials:
        return 0.0
    p = special.betaincc(hits + 1, trials - hits, chance)
    if p > _UNDERFLOW:
        return math.log(p)
    return _far_binomial(trials - hits, trials, math.log1p(-chance), math.log(chance))


def _far_binomial(hits: int, trials: int, log_hit: float, log_miss: float) -> float:
    """This far above the mean, the terms fall off like a geometric series."""
    misses = trials - hits
    log_ways = -math.log(trials + 1) - float(special.betaln(hits + 1, misses + 1))
    ratio = math.exp(math.log(misses / (hits + 1)) + log_hit - log_miss) if misses else 0.0
    return log_ways + hits * log_hit + misses * log_miss - math.log1p(-ratio)


def binomial_log_two_sided(hits: int, trials: int, chance: float) -> float:
    """Exact and two-sided: twice the smaller tail."""
    tail = binomial_log_at_least if hits > trials * chance else binomial_log_at_most
    return two_sided(tail(hits, trials, chance))
