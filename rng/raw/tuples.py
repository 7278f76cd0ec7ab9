"""Overlapping tuples of letters: counting them, and Good's statistic on the counts."""

import numpy as np

from rng.arrays import Array, Bytes, Floats
from rng.jit import index, kernel


def tuples_by_part(text: Bytes, letter_of: Bytes, length: int, parts: int) -> Array:
    """How often each tuple occurs when the text is read as a circle. The first axis is for the part
    of the text in which a tuple ends, and there is one more for each place."""
    letters = int(letter_of.max()) + 1
    shift = (letters - 1).bit_length()
    counts = _count(text, letter_of, length, shift, parts).reshape(parts, *(1 << shift,) * length)
    return np.ascontiguousarray(counts[(slice(None), *(slice(letters),) * length)])


@kernel
def _count(text: Bytes, letter_of: Bytes, length: int, shift: int, parts: int) -> Array:
    """Counts by part and tuple. A tuple's code has `shift` bits for each letter."""
    counts = np.zeros((parts, 1 << shift * length), np.uint32)
    recent, mask = 0, counts.shape[1] - 1
    for i in range(1 - length, 0 if len(text) else -length):
        recent = recent << shift | letter_of[text[i % len(text)]]
    for part in range(parts):
        own, row = text[part * len(text) // parts : (part + 1) * len(text) // parts], counts[part]
        for i in range(len(own)):
            recent = recent << shift | letter_of[own[i]]
            row[index(recent & mask)] += 1
    return counts


def pearson(counts: Array, chances: Floats) -> float:
    """Pearson's sum over tuples of independent letters, which by itself is no chi-square."""
    expected = np.array(float(counts.sum()))
    for _ in range(counts.ndim):
        expected = np.multiply.outer(expected, chances)
    return float(((counts - expected) ** 2 / expected).sum())


def good(counts: Array, chances: Floats, order: int = 1) -> tuple[float, int]:
    """The first or second difference of Pearson's sums over tuple lengths, and its degrees.

    On counts taken round a circle, both are chi-squares (Good, Proc. Camb. Phil. Soc. 49, 1953).
    """
    sums, shorter = [], counts
    for _ in range(order + 1):
        sums.append(pearson(shorter, chances))
        shorter = shorter.sum(axis=-1) if shorter.ndim else shorter
    letters = len(chances)
    degrees = letters ** (counts.ndim - order) * (letters - 1) ** order
    return max(0.0, float(np.diff(sums[::-1], order)[0])), degrees
