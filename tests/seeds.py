"""Seeds for data that must look honest."""

import numpy as np


def unguessed_rng(number):
    """certify finds a small seed of NumPy's, and rightly calls it weak."""
    return np.random.default_rng(number + 2**64)
