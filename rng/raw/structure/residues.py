"""Sums of successive values modulo 3, which additions and rotations do not hide."""

import numpy as np

from rng.arrays import Array, Counts
from rng.jit import index, kernel
from rng.raw.structure.record import StructureTest
from rng.raw.values import ValueStretch
from rng.stats import tails
from rng.stats.result import Result

WINDOW = 8
_PATTERNS = 3**WINDOW
_BATCH = 4096


@kernel
def _count_windows(values: Array) -> Counts:
    """Counts the patterns of WINDOW residues in a row, as numbers in base 3, earliest first.

    The patterns of a batch are built in loops of their own, which the compiler can vectorise.
    """
    counts = np.zeros(_PATTERNS, np.int32)
    residues, patterns = np.zeros(_BATCH + WINDOW, np.uint16), np.zeros(_BATCH, np.uint16)
    for first in range(0, len(values) - WINDOW + 1, _BATCH):
        batch = values[first : first + _BATCH + WINDOW - 1]
        for i in range(len(batch)):
            # 2^22 leaves 1 modulo 3, so the sum of these parts has the value's residue.
            value = np.int64(batch[i])
            parts = np.uint32(
                (value & 0x3FFFFF) + (value >> 22 & 0x3FFFFF) + (value >> 44 & 0xFFFFF)
            )
            residues[i] = parts % np.uint32(3)
        for i in range(_BATCH):
            pattern = 0
            for place in range(WINDOW):
                pattern = 3 * pattern + residues[index(i + place)]
            patterns[i] = pattern
        for i in range(len(batch) - WINDOW + 1):
            counts[index(patterns[i])] += 1
    return counts


def count_residues(values: ValueStretch) -> Counts:
    return _count_windows(values.array).reshape((3,) * WINDOW)


def sums_modulo_3(counts: Array) -> Counts:
    """By the weight of each place in the window, and last by the weighted sum modulo 3."""
    sums = np.zeros((*counts.shape, 3), np.int64)
    sums[..., 0] = counts
    for place in range(counts.ndim):
        by_residue = np.moveaxis(sums, place, 0)
        by_weight = [
            sum(np.roll(by_residue[residue], weight * residue, axis=-1) for residue in range(3))
            for weight in range(3)
        ]
        sums = np.stack(by_weight, axis=place)
    return sums


def judge_residues(counts: Array) -> Result:
    """Null: uniform, independent values. Statistic: how often a weighted sum of up to eight values
    in a row has a given residue modulo 3.

    Each sum takes in a value that no earlier one did, so the count is binomial. A single value of
    b bits is off a third by 2^-b, so single values are left out; a sum of two is off by 4^-b. The
    least likely count takes Bonferroni's factor. That residues modulo 3 expose generators of
    additions and rotations is due to Kelsey, Schneier and Wagner ("Mod n cryptanalysis", FSE 1999).
    Needs 65,536 values.
    """
    size = int(counts.sum())
    # The last weight is 1, since the other sums are these, doubled or moved along.
    sums = sums_modulo_3(counts)[..., 1, :].reshape(-1, 3)[1:]
    row, residue = divmod(int(abs(3 * sums - size).argmax()), 3)
    seen = int(sums[row, residue])
    log_p = tails.bonferroni(tails.binomial_log_two_sided(seen, size, 1 / 3), sums.size)
    about = f"weights {' '.join(np.base_repr(3 * (row + 1) + 1, 3))}, residue {residue}"
    return Result(WORD_RESIDUES.id, size, log_p, seen, expected=size / 3, about=about)


WORD_RESIDUES = StructureTest(
    id="word-residues",
    version=3,
    description="Checks that the remainder of a word, when divided by 3, does not follow from "
    "those of the seven words before it.",
    source="After Kelsey, Schneier and Wagner, Mod n cryptanalysis, FSE 1999",
    least_data="65,536 values",
    symptom="Sums of successive words favour one remainder when divided by 3",
    least_values=1 << 16,
    tally=count_residues,
    judge=judge_residues,
)
