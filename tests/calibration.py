"""What it means for a test's p-values to be honest."""

import numpy as np
from scipy import stats


def assert_honest(results, uniform=True):
    """Never too many small p-values; and, unless discreteness forbids it, not too few either."""
    ps = np.array([result.p_value for result in results])
    for level in (0.001, 0.01, 0.05, 0.25):
        assert stats.binom.sf((ps <= level).sum() - 1, len(ps), level) > 1e-4, (level, np.sort(ps))
    if uniform:
        assert stats.kstest(ps, "uniform").pvalue > 1e-4
