"""How often each value comes up: over all, and as the file goes on."""

import math
from dataclasses import replace

import numpy as np

from rng.arrays import Array, Floats
from rng.battery import Tally
from rng.jit import index, kernel
from rng.outcomes.block import Block
from rng.outcomes.design import Design
from rng.outcomes.record import DrawTest
from rng.record import OUR_OWN
from rng.stats import tails
from rng.stats.frequency import (
    CHI_SQUARE,
    LEAST_EXPECTED,
    TOO_EVEN,
    chi_square,
    table_chi_square,
    too_even,
    worst_of,
)
from rng.stats.result import Result

NEVER = np.iinfo(np.int64).max
_SEGMENTS = 64
_DRIFT_CLASSES = 64
_LOW_VALUES = 256
FIRST_SEEN, LAST_SEEN = "min first", "max last"
"""Keys of the tally: for each cell, the first and the last draw that holds it."""
_COUNT_MERGES = {FIRST_SEEN: np.minimum, LAST_SEEN: np.maximum}


def segment_starts(design: Design) -> Array:
    parts = min(_SEGMENTS, design.count)
    return np.array([-(-design.count * part // parts) for part in range(parts + 1)])


def tally_counts(block: Block) -> Tally:
    design = block.design
    classes, starts = design.classes(_DRIFT_CLASSES), segment_starts(design)
    cells = len(design.chances)
    first, last = np.full(cells, NEVER), np.full(cells, -1)
    counts = np.zeros(cells, np.int64)
    segments = np.zeros((len(starts) - 1, len(classes)), np.int64)
    bounds = np.clip(starts - block.start, 0, len(block.cells))
    for part in np.flatnonzero(np.diff(bounds)):
        rows, within = block.cells[bounds[part] : bounds[part + 1]], np.zeros(cells, np.int64)
        _count(rows, design.counted, block.start + bounds[part], within, first, last)
        segments[part] = np.bincount(classes.of_cell, within)
        counts += within
    return {"counts": counts, "segments": segments, FIRST_SEEN: first, LAST_SEEN: last}


@kernel
def _count(rows: Array, places: int, start: int, counts: Array, first: Array, last: Array) -> None:
    """Counts the cells in the leading places, and notes each one's first and last row. Those are
    sought from the two ends, which stops as soon as every cell that came up has been met."""
    if places == rows.shape[1]:
        for cell in rows.ravel():
            counts[cell] += 1
    else:
        for row in range(len(rows)):
            for place in range(places):
                counts[rows[index(row), index(place)]] += 1
    for row, step in ((0, 1), (len(rows) - 1, -1)):
        met, left = np.zeros(len(counts), np.bool_), 0
        for count in counts:
            left += count > 0
        while left:
            for place in range(places):
                cell = rows[index(row), index(place)]
                if not met[cell]:
                    met[cell], left = True, left - 1
                    first[cell] = min(first[cell], start + row)
                    last[cell] = max(last[cell], start + row)
            row += step


def _about(design: Design) -> str | None:
    return "the first half of each shuffle" if design.whole_shoe else None


def _two_cells(design: Design) -> float:
    rarer = float(design.classes(2).chances.min())
    return 2 * LEAST_EXPECTED * max(1, design.inflation - 1) / (design.counted * rarer)


def frequencies(design: Design, total: Tally) -> Result:
    """Null: each value has its chance. Statistic: Pearson's, times (N - 1) / (N - k) for k values
    drawn from N without replacement, whose counts vary less (Joe, Statist. Probab. Lett. 16, 1993).
    """
    result = chi_square(total["counts"], design.chances, inflation=design.inflation)
    return replace(result, about=_about(design))


def evenness(design: Design, total: Tally) -> Result:
    """The lower tail of the same statistic."""
    result = too_even(total["counts"], design.chances, design.inflation)
    return replace(result, about=_about(design))


def least_likely_count(test: str, counts: Array, trials: int, chances: Array) -> tuple[Result, int]:
    """The least likely of many binomial counts, allowing for their number; and which it is."""
    counts, chances = counts.ravel(), np.broadcast_to(chances, counts.shape).ravel()
    live = np.flatnonzero((chances > 0) & (chances < 1))
    # Among cells of one chance, only the highest and the lowest count can be the least likely.
    order = live[np.lexsort((counts[live], chances[live]))]
    ends = np.flatnonzero(np.diff(chances[order]))
    suspects = order[np.unique(np.r_[0, ends, ends + 1, len(order) - 1])].tolist()
    log_p, cell = min(
        (tails.binomial_log_two_sided(int(counts[i]), trials, chances[i]), i) for i in suspects
    )
    mean = float(trials * chances[cell])
    return Result(
        test, trials, tails.bonferroni(log_p, len(live)), int(counts[cell]), None, mean
    ), cell


def each_value(design: Design, total: Tally) -> Result:
    """Null: as for the chi-square. Statistic: the least likely single count, by the exact binomial.

    From one deck, a value is in a draw or not. From several, its count varies less than the
    binomial says, so the test is conservative. It needs only one draw.
    """
    trials, chances = design.count * design.counted, design.chances
    if design.shape.copies == 1 and not design.shift:
        trials, chances = design.count, chances * design.counted
    # Only an impossible draw, which is a finding of its own, takes a count past its trials.
    return least_likely_count(
        VALUE_FREQUENCY.id, np.minimum(total["counts"], trials), trials, chances
    )[0]


def _tally_low_bits(block: Block) -> Tally:
    lowest = block.rows if block.rows.ndim == 2 else block.rows[:, :, 0]
    low = lowest[:, : block.design.counted].astype(np.uint8)
    return {"low bits": np.bincount(low.ravel(), minlength=_LOW_VALUES)}


def low_bits(design: Design, total: Tally) -> Result:
    """A large range is binned by its high bits. This is the chi-square of its lowest eight."""
    each, more = divmod(design.shape.size, _LOW_VALUES)
    chances = np.array([(each + (low < more)) / design.shape.size for low in range(_LOW_VALUES)])
    return chi_square(total["low bits"], chances, LOW_BITS.id, design.inflation)


def _middle_shifts(design: Design) -> range:
    """Of bytes that overlap by half, from the lowest up to the bits that choose the bin."""
    return range(4, design.shift, 4)


def _tally_middle_bits(block: Block) -> Tally:
    rows = block.rows[:, : block.design.counted]
    octets = np.ascontiguousarray(rows).reshape(rows.shape[0] * rows.shape[1], -1).view(np.uint8)
    counts = np.zeros((len(_middle_shifts(block.design)), _LOW_VALUES), np.int64)
    _count_middle_bits(octets, counts)
    return {"middle bits": counts}


@kernel
def _count_middle_bits(octets: Array, counts: Array) -> None:
    """Counts each value's bits 4 to 11, 8 to 15 and so on, given its bytes from the lowest."""
    for row in range(len(octets)):
        for step in range(1, len(counts) + 1):
            both = octets[index(row), index(step // 2)] | octets[row, index(step // 2 + 1)] << 8
            counts[index(step - 1), index(both >> 4 * (step & 1) & 255)] += 1


def middle_bits(design: Design, total: Tally) -> Result:
    """Null and needs as for the chi-square. Statistic: the same, on each group of eight bits
    between the lowest and the highest of a large range, allowing for the number of groups."""
    size, results = design.shape.size, []
    for shift, counts in zip(_middle_shifts(design), total["middle bits"], strict=True):
        cycles, rest = divmod(size, _LOW_VALUES << shift)
        ways = [
            (cycles << shift) + min(1 << shift, max(0, rest - (byte << shift)))
            for byte in range(_LOW_VALUES)
        ]
        chances = np.array([each / size for each in ways])
        result = chi_square(counts, chances, MIDDLE_BITS.id, design.inflation)
        results.append(replace(result, about=f"bits {shift} to {shift + 7}"))
    return worst_of(results)


def _binned_needs(design: Design) -> float | None:
    return _two_cells(design) if design.shift else None


def _drift_needs(design: Design) -> float:
    return max(8, 4 * _two_cells(design))


def drift(design: Design, total: Tally) -> Result:
    """Null: the chances stay the same all through. Statistic: Pearson's, on a table of up to 16
    stretches of the file by classes of value, with the factor for draws without replacement. Each
    cell must expect 20.
    """
    fine = design.classes(_DRIFT_CLASSES)
    room = design.count * design.counted / (2 * LEAST_EXPECTED * max(1, design.inflation - 1))
    parts = next((n for n in (16, 8, 4) if 4 * n * n <= room and 4 * n <= design.count), 2)
    wanted = max(2, min(len(fine), int(room / parts)))
    joined = np.minimum((np.cumsum(fine.chances) - fine.chances / 2) * wanted, wanted - 1)
    joined = np.unique(
        joined.astype(int) if wanted < len(fine) else range(wanted), return_inverse=True
    )[1]
    segments = np.array([part.sum(axis=0) for part in np.array_split(total["segments"], parts)])
    table = segments @ np.eye(joined.max() + 1)[joined]
    chances, sizes = np.bincount(joined, fine.chances), table.sum(axis=1, keepdims=True)
    # Against the file's own shares, so that a steady bias is no drift; scaled by the null's.
    excess = table - sizes * table.sum(axis=0) / sizes.sum()
    statistic = design.inflation * float((excess**2 / (sizes * chances)).sum())
    degrees = (parts - 1) * (len(chances) - 1)
    least = float(sizes.min() * chances.min()) / max(1, design.inflation - 1)
    return table_chi_square(DRIFT.id, int(sizes.sum()), statistic, degrees, least)


def _trend_needs(design: Design) -> float:
    classes = design.classes(_DRIFT_CLASSES)
    kurtosis = classes.moment(4) / classes.moment(2) ** 2
    return max(8, 30 * kurtosis**2 * max(1, design.inflation - 1) / design.counted)


def _segment_sums(design: Design, total: Tally) -> tuple[Array, Array]:
    """Each part's scores, added up about their mean; and the variance of that."""
    classes = design.classes(_DRIFT_CLASSES)
    of_a_draw = classes.moment(2) * design.counted / design.inflation
    sums = total["segments"] @ (np.arange(len(classes)) - classes.mean)
    return sums, np.diff(segment_starts(design)) * of_a_draw


def low_shares(design: Design, total: Tally) -> tuple[Array, Floats]:
    """The cells of about the lower half of the values, and their share in each part of the file."""
    classes, table = design.classes(_DRIFT_CLASSES), total["segments"]
    low = 1 + int(np.abs(np.cumsum(classes.chances)[:-1] - 0.5).argmin())
    return np.flatnonzero(classes.of_cell < low), table[:, :low].sum(axis=1) / table.sum(axis=1)


def least_steady(design: Design, total: Tally) -> tuple[Array, Floats]:
    """The cells of the class whose share varies most between parts, and its share in each."""
    classes, table = design.classes(_DRIFT_CLASSES), total["segments"]
    shares = table / table.sum(axis=1, keepdims=True)
    worst = int((shares.var(axis=0) / classes.chances).argmax())
    return np.flatnonzero(classes.of_cell == worst), shares[:, worst]


def segment_scores(design: Design, total: Tally) -> Array:
    sums, variances = _segment_sums(design, total)
    return np.asarray(sums / np.sqrt(variances))


def trend(design: Design, total: Tally) -> Result:
    """Null: as for drift. Statistic: the covariance of value with place in the file, as a normal
    score. It finds a steady rise or fall in far less data than the table does.
    """
    starts, (sums, variances) = segment_starts(design), _segment_sums(design, total)
    middles = (starts[:-1] + starts[1:] - design.count) / 2
    z = float(sums @ middles) / math.sqrt(variances @ middles**2)
    return Result(
        TREND.id, design.values, tails.normal_log_two_sided(z, 0, 1, step=0), z, expected=0
    )


FREQUENCIES = DrawTest(
    **vars(CHI_SQUARE),
    needs=_two_cells,
    tally=tally_counts,
    merges=_COUNT_MERGES,
    judge=frequencies,
)
EVENNESS = DrawTest(
    **vars(TOO_EVEN),
    needs=_two_cells,
    tally=tally_counts,
    merges=_COUNT_MERGES,
    judge=evenness,
)
VALUE_FREQUENCY = DrawTest(
    id="value-frequency",
    description="Takes the single value whose count is least likely, by the exact binomial.",
    source="The exact binomial test",
    topic="distribution",
    flaw="uneven-frequency",
    least_data="One draw",
    needs=lambda design: 1,
    tally=tally_counts,
    merges=_COUNT_MERGES,
    judge=each_value,
)
LOW_BITS = DrawTest(
    id="low-bits",
    description="A large range is counted in bins. This counts its lowest eight bits as well.",
    source="Pearson's chi-square test",
    topic="distribution",
    flaw="uneven-frequency",
    least_data="About 40 values, in a range above 65,536",
    needs=_binned_needs,
    tally=_tally_low_bits,
    judge=low_bits,
)
MIDDLE_BITS = DrawTest(
    id="middle-bits",
    version=2,
    description="Counts each group of eight bits between a large range's lowest and highest.",
    source="Pearson's chi-square test",
    topic="distribution",
    flaw="uneven-frequency",
    least_data="About 40 values, in a range above 65,536",
    needs=_binned_needs,
    tally=_tally_middle_bits,
    judge=middle_bits,
)
DRIFT = DrawTest(
    id="drift",
    description="Compares the values' frequencies in up to 16 successive parts of the data.",
    source="Pearson's chi-square test",
    topic="independence",
    flaw="trend",
    least_data="About 160 values, in 8 draws or more",
    needs=_drift_needs,
    tally=tally_counts,
    merges=_COUNT_MERGES,
    judge=drift,
)
TREND = DrawTest(
    id="trend",
    version=2,
    description="Looks for a steady rise or fall of the values from the start of the data to its "
    "end.",
    source=OUR_OWN,
    topic="independence",
    flaw="trend",
    least_data="About 100 values, or more for a rare prize",
    needs=_trend_needs,
    tally=tally_counts,
    merges=_COUNT_MERGES,
    judge=trend,
    normal=True,
)
