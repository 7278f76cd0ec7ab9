"""Real numbers as integers, so that tallies add up exactly and in any order.

A number is four digits to base 2^48, of which the first counts steps of 2^-48. Each digit has 64
bits, so 2^15 numbers can be added digit by digit with no carry.
"""

import numpy as np

from rng.arrays import Array, Floats

_DIGITS = "digits"
_WEIGHTS = 2.0 ** (48 * np.arange(-1, 3))
FIXED = np.dtype([(_DIGITS, "<i8", _WEIGHTS.shape)])


def from_floats(values: Floats) -> Array:
    """
    >>> to_floats(from_floats(np.array([-2.5, 3e30]))).tolist()
    [-2.5, 3e+30]
    """
    numbers, rest = np.empty(values.shape, FIXED), values
    for place in reversed(range(len(_WEIGHTS))):
        digits_of(numbers)[..., place] = digit = np.trunc(rest / _WEIGHTS[place])
        rest = rest - digit * _WEIGHTS[place]
    return numbers


def to_floats(numbers: Array) -> Floats:
    floats: Floats = (digits_of(numbers) * _WEIGHTS).sum(axis=-1)
    return floats


def digits_of(numbers: Array) -> Array:
    """A view. To add numbers, add these."""
    digits: Array = numbers[_DIGITS]
    return digits
