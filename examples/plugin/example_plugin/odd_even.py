"""A statistical test: is the first value of a draw odd as often as it should be?"""

from collections.abc import Mapping
from typing import Any

from numpy.typing import NDArray
from scipy.stats import binomtest

from certify.plugins import PluginTest, Shape


def tally(rows: NDArray[Any], shape: Shape) -> dict[str, int]:
    return {"odd": int((rows[:, 0] % 2).sum()), "rows": len(rows)}


def judge(total: Mapping[str, NDArray[Any]], shape: Shape) -> float:
    chance = (shape.size // 2) / shape.size
    return float(binomtest(int(total["odd"]), int(total["rows"]), chance).pvalue)


TEST = PluginTest(
    description="Counts the draws whose first value is odd, when values are numbered from 0.",
    source="The exact binomial test",
    topic="distribution",
    flaw="odd-even-bias",
    least_rows=100,
    tally=tally,
    judge=judge,
)
