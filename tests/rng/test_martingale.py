import math

import numpy as np
import pytest

from rng.stats.martingale import log_e_value, log_growth

TILTS = 2.0 ** np.arange(-6, 2)


def test_a_fair_coin_has_the_growth_of_cosh():
    assert log_growth(TILTS, np.ones(1), np.ones(1)) == pytest.approx(np.log(np.cosh(TILTS)))


def test_ten_heads_in_a_row():
    ten, one = np.array([10.0]), np.ones(1)
    expected = np.mean([(2 / (1 + math.exp(-2 * tilt))) ** 10 for tilt in TILTS])
    assert log_e_value(ten, ten, one, ten, TILTS) == pytest.approx([math.log(expected)])


def test_stopping_at_the_best_moment_does_not_beat_the_bound():
    walks = np.random.default_rng(1).choice([-1.0, 1.0], (400, 500)).cumsum(axis=1)
    steps = np.tile(np.arange(1.0, 501), 400)
    best = log_e_value(walks.ravel(), steps, np.ones(len(steps)), steps, TILTS).reshape(400, -1)
    naive = (walks / np.sqrt(steps[:500])).max(axis=1) > 1.645
    assert 0 < np.mean(best.max(axis=1) > math.log(20)) <= 0.05 < 0.25 < naive.mean()
