"""How often each bit, byte and pair of bytes occurs, and whether that changes along the data."""

import numpy as np
from scipy import special

from rng.arrays import Array, Bytes, Counts, Floats
from rng.jit import index, kernel
from rng.raw.pooling import about, chi_square_result
from rng.raw.tuples import good
from rng.stats import tails
from rng.stats.frequency import chi_square, hit_count, too_even
from rng.stats.result import Result
from rng.unaligned import load

PARTS = 32
"""Drift compares this many equal parts of the data."""
LEAST_FOR_BITS, LEAST_FOR_DRIFT = 100, 1000 * PARTS
LEAST_FOR_BYTES, LEAST_FOR_PAIRS = 20 * 256, 10 * 256**2

_PART_FOR_BYTES, PART_FOR_PAIRS = 1 << 14, 1 << 20
"""The words, and the bytes, in each of the parts that are scored by themselves."""

_BITS_OF_BYTE = np.arange(256)[:, None] >> np.arange(8) & 1
_EVEN = np.full(256, 1 / 256)


def count_bytes(rows: Array) -> Array:
    """For each part, and each byte of a word, lowest first: how often it takes each value."""
    return _count_bytes(rows.view(np.uint8), rows.itemsize, max(1, len(rows) // _PART_FOR_BYTES))


@kernel
def _count_bytes(whole: Bytes, size: int, parts: int) -> Array:
    """Counts by place in eight bytes at a time, and then folds those into the places of a word."""
    by_part, counts = np.zeros((parts, size, 256), np.uint32), np.zeros((8, 256), np.uint32)
    words = len(whole) // size
    for part in range(parts):
        data = whole[part * words // parts * size : (part + 1) * words // parts * size]
        for at in range(len(data) // 8):
            word = load(data, 8 * at, np.int64)
            for place in range(8):
                counts[place, index(word >> 8 * place & 255)] += 1
        for at in range(len(data) // 8 * 8, len(data)):
            counts[at % 8, data[at]] += 1
        for place in range(8):
            sums = by_part[part, place % size]
            for value in range(256):
                sums[value] += counts[place, value]
                counts[place, value] = 0
    return by_part


def count_pairs(data: Bytes) -> Array:
    """Of neighbouring bytes: by the part in which the first lies, the second, and the first."""
    parts = max(1, len(data) // PART_FOR_PAIRS)
    counts = np.zeros((parts, 1 << 16), np.uint32)
    for part in range(parts):
        start, stop = part * len(data) // parts, (part + 1) * len(data) // parts
        _count_pairs(data[start : stop + 1], counts[part])
    return counts.reshape(parts, 256, 256)


@kernel
def _count_pairs(data: Bytes, counts: Array) -> None:
    """Adds each pair of neighbouring bytes, at 256 times the second plus the first."""
    fours = max(0, len(data) - 4) // 4
    for at in range(fours):
        word = load(data, 4 * at, np.int64)
        for place in range(4):
            counts[index(word >> 8 * place & 0xFFFF)] += 1
    for at in range(4 * fours, len(data) - 1):
        counts[load(data, at, np.uint16)] += 1


def ones_by_bit(byte_counts: Counts, bits: int) -> Counts:
    return (byte_counts @ _BITS_OF_BYTE).ravel()[:bits]


def bit_frequency(ones: Counts, words: int) -> list[Result]:
    """Null: fair bits. Statistic: the ones at each position, an exact binomial. Needs 100 words."""
    return [
        about(hit_count(count, words, 0.5, "bit-frequency"), f"bit {bit}")
        for bit, count in enumerate(ones.tolist())
    ]


def byte_tables(byte_counts: Counts, bits: int, pairs: Counts) -> dict[str, Counts]:
    """The stream's bytes, and each byte of a word. The highest of those may be short."""
    tables = {"all bytes": pairs.sum(axis=0)}
    if bits > 8:
        for low in range(0, bits - 1, 8):
            width = min(8, bits - low)
            tables[f"bits {low}-{low + width - 1}"] = byte_counts[low // 8, : 1 << width]
    return tables


def byte_frequency(tables: dict[str, Counts]) -> list[Result]:
    """Null: uniform bytes. Statistic: Pearson's. Needs 20 of each value to be expected."""
    return [
        about(chi_square(counts, _uniform(counts), "byte-frequency"), name)
        for name, counts in tables.items()
    ]


def too_even_bytes(tables: dict[str, Counts]) -> list[Result]:
    """Null and needs as for `byte_frequency`. The lower tail, in which a counter falls."""
    return [about(too_even(counts, _uniform(counts)), name) for name, counts in tables.items()]


def _uniform(counts: Counts) -> Floats:
    return np.full(len(counts), 1 / len(counts))


def byte_pairs(pairs: Counts) -> Result:
    """Null: uniform, independent bytes. Statistic: Good's second difference, on overlapping pairs.

    It leaves out what single bytes explain. Needs 10 of each pair to be expected.
    """
    return chi_square_result("byte-pairs", int(pairs.sum()), *good(pairs, _EVEN, 2))


def too_even_pairs(pairs: Counts) -> Result:
    """Null and needs as for `byte_pairs`. The lower tail, moved out by one step of the counts."""
    total, (statistic, degrees) = int(pairs.sum()), good(pairs, _EVEN, 2)
    log_p = tails.gamma_log_cdf(degrees / 2, statistic / 2 + pairs.size / total)
    return Result("too-even", total, log_p, statistic, degrees, degrees, about="byte pairs")


def _unsteadiness(ones: Array, trials: Array) -> Floats:
    """For each column. It takes the variance of a fair bit, so that a steady bias is no drift."""
    expected = np.outer(trials, ones.sum(axis=0) / trials.sum())
    return np.asarray(((ones - expected) ** 2 / (trials[:, None] / 4)).sum(axis=0))


def least_steady_bit(ones: Counts, sizes: Counts) -> int:
    return int(_unsteadiness(ones, sizes).argmax())


def drift(ones: Counts, sizes: Counts) -> list[Result]:
    """Null: fair, independent bits. Statistic: Pearson's for homogeneity, over 32 equal parts.

    It is taken for all bits together, and for the least steady bit with Bonferroni's bound. Needs
    1,000 words in each part.
    """
    words, bits, degrees = int(sizes.sum()), ones.shape[1], PARTS - 1
    together = float(_unsteadiness(ones.sum(axis=1, keepdims=True), bits * sizes)[0])
    most = float(_unsteadiness(ones, sizes).max())
    log_p = tails.bonferroni(tails.chi_square_log_sf(most, degrees), bits)
    return [
        about(chi_square_result("word-drift", words, together, degrees), "all bits"),
        Result("word-drift", words, log_p, most, degrees, degrees, about="least steady bit"),
    ]


def ent(pairs: Counts) -> dict[str, float]:
    """The figures of Walker's `ent`, which also reads the bytes as a circle."""
    shares = pairs.sum(axis=0) / pairs.sum()
    mean = float(shares @ np.arange(256))
    centred = np.arange(256) - mean
    figures = {
        "entropy": float(special.entr(shares).sum() / np.log(2)),
        "mean": mean,
        "chi_square": float(pairs.sum() * 256 * ((shares - 1 / 256) ** 2).sum()),
    }
    if variance := float(shares @ centred**2):
        figures["serial_correlation"] = float(centred @ pairs @ centred / pairs.sum()) / variance
    return figures
