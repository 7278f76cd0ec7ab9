"""A search for the seed of a known generator, from the first outcomes of a file.

Null: the outcomes are independent and uniform. Statistic: how many further calls a seed gives
right, after those by which it was found. It needs a file that starts near the stream's start.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import product
from typing import NamedTuple

import numpy as np

from rng.arrays import Array
from rng.predict import known, seeded
from rng.predict.calls import Calls
from rng.predict.proof import FAR_BEYOND_CHANCE, Proof
from rng.record import OUR_OWN, StatisticalTest

SEED_SEARCH = StatisticalTest(
    id="seed-search",
    version=3,
    description="Tries small seeds and seeds from the clock on the default generators of common "
    "languages, or on request every 32-bit seed. It fails only if a seed predicts later values.",
    source=OUR_OWN,
    topic="prediction",
    flaw="weak-seed",
    least_data="128 bits' worth of values, such as 25 spins",
)
BITS_TO_FIND, LEAST_BITS, MOST_CALLS = 64, 128, 1000
_SMALL, _DAY, _IN_A_BLOCK, _SECOND = 1 << 16, 86_400, 1 << 23, 1000
_FEW_SEEDS = 1 << 18
_FAVOURITES = (123_456, 1_234_567, 12_345_678, 123_456_789, 987_654_321, 1_234_567_890, 0xDEADBEEF)
_MODELS = {
    seeded.GENRAND: {
        seeded.REMAINDER: known.TWISTER_REMAINDER,
        seeded.MULTIPLY: known.TWISTER._replace(call="C++'s mt19937 with uniform_int_distribution"),
        seeded.MASK: known.TWISTER_MASKED,
        seeded.DOUBLE: known.TWISTER_MASKED._replace(call="NumPy's int(random.rand() * {})"),
    },
    seeded.BY_ARRAY: {
        seeded.TOP_BITS: known.PYTHON,
        seeded.DOUBLE: known.PYTHON_DOUBLE,
        seeded.MASK: known.TWISTER_MASKED,
    },
    seeded.SPLITMIX: {seeded.SPLIT_INT: known.SPLITTABLE},
    seeded.ADDITIVE: {seeded.HALVED: known.GLIBC, seeded.MULTIPLY: known.GLIBC},
    seeded.JAVA: {seeded.NEXT_INT: known.JAVA, seeded.DOUBLE: known.JAVA_DOUBLE},
    seeded.PCG: {
        seeded.MULTIPLY: known.PCG,
        seeded.MASK: known.PCG,
        seeded.DOUBLE: known.PCG._replace(call="NumPy's int(default_rng().random() * {})"),
    },
}


class SeedRange(NamedTuple):
    generator: int
    start: int
    stop: int


@dataclass(frozen=True)
class SeedsToTry:
    written: int | None = None
    """When the data was written, in milliseconds since 1970."""
    far_back: bool = False
    every: bool = False

    def usual_ranges(self) -> Iterator[SeedRange]:
        spans = [(0, _SMALL), *((each, each + 1) for each in _FAVOURITES)]
        if self.written:
            now, (days, minutes) = self.written // _SECOND, self._reach
            spans += [(max(0, now - days * _DAY), now + 60)]
            spans += [(max(0, self.written - minutes * 60 * _SECOND), self.written + 2 * _SECOND)]
        yield from (SeedRange(each, *span) for each, span in product(_MODELS, spans))

    def other_ranges(self) -> Iterator[SeedRange]:
        for generator, start in product(_MODELS, range(0, self.every << 32, _IN_A_BLOCK)):
            yield SeedRange(generator, start, start + _IN_A_BLOCK)

    @property
    def _reach(self) -> tuple[int, int]:
        """In days for a seed in seconds, and in minutes for one in milliseconds."""
        return (30, 10) if self.far_back else (1, 1)

    def in_words(self) -> str:
        words = "every seed of 32 bits" if self.every else f"seeds under {_SMALL:,}"
        days, minutes = self._reach
        reach = (f"{days} days", f"{minutes} minutes") if self.far_back else ("a day", "a minute")
        clock = "the clock's seconds for {} and its milliseconds for {} before the data was written"
        return f"{words}, and {clock.format(*reach)}" if self.written else words

    def origin_of(self, seed: int) -> str:
        for unit, name in ((1, "seconds"), (_SECOND, "milliseconds")):
            if self.written and abs(seed * _SECOND // unit - self.written) < 400 * _DAY * _SECOND:
                time = datetime.fromtimestamp(seed // unit, UTC)
                return f", which is the clock in {name} at {time:%Y-%m-%d %H:%M:%S} UTC"
        return ""


@dataclass(frozen=True, eq=False)
class FirstCalls:
    """The start of a data set, under each of its readings. It is small."""

    calls: Sequence[Array]
    """For each: the rows that `seeded.calls_matched` takes."""
    forms: Sequence[str]
    size: int

    @classmethod
    def of(cls, readings: Iterator[Calls], size: int) -> "FirstCalls | None":
        """None if there are too few, or their range is too wide."""
        found: dict[bytes, tuple[Array, str]] = {}
        for each in readings:
            count, width = each.values.shape
            if each.bounds.max() >> 31 or "last deck" in each.form or (each.steps and width == 1):
                continue
            rows = [each.bounds, np.frexp(each.bounds)[1], np.arange(width) == width - 1]
            calls = np.vstack([each.values.ravel(), np.tile(rows, count)])[:, :MOST_CALLS]
            if np.log2(calls[1]).sum() >= LEAST_BITS:
                found.setdefault(calls[:2, :64].tobytes(), (np.array(calls, np.int64), each.form))
        if not found:
            return None
        return cls([calls for calls, _ in found.values()], [f for _, f in found.values()], size)

    def search(self, seeds: SeedRange, tried: SeedsToTry) -> Proof | None:
        # The fewer the seeds and the readings, the more is allowed for.
        count, scalings = (seeds.stop - seeds.start) * len(self.calls), _MODELS[seeds.generator]
        skipped, betweens = range(16 if count <= _SMALL else 3), 4 if count <= _FEW_SEEDS else 1
        trials = np.array([*product(range(len(self.calls)), scalings, skipped)])
        bits = [np.log2(each[1]).cumsum() for each in self.calls]
        needed = np.array([1 + np.searchsorted(each, BITS_TO_FIND) for each in bits])
        leading = np.ascontiguousarray([np.resize(e.T, (needed.max(), 4)).T for e in self.calls])
        seed, trial, between = seeded.search(*seeds, trials, betweens, leading, needed)
        if seed < 0:
            return None
        reading, scaling, skip = trials[trial].tolist()
        words = seeded.first_words(seeds.generator, seed, 64 * MOST_CALLS)[skip:].copy()
        matched = seeded.calls_matched(words, self.calls[reading], scaling, between)
        used = int(needed[reading])
        log_chance = -math.log(2) * float(bits[reading][matched - 1] - bits[reading][used - 1])
        if log_chance > FAR_BEYOND_CHANCE:
            return None
        form = self.forms[reading]
        return Proof(
            f"The seed is {seed}{tried.origin_of(seed)}"
            + (f". The draws fit {form}" if form else ""),
            used,
            matched - used,
            "values",
            log_chance,
            scalings[scaling],
        )
