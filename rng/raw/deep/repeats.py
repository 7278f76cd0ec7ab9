"""Equal 32-bit values anywhere in the file, of which a generator with a small state has too few."""

from collections.abc import Iterator

import numpy as np

from rng.arrays import Array
from rng.battery import Piece
from rng.raw.deep.record import STRETCH, DeepTest
from rng.raw.values import ValueStretch, value_bits, value_count
from rng.raw.words import Words
from rng.stats import tails
from rng.stats.frequency import worst_of
from rng.stats.result import Result

MOST_KEPT = 1 << 21
"""For each end of the value, over the whole file."""
_LEAST_KEPT_BITS = 12


def _ends(words: Words) -> tuple[str, ...]:
    return ("lowest 32 bits", "highest 32 bits") if value_bits(words) > 32 else ("whole values",)


def kept_bits(words: Words) -> int:
    """A value is kept if it has no higher bit set. Equal values are thus kept or dropped together,
    so that a small sample holds repeats from any distance."""
    dropped = ((value_count(words, words.count) - 1) // MOST_KEPT).bit_length()
    return max(_LEAST_KEPT_BITS, min(32, value_bits(words)) - dropped)


def _pieces(words: Words) -> Iterator[Piece]:
    for start in range(0, words.count, STRETCH):
        yield Piece(start, min(STRETCH, words.count - start))


def keep_values(values: ValueStretch, _: int) -> Array:
    """Each kept value, with the number of its end above bit 32."""
    words, array = values.words, values.array
    ends = [array] if values.bits <= 32 else [array, array >> values.bits - 32]
    # Bad data, such as all zeros, must not fill the memory.
    room = -(-MOST_KEPT * len(values.rows) // words.count)
    kept = []
    for number, end in enumerate(ends):
        own = end.astype(np.uint32, copy=False)
        kept.append(own[own < 1 << kept_bits(words)][:room].astype(np.int64) + (number << 32))
    return np.concatenate(kept)


def _judge_end(kept: Array, cells: int, name: str) -> Result:
    times = np.unique(kept, return_counts=True)[1]
    size, pairs = len(kept), int(times @ (times - 1)) // 2
    mean = size * (size - 1) / 2 / cells
    # Three equal values make three pairs at once, which skews the count more than Poisson's law.
    third = mean * (1 + 2 * size / cells)
    if pairs > mean:
        tail = tails.poisson_log_at_least(pairs, mean)
        tail = max(tail, tails.skewed_log_sf(pairs - 0.5, mean, mean, third))
    else:
        tail = tails.poisson_log_at_most(pairs, mean) if mean else 0.0
    return Result(DEEP_REPEATS.id, size, tails.two_sided(tail), pairs, expected=mean, about=name)


def judge_repeats(words: Words, kept: Array) -> Result:
    """Null: uniform, independent values. Statistic: the pairs of equal values among those kept.

    It is the collision test (Knuth, The Art of Computer Programming, 3.3.2 I), given the number
    kept. Any two pairs are independent, so the count has a Poisson law's mean and variance. The
    lower tail is Poisson's. The upper is the heavier of that and a gamma curve with the count's
    skew. Needs 262,144 values.
    """
    cells, ends = 1 << kept_bits(words), enumerate(_ends(words))
    return worst_of([_judge_end(kept[kept >> 32 == end], cells, name) for end, name in ends])


DEEP_REPEATS = DeepTest(
    id="deep-repeats",
    version=3,
    description="Checks that equal values of 32 bits occur as often as chance makes them, however "
    "far apart in the file they are.",
    source="Knuth, The Art of Computer Programming 2, 3.3.2 I",
    least_data="262,144 values",
    symptom="Values come twice too seldom or too often, as when a generator's state is small",
    pieces=_pieces,
    tally=keep_values,
    merge=np.append,
    judge=judge_repeats,
)
