"""How often each bit, byte and pair of bytes occurs."""

import numpy as np
from scipy import special

from rng.arrays import Array, Bytes, Counts, Floats
from rng.battery import Tally
from rng.jit import index, kernel
from rng.raw.parts import good_by_part, pearson_by_part, three_lengths
from rng.raw.pooling import about, add, chi_square_result
from rng.raw.tuples import good
from rng.raw.whole.record import PARTS, WordBlock, WordTest, part_edges, unit_bits
from rng.raw.words import Words
from rng.stats import tails
from rng.stats.frequency import TOO_EVEN, chi_square, hit_count, too_even
from rng.stats.result import Result
from rng.stats.spread import tally_spread
from rng.unaligned import load

_LEAST_FOR_BITS, _LEAST_FOR_BYTES, _LEAST_FOR_PAIRS = 100, 20 * 256, 10 * 256**2
_PART_FOR_BYTES, _PART_FOR_PAIRS = 1 << 14, 1 << 20
"""The words, and the bytes, in each of the parts that are scored by themselves."""

_BITS_OF_BYTE = np.arange(256)[:, None] >> np.arange(8) & 1
ENDS = "ends"
_EVEN = np.full(256, 1 / 256)


def count_bytes(rows: Array) -> Array:
    """For each part, and each byte of a word, lowest first: how often it takes each value."""
    return _count_bytes(rows.view(np.uint8), rows.itemsize, max(1, len(rows) // _PART_FOR_BYTES))


@kernel
def _count_bytes(whole: Bytes, size: int, parts: int) -> Array:
    """Counts by place in eight bytes at a time, and then folds those into the places of a word."""
    by_part = np.zeros((parts, size, 256), np.uint32)
    # Spare columns keep the rows from lying 4 KiB apart, which the processor takes for a clash.
    counts = np.zeros((8, 256 + 16), np.uint32)
    words = len(whole) // size
    for part in range(parts):
        data = whole[part * words // parts * size : (part + 1) * words // parts * size]
        for at in range(len(data) // 8):
            for place in range(8):
                counts[place, data[index(8 * at + place)]] += 1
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
    parts = max(1, len(data) // _PART_FOR_PAIRS)
    counts = np.empty((parts, 1 << 16), np.uint32)
    for part in range(parts):
        own = data[part * len(data) // parts : (part + 1) * len(data) // parts + 1]
        # Counts of one byte fit the cache better. If any overflows, their total falls short.
        for width in (np.uint8, np.uint32):
            _count_pairs(own, table := np.zeros(1 << 16, width))
            counts[part] = table
            if counts[part].sum(dtype=np.uint32) == len(own) - 1:
                break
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


def tally_bytes(block: WordBlock) -> Tally:
    """The ones by part and bit, and the values of each byte of a word."""
    bits, by_part = block.words.bits, []
    tally: Tally = {"ones": np.zeros((PARTS, bits), np.int64)}
    edges = np.maximum(part_edges(block.words) - block.start, 0)
    for part in range(PARTS):
        if len(stretch := block.rows[edges[part] : edges[part + 1]]):
            by_part.append(count_bytes(stretch))
            counts = by_part[-1].sum(axis=0, dtype=np.int64)
            tally["ones"][part] = ones_by_bit(counts, bits)
            add(tally, {"bytes": counts})
    if block.scores_parts:
        tally[f"{BYTE_FREQUENCY.id} spread"] = _bytes_spread(np.vstack(by_part), bits)
    return tally


def _bytes_spread(counts: Array, bits: int) -> Counts:
    """`counts` is by part, byte of the word, and value."""
    whole, spare = divmod(bits, 8)
    tables = [counts[:, :whole]] if whole else []
    if spare:
        tables.append(counts[:, whole, : 1 << spare])
    return tally_spread(
        *(
            pearson_by_part(parts, np.full(table.shape[-1], 1 / table.shape[-1]))
            for table in tables
            for parts in three_lengths(table)
        )
    )


def _tally_pairs(block: WordBlock) -> Tally:
    """With the stream's first and last byte, from which `join_pairs` counts the seams."""
    if not len(block.stream):
        return {}
    by_part = count_pairs(block.stream)
    tally = {"pairs": by_part.sum(axis=0, dtype=np.uint32), ENDS: block.stream[[0, -1]]}
    if block.scores_parts:
        scores = (good_by_part(counts, _EVEN) for counts in (by_part, tally["pairs"][None]))
        tally[f"{BYTE_PAIRS.id} spread"] = tally_spread(*scores)
    return tally


def join_pairs(total: Tally, ends: Bytes) -> None:
    """Counts the pair of bytes that spans the seam before a block with these ends."""
    first, last = ends
    if ENDS in total:
        first_of_all, before = total[ENDS]
        total["pairs"][first, before] += 1
        first = first_of_all
    total[ENDS] = np.array([first, last])


def circular_pairs(total: Tally) -> Counts:
    """By second byte and first, with the stream read as a circle."""
    pairs = total["pairs"].copy()
    pairs[tuple(total[ENDS])] += 1
    return pairs


def bit_frequency(words: Words, total: Tally) -> list[Result]:
    """Null: fair bits. Statistic: the ones at each position, an exact binomial. Needs 100 words."""
    return [
        about(hit_count(count, words.count, 0.5, BIT_FREQUENCY.id), f"bit {bit}")
        for bit, count in enumerate(total["ones"].sum(axis=0).tolist())
    ]


def byte_tables(words: Words, total: Tally) -> dict[str, Counts]:
    """The stream's bytes, and each byte of a word. The highest of those may be short."""
    tables = {"all bytes": circular_pairs(total).sum(axis=0)}
    if words.bits > 8:
        for low in range(0, words.bits - 1, 8):
            width = min(8, words.bits - low)
            tables[f"bits {low}-{low + width - 1}"] = total["bytes"][low // 8, : 1 << width]
    return tables


def byte_frequency(words: Words, total: Tally) -> list[Result]:
    """Null: uniform bytes. Statistic: Pearson's. Needs 20 of each value to be expected."""
    return [
        about(chi_square(counts, _uniform(counts), BYTE_FREQUENCY.id), name)
        for name, counts in byte_tables(words, total).items()
    ]


def evenness(words: Words, total: Tally) -> list[Result]:
    """The lower tails of `byte_frequency` and of `byte_pairs`, in which a counter falls."""
    tables = byte_tables(words, total)
    results = [about(too_even(counts, _uniform(counts)), name) for name, counts in tables.items()]
    if words.total_bits >= BYTE_PAIRS.least_bits(words):
        results.append(_too_even_pairs(circular_pairs(total)))
    return results


def _uniform(counts: Counts) -> Floats:
    return np.full(len(counts), 1 / len(counts))


def byte_pairs(words: Words, total: Tally) -> list[Result]:
    """Null: uniform, independent bytes. Statistic: Good's second difference, on overlapping pairs.

    It leaves out what single bytes explain. Needs 10 of each pair to be expected.
    """
    pairs = circular_pairs(total)
    return [chi_square_result(BYTE_PAIRS.id, int(pairs.sum()), *good(pairs, _EVEN, 2))]


def _too_even_pairs(pairs: Counts) -> Result:
    """Null and needs as for `byte_pairs`. The lower tail, moved out by one step of the counts."""
    total, (statistic, degrees) = int(pairs.sum()), good(pairs, _EVEN, 2)
    log_p = tails.gamma_log_cdf(degrees / 2, statistic / 2 + pairs.size / total)
    return Result(TOO_EVEN.id, total, log_p, statistic, degrees, degrees, about="byte pairs")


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


BIT_FREQUENCY = WordTest(
    id="bit-frequency",
    description="Checks that each bit of the word, high or low, is set half of the time.",
    source="The exact binomial test",
    flaw="biased-bits",
    least_data="100 words",
    symptom="A bit of the word is not set half of the time",
    least_bits=lambda words: _LEAST_FOR_BITS * words.bits,
    tally=tally_bytes,
    judge=bit_frequency,
)
BYTE_FREQUENCY = WordTest(
    id="byte-frequency",
    description="Checks that all 256 byte values are equally common, in the whole file and in "
    "each byte of the word.",
    source="Pearson's chi-square test",
    flaw="biased-bits",
    least_data="5,120 words",
    symptom="Some values of a byte are too common or too rare",
    least_bits=lambda words: _LEAST_FOR_BYTES * unit_bits(words),
    tally=tally_bytes,
    judge=byte_frequency,
)
BYTE_PAIRS = WordTest(
    id="byte-pairs",
    description="Checks that a byte says nothing about the next one.",
    source="Good, Proc. Camb. Phil. Soc. 49, 1953",
    least_data="655,360 bytes",
    symptom="A byte helps to guess the next",
    least_bits=lambda words: _LEAST_FOR_PAIRS * 8,
    tally=_tally_pairs,
    judge=byte_pairs,
)
EVENNESS = WordTest(
    **vars(TOO_EVEN),
    symptom="Values are more evenly spread than chance allows, as a counter's are",
    least_bits=BYTE_FREQUENCY.least_bits,
    tally=tally_bytes,
    judge=evenness,
)
