"""Scoring each part of the data by itself, and saying what is wrong with their spread."""

import numpy as np

from rng.arrays import Array, Floats
from rng.battery import Flaw
from rng.jit import kernel
from rng.stats.result import Result
from rng.stats.spread import Scores, Spread

_WELL_FILLED, _LEAST_EXPECTED = 5, 3
_JOINED = 16


def split(rows: Array, least: int) -> list[Array]:
    """Nearly equal parts of at least so many rows, or else one part."""
    return np.array_split(rows, max(1, len(rows) // least))


def three_lengths(counts: Array) -> list[Array]:
    """The counts of each part, of runs of about 16 parts, and of all the parts together.

    A brief fault shows best in a short part, and a faint one in a long part.
    """
    joined = np.stack([run.sum(axis=0, dtype=counts.dtype) for run in split(counts, _JOINED)])
    return [counts, joined, joined.sum(axis=0, dtype=counts.dtype, keepdims=True)]


def squared_deviates(counts: Array, mean: Floats | float, variance: Floats | float) -> Scores:
    """For counts that are nearly normal."""
    return Scores((counts - mean) ** 2 / variance, 1, variance)


def squared_totals(rows: Array, mean: float, variance: float) -> Scores:
    """For rows of a number of trials and their total, where a trial has this mean and variance."""
    return squared_deviates(rows[:, 1], rows[:, 0] * mean, rows[:, 0] * variance)


def pearson_by_part(counts: Array, chances: Floats) -> Scores:
    """The cells are the last axis. The rarest are joined, until all expect five in a usual part."""
    totals, order = counts.sum(axis=-1), np.argsort(chances, kind="stable")
    least = _WELL_FILLED / max(1.0, float(np.median(totals)))
    joined = max(int((chances < least).sum()), int((np.cumsum(chances[order]) < least).sum()) + 1)
    if joined >= len(chances):
        return Scores(np.full(totals.shape, np.nan), 1, 1)
    if joined > 1:
        rare, rest = order[:joined], order[joined:]
        counts = np.concatenate([counts[..., rare].sum(-1, keepdims=True), counts[..., rest]], -1)
        chances = np.append(chances[rare].sum(), chances[rest])
    scores = good_by_part(counts.reshape(-1, len(chances)), chances)
    statistics = scores.statistics.reshape(totals.shape)
    return Scores(statistics, scores.degrees, np.where(totals, totals * chances.min(), np.nan))


def good_by_part(counts: Array, chances: Floats) -> Scores:
    """Good's first difference, for counts by part and then by each letter of a tuple.

    A part in which some tuple is expected under three times gets no score.
    """
    contexts: Floats = np.ones(1)
    for _ in range(counts.ndim - 2):
        contexts = np.outer(contexts, chances).ravel()
    table = np.ascontiguousarray(counts, np.uint32).reshape(len(counts), len(contexts), -1)
    sums, totals = _departures(table, 1 / contexts, 1 / chances)
    least = totals * contexts.min() * chances.min()
    statistics = np.where(least >= _LEAST_EXPECTED, sums.clip(0) / totals.clip(1), np.nan)
    return Scores(statistics, len(contexts) * (len(chances) - 1), least.clip(1))


@kernel
def _departures(table: Array, per_context: Floats, per_letter: Floats) -> tuple[Floats, Floats]:
    """For each part: its total count times Good's first difference, and that count.

    `per_context` and `per_letter` are the reciprocals of the chances.
    """
    parts, contexts, letters = table.shape
    sums, totals = np.zeros(parts), np.zeros(parts)
    for part in range(parts):
        for context in range(contexts):
            squares, seen = 0.0, 0.0
            for letter in range(letters):
                count = float(table[part, context, letter])
                squares += count * count * per_letter[letter]
                seen += count
            sums[part] += (squares - seen * seen) * per_context[context]
            totals[part] += seen
    return sums, totals


def decisive_spread(rejected: list[Result], test: str) -> Result | None:
    """The rejection by `test`, a test of spread, that says more than all the others do.

    A steady defect moves every part. The pooled test then rejects too, and describes it better.
    """
    pooled = {result.id for result in rejected}
    own = [result for result in rejected if result.id != test or result.about not in pooled]
    first = min(own, key=lambda result: result.log_p or 0.0)
    return first if first.id == test else None


def spread_flaw(spread: Spread, subject: str, symptom: str, parts: str = "parts") -> Flaw:
    """`symptom` says what a rejection by the pooled test would mean."""
    among = f"of {spread.parts:,} {parts}"
    if spread.fault == "too much":
        return Flaw(
            "dependence",
            f"There is too much spread between parts of the file. In some of them, "
            f"{symptom[0].lower()}{symptom[1:]} ({subject}: {spread.outliers:,} {among} stray "
            "further than 99% of honest ones do).",
        )
    if spread.fault == "too little":
        return Flaw(
            "too-even",
            "There is too little spread between parts of the file. They keep closer to what is "
            f"expected than chance allows ({subject}: {spread.close:,} {among} are closer than "
            "90% of honest ones are).",
        )
    return Flaw(
        "dependence",
        "The spread between parts of the file has the wrong shape. Too many stray by about the "
        f"same amount ({subject}: the p-values {among} bunch together).",
    )
