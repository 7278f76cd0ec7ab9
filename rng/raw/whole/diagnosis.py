"""From rejected tests to the flaw behind them, in plain words."""

from collections.abc import Sequence

import numpy as np

from rng.arrays import Counts
from rng.battery import Flaw, Tally
from rng.raw.pooling import strongest_symptom, worst
from rng.raw.whole.drift import WORD_DRIFT, least_steady_bit
from rng.raw.whole.frequencies import BIT_FREQUENCY, BYTE_FREQUENCY, EVENNESS, byte_tables
from rng.raw.whole.record import PARTS, WordTest, part_edges
from rng.raw.words import Words
from rng.stats.result import Result

_DIAGNOSED = (BIT_FREQUENCY, BYTE_FREQUENCY, WORD_DRIFT, EVENNESS)
"""The rules below say what these tests' rejections mean. Any other shows its record's symptom."""


def _spans(bits: list[int]) -> str:
    """
    >>> _spans([0, 5, 6, 7])
    'Bits 0, 5-7 are'
    """
    starts = [bit for bit in bits if bit - 1 not in bits]
    ends = [bit for bit in bits if bit + 1 not in bits]
    names = [str(a) if a == b else f"{a}-{b}" for a, b in zip(starts, ends, strict=True)]
    return f"Bit {names[0]} is" if len(bits) == 1 else f"Bits {', '.join(names)} are"


def _stuck(ones: Counts, words: int) -> list[Flaw]:
    flaws = []
    for value in (0, 1):
        if bits := np.flatnonzero(ones == value * words).tolist():
            message = f"{_spans(bits)} {value} in all {words:,} words. Bit 0 is the lowest."
            if value == 0 and bits[0] > 0 and bits == list(range(bits[0], len(ones))):
                message += f" If the generator gives {bits[0]}-bit words, declare that width."
            flaws.append(Flaw("stuck-bit", message))
    return flaws


def _biased(rejected: list[Result], words: int) -> Flaw:
    first = worst(rejected)
    message = (
        f"The word's {first.about} is set in {(first.statistic or 0) / words:.4%} of {words:,} "
        "words, not in half. Bit 0 is the lowest."
    )
    if len(rejected) > 1:
        message += f" In all, {len(rejected)} bits are biased."
    return Flaw("biased-bits", message)


def _uneven(result: Result, counts: Counts) -> Flaw:
    expected = counts.mean()
    value = int(abs(counts - expected).argmax())
    return Flaw(
        "biased-bits",
        f"Values are not equally common in {result.about}: 0x{value:02x} occurs {counts[value]:,} "
        f"times where about {expected:,.0f} is expected.",
    )


def _trend(result: Result, ones: Counts, sizes: Counts) -> Flaw:
    if result.about == "all bits":
        subject, shares = "all bits", ones.mean(axis=1) / sizes
    else:
        bit = least_steady_bit(ones, sizes)
        subject, shares = f"bit {bit}", ones[:, bit] / sizes
    furthest = int(abs(shares - np.median(shares)).argmax())
    return Flaw(
        "trend",
        f"The share of ones in {subject} changes along the data: from {shares.min():.3%} in part "
        f"{shares.argmin() + 1} of {PARTS} to {shares.max():.3%} in part {shares.argmax() + 1}.",
        position=int(sizes[:furthest].sum()) + 1,
    )


def diagnose(
    words: Words, total: Tally, rejected: list[Result], tests: Sequence[WordTest]
) -> list[Flaw]:
    """Bias and drift trip the other tests too, so those are named only in their absence."""

    def of(*chosen: WordTest) -> list[Result]:
        return [result for result in rejected if any(result.id == test.id for test in chosen)]

    ones, flaws = total["ones"], []
    if bits := of(BIT_FREQUENCY):
        flaws += _stuck(ones.sum(axis=0), words.count)
        if loose := [result for result in bits if result.statistic not in (0, words.count)]:
            flaws.append(_biased(loose, words.count))
    elif uneven := of(BYTE_FREQUENCY):
        flaws.append(_uneven(worst(uneven), byte_tables(words, total)[worst(uneven).about or ""]))
    if drifting := of(WORD_DRIFT):
        flaws.append(_trend(worst(drifting), ones, np.diff(part_edges(words))))
    if not flaws and (others := of(*(test for test in tests if test not in _DIAGNOSED))):
        flaws.append(strongest_symptom(others, tests))
    if even := of(EVENNESS):
        flaws.append(strongest_symptom(even, tests))
    return flaws
