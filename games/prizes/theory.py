"""Adds up the weights of the rows that pay the same."""

from collections import Counter

from games.odds import Theory
from games.prizes.rules import PrizeRows


def theory(rows: PrizeRows) -> Theory:
    ways: Counter[int] = Counter()
    for outcome, weight in zip(rows.outcomes.tolist(), rows.weights.tolist(), strict=True):
        ways[outcome] += weight
    return Theory(+ways, rows.total)
