"""Whether floats are as fine-grained as they look. Binning them would hide a coarse source."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from rng.arrays import Array
from rng.battery import Flaw, Piece, Tally
from rng.record import OUR_OWN, StatisticalTest
from rng.stats import tails
from rng.stats.result import Result

SINGLE_PRECISION = 1 << 23
_MOST_VALUES = 1 << 20

FLOAT_RESOLUTION = StatisticalTest(
    id="float-resolution",
    description="Counts repeated floats, which show a source with too few values.",
    source=OUR_OWN,
    topic="coverage",
    flaw="missing-value",
    least_data="Two floats",
)


@dataclass(frozen=True)
class Resolution:
    """Null: independent values, none likelier than two in `grid`, which allows for rounding.

    Statistic: how many of the leading values repeat an earlier one. That is at most Poisson, with
    the number of pairs over half the grid as its mean. Only too many can fail. Needs two values.
    """

    count: int
    per_row: int
    grid: int

    @property
    def _rows(self) -> int:
        return max(1, min(self.count, min(_MOST_VALUES, self.grid // 16) // self.per_row))

    def planned(self) -> dict[str, str | None]:
        return {FLOAT_RESOLUTION.id: None}

    def pieces(self) -> Iterator[Piece]:
        yield Piece(0, self._rows)

    def tally(self, piece: Piece, rows: Array) -> Tally:
        return {"distinct": np.array(len(np.unique(rows)))}

    def merge(self, total: Tally, piece: Piece, tally: Tally) -> Tally:
        return tally

    def results(self, total: Tally) -> list[Result]:
        values = self._rows * self.per_row
        repeats, most = values - int(total["distinct"]), values * (values - 1) / self.grid
        log_p = tails.poisson_log_at_least(repeats, most)
        return [Result(FLOAT_RESOLUTION.id, values, log_p, repeats, expected=most / 2)]

    def facts(self, total: Tally) -> list[Flaw]:
        return []

    def explain(self, total: Tally, rejected: list[Result]) -> list[Flaw]:
        message = (
            f"The first {rejected[0].sample_size:,} floats take only {int(total['distinct']):,} "
            f"different values. They come from far fewer than the {self.grid:,} that their digits, "
            "or single precision, would give, so scaling them leaves outcomes out or uneven."
        )
        return [Flaw(FLOAT_RESOLUTION.flaw, message)]
