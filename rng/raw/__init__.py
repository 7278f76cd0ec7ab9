"""The batteries for a generator's raw output. docs/raw-tests.md describes them."""

from collections.abc import Sequence
from typing import Literal

from rng.arrays import Floats
from rng.battery import Battery, Tally
from rng.raw.deep.battery import DEEP_TESTS, Deep
from rng.raw.diehard.battery import Diehard
from rng.raw.nist.battery import Nist
from rng.raw.nist.parameters import STS_DEFAULTS, NistParameters
from rng.raw.nist.summary import SummaryRow, sts_report
from rng.raw.prediction import LaterPrediction
from rng.raw.relations import LONGEST_LAG, WordRelations
from rng.raw.structure.battery import Structure
from rng.raw.whole.battery import EveryWord
from rng.raw.whole.frequencies import circular_pairs, ent
from rng.raw.words import Words

__all__ = [
    "NistParameters",
    "SummaryRow",
    "Words",
    "batteries",
    "coverage",
    "ent_figures",
    "nist_sequences",
    "nist_summary",
    "not_covered",
    "sts_report",
]


def batteries(
    words: Words, name: Literal["standard", "deep", "nist"], nist: NistParameters = STS_DEFAULTS
) -> list[Battery]:
    if name == "nist":
        return [Nist(words, nist, sampled=False)]
    if name in ("standard", "deep"):
        return [
            EveryWord(words),
            Nist(words, nist, sampled=True),
            Diehard(words),
            WordRelations(words),
            LaterPrediction(words),
            Structure(words, sampled=name == "standard"),
            *(Deep(words, test) for test in DEEP_TESTS if name == "deep"),
        ]
    raise ValueError(f"name must be 'standard', 'deep' or 'nist', not {name!r}")


def coverage(batteries: Sequence[Battery]) -> list[str]:
    """A sentence for each battery on how much of the data it reads."""
    return [
        each.coverage() for each in batteries if isinstance(each, EveryWord | Nist | Diehard | Deep)
    ]


def not_covered(batteries: Sequence[Battery]) -> list[str]:
    """What a pass by these batteries leaves unchecked, as sentences to stand beside the verdict."""
    sentences = []
    for each in batteries:
        if isinstance(each, Nist | Structure):
            sentences += each.not_covered()
        elif isinstance(each, LaterPrediction) and each.stretches:
            sentences.append(
                "Only a few stretches of the raw output were searched for a way to predict it, and "
                f"for links between bits up to {LONGEST_LAG:,} words apart."
            )
    return sentences


def nist_sequences(
    batteries: Sequence[Battery], totals: Sequence[Tally]
) -> tuple[list[str], Floats] | None:
    """The names of STS's p-values, and a row of them for each sequence: NaN where none applies."""
    for battery, total in zip(batteries, totals, strict=True):
        if isinstance(battery, Nist) and total:
            return battery.names(), total["p-values"]
    return None


def nist_summary(batteries: Sequence[Battery], totals: Sequence[Tally]) -> list[SummaryRow] | None:
    """The rows of STS's table of uniformity and proportion."""
    for battery, total in zip(batteries, totals, strict=True):
        if isinstance(battery, Nist) and total:
            return battery.summary(total)
    return None


def ent_figures(batteries: Sequence[Battery], totals: Sequence[Tally]) -> dict[str, float] | None:
    """`entropy` in bits per byte, `mean`, `chi_square` and, if bytes vary, `serial_correlation`."""
    for battery, total in zip(batteries, totals, strict=True):
        if isinstance(battery, EveryWord) and "pairs" in total:
            return ent(circular_pairs(total))
    return None
