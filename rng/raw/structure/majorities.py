"""Whether blocks of bits hold more ones than zeros, and how that follows from earlier blocks."""

import numpy as np

from rng.arrays import Array, Bytes, Counts
from rng.jit import index, kernel, ones_in
from rng.raw.structure.record import StructureTest
from rng.raw.values import SELECTIONS, ValueStretch
from rng.stats import tails
from rng.stats.result import Result

WINDOW = 12
"""The blocks in a row that are looked at together."""
LEVELS = 11
"""Blocks have 8 bits, 16 bits, and so on."""
MOST_BLOCKS = 1 << 21
"""Of each length, in a stretch. Short blocks would take most of the time otherwise."""


@kernel
def _scores(blocks: Array) -> Array:
    """Twice the number of ones in each block, plus its lowest bit."""
    scores = np.empty(len(blocks), np.uint16)
    for i in range(len(blocks)):
        scores[i] = 2 * ones_in(blocks[i]) + (blocks[i] & 1)
    return scores


@kernel
def _joined(scores: Array) -> Array:
    """The scores of blocks that are twice as long."""
    joined = np.empty(len(scores) // 2, np.uint16)
    for i in range(len(joined)):
        joined[i] = scores[index(2 * i)] + (scores[index(2 * i + 1)] & 0xFFFE)
    return joined


@kernel
def _count_windows(scores: Array, bits: int, counts: Array) -> None:
    """Counts the patterns of WINDOW majorities in a row. The latest block is the lowest bit.

    A score over `bits` has more ones than zeros, or as many and a lowest bit of one.
    """
    recent = 0
    for i in range(min(len(scores), WINDOW - 1)):
        recent = 2 * recent + (scores[i] > bits)
    later = scores[WINDOW - 1 :]
    for i in range(len(later)):
        recent = 2 * recent + (later[i] > bits)
        counts[index(recent & (1 << WINDOW) - 1)] += 1


def majorities_in(stream: Bytes) -> Array:
    """By length of block, and pattern."""
    counts = np.zeros((LEVELS, 1 << WINDOW), np.int32)
    for level in range(LEVELS):
        if (size := 1 << level) <= 8:
            blocks = stream[: len(stream) // size * size].view(f"u{size}")
            scores = _scores(blocks if size == 8 else blocks[:MOST_BLOCKS])
        else:
            scores = _joined(scores)
        _count_windows(scores[:MOST_BLOCKS], 8 * size, counts[level])
    return counts


def count_majorities(values: ValueStretch) -> Array:
    return np.stack([majorities_in(stream) for stream in values.selections])


def walsh_transform(counts: Array) -> Counts:
    """Along the last axis. Entry m is the patterns with an even number of ones under the mask m,
    less those with an odd number."""
    sums = counts.reshape(-1, counts.shape[-1])
    for _ in range(counts.shape[-1].bit_length() - 1):
        even, odd = sums[:, ::2], sums[:, 1::2]
        sums = np.hstack([even + odd, even - odd])
    return sums.reshape(counts.shape)


def judge_majorities(counts: Array) -> Result:
    """Null: fair, independent bits. Statistic: how often chosen blocks, out of 12 in a row, have an
    odd number of majorities of ones.

    Ties go by one of the block's bits, so each majority is a fair coin. Each parity takes in a
    block that no earlier one did, so their count is an exact binomial. The least likely takes
    Bonferroni's factor. The idea of searching a transform of the weights is Blackman and Vigna's
    ("A new test for Hamming-weight dependencies", 2022). Needs 65,536 values.
    """
    sums = walsh_transform(counts)
    # A mask without the latest block is another mask, moved along.
    windows, leads = sums[..., 0], sums[..., 1::2]
    deviates = abs(leads) / np.sqrt(np.maximum(windows, 1))[..., None]
    selection, level, half = np.unravel_index(deviates.argmax(), deviates.shape)
    size = int(windows[selection, level])
    odd = (size - int(leads[selection, level, half])) // 2
    tries = int(np.count_nonzero(windows)) * leads.shape[-1]
    log_p = tails.bonferroni(tails.binomial_log_two_sided(odd, size, 0.5), tries)
    back = ", ".join(str(lag) for lag in range(WINDOW) if 2 * half + 1 >> lag & 1)
    about = f"{SELECTIONS[selection]}, blocks of {8 << level:,} bits at lags {back}"
    return Result(WORD_MAJORITIES.id, size, log_p, odd, expected=size / 2, about=about)


WORD_MAJORITIES = StructureTest(
    id="word-majorities",
    version=3,
    description="Cuts the bits into blocks of 8 to 8,192, and checks that whether a block has more "
    "ones than zeros does not follow from the 11 blocks before it.",
    source="After Blackman and Vigna, A new test for Hamming-weight dependencies, 2022",
    least_data="65,536 values",
    symptom="The number of ones in a block of bits depends on that in earlier blocks",
    least_values=1 << 16,
    tally=count_majorities,
    judge=judge_majorities,
)
