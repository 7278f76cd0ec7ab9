"""On honest data of every shape, no test rejects more often than it says."""

from collections import defaultdict

import numpy as np
import pytest

from rng.outcomes import DRAW_TESTS
from rng.shape import Shape
from tests.batteries import honest_draws, outcome_tests
from tests.calibration import assert_honest

pytestmark = pytest.mark.slow

SHAPES = {
    "coin": (Shape(2), 20_000, {}),
    "wheel": (Shape(37), 30_000, {}),
    "short wheel": (Shape(37), 520, {}),
    "pick 3": (Shape(10, 3), 10_000, {}),
    "sorted dice": (Shape(6, 3), 10_000, {"unordered": True}),
    "reels": (Shape(6, 3), 20_000, {"weights": (1, 2, 0, 30, 8, 4)}),
    "rare prize": (Shape(2), 60_000, {"weights": (1, 999)}),
    "lotto": (Shape(49, 6, 1), 8000, {}),
    "sorted keno": (Shape(70, 20, 1), 3000, {"unordered": True}),
    "nearly all": (Shape(8, 7, 1), 5000, {}),
    "tiny deck": (Shape(4, 4, 1), 5000, {}),
    "deck": (Shape(52, 52, 1), 1500, {}),
    "shoe": (Shape(13, 52, 4), 1500, {}),
    "hands from a shoe": (Shape(52, 10, 6), 5000, {}),
    "a million": (Shape(10**6), 30_000, {}),
    "64 bits": (Shape(2**64, 2), 10_000, {}),
    "100 bits": (Shape(3 * 2**98), 10_000, {}),
}
# One look at a nearly continuous statistic. The rest are bounds, or take the worst of several.
UNIFORM = {"drift", "trend", "position-trend", "gaps", "adjacent-cards", "card-by-position"}
UNIFORM |= {"position-frequency", "chi-square", "coupon-collector", "low-bits", "cycles"}


def p_values(name, seeds):
    shape, count, design = SHAPES[name]
    by_test = defaultdict(list)
    for seed in seeds:
        rows = honest_draws(np.random.default_rng(seed), shape, count, **design)
        for test in outcome_tests(rows, shape, **design).values():
            if test.log_p is not None:
                by_test[test.id].append(test)
    return by_test


@pytest.mark.parametrize("name", SHAPES)
def test_p_values_are_honest(name):
    for test, results in p_values(name, range(200)).items():
        assert_honest(
            results, uniform=test in UNIFORM and name not in ("short wheel", "rare prize")
        )


def test_those_shapes_take_in_every_test():
    assert {test for name in SHAPES for test in p_values(name, [0])} == {c.id for c in DRAW_TESTS}
