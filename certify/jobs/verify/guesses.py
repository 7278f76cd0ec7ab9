"""What a glance at the draws shows of their layout.

A wrong guess would accuse an honest vendor. So where the data contradicts one, or plainly is not
what was declared, the job stops and asks.
"""

import math
from dataclasses import replace

import numpy as np

from certify.errors import InputError
from certify.inputs import Data
from certify.jobs.examine.sample import View
from rng.arrays import Array
from rng.outcomes import with_order_detected
from rng.outcomes.block import Block
from rng.outcomes.design import Design
from rng.outcomes.repeats import chance_of_a_repeat
from rng.outcomes.resolution import SINGLE_PRECISION

_GLANCES, _VALUES_IN_A_GLANCE = 8, 1 << 15
_LEAST_DIGITS = 5
_MOST_RANGES_SHOWN = 20


def glance_at(rows: View, design: Design) -> Array:
    """Draws from all over the file."""
    step = max(1, _VALUES_IN_A_GLANCE // design.shape.per_draw)
    starts = range(0, design.count, max(step, design.count // _GLANCES))
    return np.concatenate([rows.read(at, min(step, design.count - at)) for at in starts])


def never_repeats(design: Design, glance: Array) -> bool:
    """Where nothing was declared, an honest lottery should not be accused of this."""
    if design.shape.copies or design.shape.per_draw == 1:
        return False
    luck = len(glance) * math.log(max(1 - chance_of_a_repeat(design), 1e-300))
    return luck < math.log(0.01) and Block(design, 0, glance).most_copies.max() == 1


def check_decks(name: str, design: Design, glance: Array) -> None:
    """For a number of decks that was guessed from the length of a row. One overfull row among
    hundreds is a misdeal, which is left to be found."""
    copies = design.shape.copies or 1
    overfull = int((Block(design, 0, glance).most_copies > copies).sum())
    if overfull > len(glance) / 500:
        raise InputError(
            f"{name}: {overfull:,} of {len(glance):,} rows looked at hold a card more often than "
            f"{copies} deck(s) would. Pass --decks N, or --with-replacement."
        )


def check_bonus_balls(name: str, design: Design, glance: Array) -> None:
    for kept in range(design.shape.per_draw - 1, max(2, design.shape.per_draw - 3), -1):
        leading = replace(design, shape=replace(design.shape, per_draw=kept))
        if len(glance) >= 10 and with_order_detected(leading, glance[:, :kept]).unordered:
            raise InputError(
                f"{name}: the first {kept} values of each draw are sorted and the rest are not, as "
                f"with a bonus ball. Test each part by itself, starting with --positions 1..{kept}."
            )


def column_spans(data: Data, design: Design, glance: Array) -> list[str] | None:
    """The range that each column shows, if they plainly do not share one."""
    lows, highs = glance.min(axis=0).tolist(), glance.max(axis=0).tolist()
    narrowest = min(high - low + 1 for low, high in zip(lows, highs, strict=True))
    # The chance that some column of an honest file keeps within so narrow a span, at most.
    places = len(lows) * (design.shape.size - narrowest + 1)
    if math.log(places) + len(glance) * math.log(narrowest / design.shape.size) > math.log(1e-6):
        return None
    spans = [f"{low + data.low}..{high + data.low}" for low, high in zip(lows, highs, strict=True)]
    return spans if len(set(spans)) > 1 else None


def check_column_ranges(data: Data, design: Design, glance: Array) -> None:
    """For a range that was read off the data. Reels of different lengths, tested as one range,
    would fail for the values that the shorter ones lack."""
    if spans := column_spans(data, design, glance):
        seen = ",".join(spans) if len(spans) <= _MOST_RANGES_SHOWN else f"{spans[0]},{spans[1]},..."
        raise InputError(
            f"{data.name}: its columns do not hold the same range of values. Ask the vendor for "
            f"the range of each column, and give them as in --range {seen}. If all should have "
            "one range, give that."
        )


def float_grid(data: Data) -> int:
    """How many different floats there should be at least, given how they were printed."""
    floats = data.rows.read(0, max(1, _VALUES_IN_A_GLANCE // data.per_draw)).ravel() / data.size
    large = floats[floats >= 0.1]  # with so many significant digits, small ones have more places

    def fits(values: Array, places: int) -> bool:
        return bool(np.allclose(values, values.round(places), rtol=0, atol=1e-12))

    places = next((n for n in range(1, 8) if len(large) > 20 and fits(large, n)), None)
    if places is None:
        return min(data.size, SINGLE_PRECISION)
    if places < _LEAST_DIGITS and not fits(floats, places):
        raise InputError(
            f"{data.name}: the floats have only {places} significant digits, and that rounding "
            f"alone makes them uneven. Ask for {_LEAST_DIGITS} or more, or for fixed decimals."
        )
    return min(int(10**places), SINGLE_PRECISION)
