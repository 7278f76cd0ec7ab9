"""A few stretches of each data set, hashed, by which a retest can tell that it was sent again."""

import hashlib
import math

import numpy as np

from certify.jobs.examine.sample import Sample
from certify.jobs.examine.stretches import Symbols
from rng.counted import CountsBattery
from rng.fingerprints import anchors

_MARKS = 64
"""So an overlap is seen once it reaches a 64th of the earlier data."""
_INFORMATION = 96 * math.log(2)
_SYMBOLS_AT_ONCE = 1 << 20


def _windows(sample: Sample) -> tuple[Symbols, int, int]:
    """With the symbols, and the rows, that make a stretch too long to recur by chance."""
    symbols = Symbols.of(sample)
    window = math.ceil(_INFORMATION / max(symbols.information, 0.01))
    return symbols, window, -(-window // symbols.per_row)


def hash_of_counts(battery: CountsBattery) -> bytes:
    """Counts have no stretches, so this is their one mark. It also goes into their digest."""
    return hashlib.sha256(b"counts\n" + np.array(battery.counts, "<u8").tobytes()).digest()


def reuse_marks(sample: Sample) -> list[str]:
    if isinstance(sample.form, CountsBattery):
        return [hash_of_counts(sample.form).hex()]
    symbols, window, rows = _windows(sample)
    if (last := sample.reading.count - rows) < 0:
        return []
    starts = np.unique(np.linspace(0, last, _MARKS + 1).astype(int)).tolist()
    keys = (anchors(symbols.within(sample.rows.read(at, rows)), window, 1)[0][0] for at in starts)
    return [f"{int(key):016x}" for key in keys]


def reuse_marks_found(sample: Sample, wanted: set[str]) -> set[str]:
    if isinstance(sample.form, CountsBattery):
        return wanted.intersection(reuse_marks(sample))
    symbols, window, rows = _windows(sample)
    keys = np.array([int(mark, 16) for mark in wanted if len(mark) == 16], np.uint64)
    step = max(rows, _SYMBOLS_AT_ONCE // symbols.per_row)
    found: set[str] = set()
    for start in range(0, sample.reading.count, step):
        stretch = sample.rows.read(start, step + rows)
        for ordered in (stretch, stretch[::-1].copy()):  # an export may put the newest first
            every = anchors(symbols.within(ordered), window, 1)[0]
            found |= {f"{int(key):016x}" for key in every[np.isin(every, keys)][:1]}
    return found
