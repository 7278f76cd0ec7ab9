"""Whether the share of ones changes along the data."""

import numpy as np

from rng.arrays import Array, Counts, Floats
from rng.battery import Tally
from rng.raw.pooling import about, chi_square_result
from rng.raw.whole.frequencies import tally_bytes
from rng.raw.whole.record import PARTS, WordTest, part_edges
from rng.raw.words import Words
from rng.stats import tails
from rng.stats.result import Result

_LEAST_IN_PART = 1000


def _unsteadiness(ones: Array, trials: Array) -> Floats:
    """For each column. It takes the variance of a fair bit, so that a steady bias is no drift."""
    expected = np.outer(trials, ones.sum(axis=0) / trials.sum())
    return np.asarray(((ones - expected) ** 2 / (trials[:, None] / 4)).sum(axis=0))


def least_steady_bit(ones: Counts, sizes: Counts) -> int:
    return int(_unsteadiness(ones, sizes).argmax())


def drift(words: Words, total: Tally) -> list[Result]:
    """Null: fair, independent bits. Statistic: Pearson's for homogeneity, over 32 equal parts.

    It is taken for all bits together, and for the least steady bit with Bonferroni's bound. Needs
    1,000 words in each part.
    """
    ones, sizes = total["ones"], np.diff(part_edges(words))
    bits, degrees = words.bits, PARTS - 1
    together = float(_unsteadiness(ones.sum(axis=1, keepdims=True), bits * sizes)[0])
    most = float(_unsteadiness(ones, sizes).max())
    log_p = tails.bonferroni(tails.chi_square_log_sf(most, degrees), bits)
    return [
        about(chi_square_result(WORD_DRIFT.id, words.count, together, degrees), "all bits"),
        Result(WORD_DRIFT.id, words.count, log_p, most, degrees, degrees, about="least steady bit"),
    ]


WORD_DRIFT = WordTest(
    id="word-drift",
    description="Cuts the file into 32 parts, and checks that the share of ones is the same in "
    "all of them.",
    source="Pearson's test of homogeneity",
    flaw="trend",
    least_data="32,000 words",
    symptom="The share of ones changes along the data",
    least_bits=lambda words: _LEAST_IN_PART * PARTS * words.bits,
    tally=tally_bytes,
    judge=drift,
)
