"""STS's table of uniformity and proportion. It is for display, and never decides a verdict."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from rng.arrays import Counts, Floats
from rng.raw.nist.excursions import RANDOM_EXCURSIONS, RANDOM_EXCURSIONS_VARIANT

_EXCURSIONS = (RANDOM_EXCURSIONS.sts_name, RANDOM_EXCURSIONS_VARIANT.sts_name)
_LEVEL = 0.01
_UNIFORMITY_LEVEL = 0.0001


@dataclass(frozen=True)
class SummaryRow:
    test: str
    """STS's name for it."""
    about: str | None
    bins: tuple[int, ...]
    """How many p-values fell in each tenth of the range."""
    uniformity: float | None
    """None with fewer than ten sequences."""
    passed: int
    sequences: int
    uniformity_flagged: bool
    proportion_flagged: bool


def bin_p_values(p_values: Floats) -> Counts:
    """For each column, its ten bins and then how many passed.

    STS reads its p-values back from six decimals into single precision, which can change the bin.
    """
    read = np.round(p_values, 6).astype(np.float32).astype(float)
    tenths = np.minimum(np.floor(10 * read), 9)
    columns = [tenths == tenth for tenth in range(10)] + [read >= _LEVEL]
    return np.stack([column.sum(axis=0) for column in columns], axis=1)


def _passing_range(sequences: int) -> tuple[int, int]:
    margin = 3 * math.sqrt(_LEVEL * (1 - _LEVEL) / sequences)
    return int((1 - _LEVEL - margin) * sequences), int((1 - _LEVEL + margin) * sequences)


def summary_row(test: str, label: str, binned: Counts) -> SummaryRow:
    *bins, passed = binned.tolist()
    sequences, uniformity = sum(bins), None
    if expected := sequences // 10:  # STS rounds it down
        uniformity = float(special.chdtrc(9, sum((n - expected) ** 2 for n in bins) / expected))
    least, most = _passing_range(sequences) if sequences else (0, 0)
    return SummaryRow(
        test,
        label or None,
        tuple(bins),
        uniformity,
        passed,
        sequences,
        uniformity_flagged=uniformity is not None and uniformity < _UNIFORMITY_LEVEL,
        proportion_flagged=not least <= passed <= most,
    )


def _line(row: SummaryRow) -> str:
    bins = "".join(f"{count:3} " for count in row.bins)
    uniformity, proportion = "    ----    ", " ------     "
    if row.uniformity is not None:
        uniformity = f" {row.uniformity:8.6f} {'*' if row.uniformity_flagged else ' '} "
    if row.sequences:
        proportion = f"{row.passed:4}/{row.sequences:<4} {'*' if row.proportion_flagged else ' '}  "
    return bins + uniformity + proportion + row.test


def _pass_rate(rows: list[SummaryRow]) -> str:
    sequences = max((row.sequences for row in rows), default=0)
    if not sequences:
        return "is undefined."
    least = _passing_range(sequences)[0]
    return f"is approximately = {least} for a sample size = {sequences} binary sequences."


def sts_report(rows: Sequence[SummaryRow], file_name: str) -> str:
    """The layout of finalAnalysisReport.txt, whose headings other programs look for."""
    rule, dashes = "-" * 78, "- " * 40 + "-"
    excursions = [row for row in rows if row.test in _EXCURSIONS]
    others = [row for row in rows if row.test not in _EXCURSIONS]
    lines = [
        rule,
        "RESULTS FOR THE UNIFORMITY OF P-VALUES AND THE PROPORTION OF PASSING SEQUENCES",
        rule,
        f"   generator is <{file_name}>",
        rule,
        " C1  C2  C3  C4  C5  C6  C7  C8  C9 C10  P-VALUE  PROPORTION  STATISTICAL TEST",
        rule,
        *map(_line, rows),
        "",
        "",
        dashes,
        "The minimum pass rate for each statistical test with the exception of the",
        "random excursion (variant) test " + _pass_rate(others).replace("a sample", "a\nsample"),
        "",
        "The minimum pass rate for the random excursion (variant) test",
        _pass_rate(excursions),
        "",
        "Written by certify. A starred row is common in honest data, and is not a verdict.",
        dashes,
    ]
    return "\n".join(lines) + "\n"
