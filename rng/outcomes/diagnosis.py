"""From tests that rejected to the flaw behind them.

One flaw upsets many tests. So the causes are tried from the most specific to the least, and those
that follow from an earlier one are left unsaid.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from rng.arrays import Array, Floats
from rng.battery import Flaw, Tally
from rng.outcomes import positions, waits, windows
from rng.outcomes.counts import (
    DRIFT,
    EVENNESS,
    FIRST_SEEN,
    FREQUENCIES,
    LAST_SEEN,
    LOW_BITS,
    MIDDLE_BITS,
    NEVER,
    TREND,
    VALUE_FREQUENCY,
    least_steady,
    low_shares,
)
from rng.outcomes.design import Design
from rng.outcomes.labels import Labels
from rng.outcomes.lags import POSITION_PAIRS, SERIAL_LAGS
from rng.outcomes.positions import (
    CARD_BY_POSITION,
    INTERPLAY_CORRELATION,
    POSITION_CELLS,
    POSITION_FREQUENCY,
    POSITION_TREND,
)
from rng.outcomes.record import DrawTest
from rng.outcomes.repeats import DUPLICATES, OVERLAPS, REPEATS_WITHIN_DRAW
from rng.outcomes.sequence import SERIAL_PAIRS, pair_table
from rng.outcomes.shuffles import ADJACENT_CARDS, CYCLES, FIXED_POINTS
from rng.outcomes.waits import SERIAL_WAITS
from rng.outcomes.windows import SERIAL_SPREAD, SERIAL_WINDOWS
from rng.stats.frequency import chi_square
from rng.stats.result import Result

_HITS_FOR_ABSENCE = 12
"""So many expected hits, over the logarithm of the number of cells, make an absence no accident."""
_FITS = math.log(1e-4)
_FREQUENCY = (FREQUENCIES, VALUE_FREQUENCY, LOW_BITS, MIDDLE_BITS)
_POSITION_TABLES = (CARD_BY_POSITION, POSITION_FREQUENCY)
_POSITION = (*_POSITION_TABLES, POSITION_CELLS)
_SHUFFLE = (ADJACENT_CARDS, FIXED_POINTS, CYCLES, INTERPLAY_CORRELATION, POSITION_PAIRS)
_DIAGNOSED = {*_FREQUENCY, *_POSITION, *_SHUFFLE, TREND, DRIFT, POSITION_TREND}
_DIAGNOSED |= {EVENNESS, REPEATS_WITHIN_DRAW, DUPLICATES}
"""The rules below say what these tests' rejections mean. Any other test shows its record's flaw."""


@dataclass(frozen=True)
class RangeChange(Flaw):
    widened: bool = False
    """Whether `position` is the first draw with the new values, or else the last with the old."""


@dataclass(frozen=True)
class _Rejections:
    design: Design
    labels: Labels
    total: Tally
    rejected: Mapping[DrawTest, Result]

    def any_of(self, *tests: DrawTest) -> list[Result]:
        return [self.rejected[test] for test in tests if test in self.rejected]

    @property
    def strongest_first(self) -> list[DrawTest]:
        return sorted(self.rejected, key=lambda test: self.rejected[test].log_p or 0)

    def name(self, cells: Array) -> str:
        return self.labels.cells(self.design, np.atleast_1d(cells))

    def absent(self, expected: Floats) -> Array:
        return expected > _HITS_FOR_ABSENCE + math.log(expected.size)


def diagnose(
    design: Design, labels: Labels, total: Tally, rejected: Mapping[DrawTest, Result]
) -> list[Flaw]:
    found = _Rejections(design, labels, total, rejected)
    flaws = [*_range_change(found)] or [*_frequencies(found), *_trend(found)]
    flaws += [*_no_repeats(found), *_too_even(found)]
    if design.whole_shoe and found.any_of(CARD_BY_POSITION, ADJACENT_CARDS):
        flaws = [*_positions(found, explained=False)]  # the rest are its side effects
    elif not any(flaw.kind in ("range-change", "trend", "too-even") for flaw in flaws):
        flaws += _positions(found, explained=bool(flaws))
    # Uneven values also repeat more often, so duplicates mean more only if far beyond that.
    flaws += _duplicates(found, ratio=3 if flaws else 1)
    flaws += [
        test.flaw_shown_by(result)
        for test, result in rejected.items()
        if test not in _DIAGNOSED and test.flaw != "dependence"
    ]
    return flaws or [_in_windows(found) or _dependence(found)]


def diagnose_counts(
    design: Design, labels: Labels, total: Tally, rejected: Mapping[DrawTest, Result]
) -> list[Flaw]:
    """For a total that holds nothing but each value's count."""
    found = _Rejections(design, labels, total, rejected)
    expected = design.values * design.chances
    cell = _furthest_out(total["counts"], expected)
    way = "common" if total["counts"][cell] > expected[cell] else "rare"
    flaws = [
        replace(flaw, message=f"{flaw.message} So {labels.value(cell)} is too {way}.")
        if flaw.kind == "uneven-frequency"
        else flaw
        for flaw in _frequencies(found)
    ]
    return [*flaws, *_too_even(found)]


def _furthest_out(counts: Array, expected: Floats) -> int:
    return int(np.argmax(np.abs(counts - expected) / np.sqrt(np.where(expected, expected, np.inf))))


def _off_by(seen: float, expected: float) -> str:
    """
    >>> _off_by(1040, 1000), _off_by(1, 4), _off_by(12, 4)
    ('4% too often', '75% too seldom', '3 times as often as due')
    """
    if not expected:
        return "though it cannot occur"
    if (ratio := seen / expected) >= 2:
        return f"{float(f'{ratio:.2g}'):,g} times as often as due"
    return f"{float(f'{100 * abs(ratio - 1):.2g}'):g}% too {'often' if ratio > 1 else 'seldom'}"


def _range_change(found: _Rejections) -> Iterator[Flaw]:
    design, first, last = found.design, found.total[FIRST_SEEN], found.total[LAST_SEEN]
    rate, seen = design.counted * design.chances, first != NEVER
    late = np.flatnonzero(seen & found.absent(np.where(seen, first, 0) * rate))
    early = np.flatnonzero(seen & found.absent((design.count - 1 - last) * rate))
    # Where values are merely rare, they are absent from both ends alike.
    steady = found.total["counts"] > 0.3 * rate * np.where(seen, last - first, 0)
    for cells, words in ((late, "before"), (early, "after")):
        if cells.size and steady[cells].all() and (found.total["counts"][cells] >= 5).all():
            row = int(first[cells].min() if words == "before" else last[cells].max()) + 1
            yield RangeChange(
                "range-change",
                f"{found.name(cells)} never came up {words} draw {row:,} of "
                f"{design.count:,}: the range changed. Test each period by itself.",
                row,
                widened=words == "before",
            )


def _frequencies(found: _Rejections) -> Iterator[Flaw]:
    design, counts = found.design, found.total["counts"]
    if design.whole_shoe or not found.any_of(*_FREQUENCY):
        return
    expected = design.count * design.counted * design.chances
    unseen = counts == 0
    missing = np.flatnonzero(unseen & found.absent(expected))
    if missing.size:
        yield Flaw(
            "missing-value",
            f"{found.name(missing)} never came up, where about {expected[missing].sum():,.0f} hits "
            "were expected.",
        )
    elif flaw := _modulo(found):
        yield flaw
    elif not found.any_of(FREQUENCIES, VALUE_FREQUENCY):
        bits = found.any_of(LOW_BITS, MIDDLE_BITS)[0].about or "the lowest eight bits"
        yield Flaw("uneven-frequency", f"{bits.capitalize()} of the values are uneven.")
    elif not any(_empty_cells(found)):
        cell = _furthest_out(counts, expected)
        yield Flaw(
            "uneven-frequency",
            "Values do not come up as often as they should. Furthest out is "
            f"{found.name(np.array(cell))}, with {counts[cell]:,} hits where about "
            f"{expected[cell]:,.0f} were expected: {_off_by(counts[cell], expected[cell])}.",
        )


def _modulo(found: _Rejections) -> Flaw | None:
    """Tries each width of word, reduced by a remainder or a multiplication with no rejection."""
    design, counts = found.design, found.total["counts"]
    size, edges = design.shape.size, design.edges
    if design.weights:
        return None
    models = []
    for bits in range((size - 1).bit_length(), (size - 1).bit_length() + 17):
        each, more = divmod(1 << bits, size)
        below = {"remainder": [each * edge + min(edge, more) for edge in edges]}
        below["product"] = [-(-(edge << bits) // size) for edge in edges]
        for how, words in below.items():
            chances = np.array(np.diff(np.array(words, object)) / (1 << bits), float)
            models.append((float(counts @ np.log(chances / design.chances)), -bits, how, chances))
    gain, negated, how, chances = max(models, key=lambda model: model[:2])
    plain, fitted = (
        chi_square(counts, c, inflation=design.inflation) for c in (design.chances, chances)
    )
    excess = (plain.statistic or 0) - (plain.degrees or 0)
    # Without replacement the counts only come near the model's, so most of the excess will do.
    if gain < 5 or ((fitted.log_p or 0) < _FITS and 2 * gain * design.inflation < 0.8 * excess):
        return None
    each, more = divmod(1 << -negated, size)
    word = {8: "a byte", 16: "a 16-bit word"}.get(-negated, f"a word of {-negated} bits")
    if how == "remainder":
        favoured, others = found.labels.span(0, more), found.labels.span(more, size)
        cause = f"is taken modulo {size}"
    else:
        favoured, others = found.name(np.flatnonzero(chances > design.chances)), "the others"
        cause = f"is scaled to {size} values with no rejection"
    ratio = "twice" if each == 1 else f"{each + 1}/{each}"
    excess = (each + 1) * size / (1 << -negated)
    message = (
        f"Values {favoured} come up {_off_by(excess, 1)}. They occur {ratio} as often as {others}, "
        f"as when {word} {cause}."
    )
    return Flaw("modulo-bias", message)


def _trend(found: _Rejections) -> Iterator[Flaw]:
    for test in found.any_of(TREND):
        way = "rise" if (test.statistic or 0) > 0 else "fall"
        cells, shares = low_shares(found.design, found.total)
        first, last = (half.mean() for half in np.array_split(shares, 2))
        yield Flaw(
            "trend",
            f"Values {way} as the file goes on. The share of {found.name(cells)} is {first:.2%} in "
            f"its first half, and {last:.2%} in its second.",
        )
    if DRIFT in found.rejected and TREND not in found.rejected:
        cells, shares = least_steady(found.design, found.total)
        yield Flaw(
            "trend",
            "The values' frequencies differ from one part of the file to another. The share of "
            f"{found.name(cells)} goes from {shares.min():.2%} to {shares.max():.2%}.",
        )
    if not found.any_of(*_POSITION_TABLES) or found.design.count < 20:
        for test in found.any_of(POSITION_TREND):
            way = "rise" if (test.statistic or 0) > 0 else "fall"
            yield Flaw(
                "trend",
                f"Values {way} with their position in the draw, as when they are not mixed enough. "
                f"The correlation is about {(test.statistic or 0) / test.sample_size**0.5:.2g}, "
                "where none is expected.",
            )


def _no_repeats(found: _Rejections) -> Iterator[Flaw]:
    for test in found.any_of(REPEATS_WITHIN_DRAW):
        if (test.statistic or 0) < (test.expected or 0) / 2:
            how_many = (
                f"Only {test.statistic:,.0f} draws hold" if test.statistic else "No draw holds"
            )
            yield Flaw(
                "no-repeats",
                f"{how_many} a value twice, where about {test.expected:,.0f} should. If values are "
                "meant to be drawn without replacement, declare that with --no-replacement.",
            )
    singles = found.design.shape.per_draw == 1 and EVENNESS not in found.rejected
    if singles and OVERLAPS in found.rejected and not found.total["overlaps"][:, 1:].any():
        yield Flaw("no-repeats", "No value ever comes up twice in a row.")


def _too_even(found: _Rejections) -> Iterator[Flaw]:
    for test in found.any_of(EVENNESS):
        yield Flaw(
            "too-even",
            "Values come up more evenly than chance allows, as from a counter. Their counts vary "
            f"only {math.sqrt((test.statistic or 0) / (test.expected or 1)):.0%} as much as they "
            "should. If they are shuffles, declare that with --no-replacement.",
        )


def _empty_cells(found: _Rejections) -> Iterator[tuple[int, Array]]:
    """Positions, each with the values that it never holds though others do."""
    if (table := found.total.get("by position")) is None:
        return
    classes = positions.table_classes(found.design)
    expected = np.broadcast_to(found.design.count * classes.chances, table.shape)
    empty = (table == 0) & found.absent(expected) & table.any(axis=0)
    for place in np.flatnonzero(empty.any(axis=1)).tolist():
        yield place + 1, np.flatnonzero(empty[place, classes.of_cell])


def _positions(found: _Rejections, explained: bool) -> Iterator[Flaw]:
    design = found.design
    gaps = [f"{found.name(cells)} in position {place}" for place, cells in _empty_cells(found)]
    listed = [*gaps[:4], "and more"] if len(gaps) > 4 else gaps
    never = f"These never come up: {'; '.join(listed)}."
    if design.replaced and gaps:
        yield Flaw("missing-value", never)
    elif explained or not found.any_of(*_POSITION, *([] if design.replaced else _SHUFFLE)):
        return
    elif FIXED_POINTS in found.rejected and not found.total["fixed"][1:].any():
        yield Flaw(
            "biased-shuffle",
            "No card ever stays in its place, as in Sattolo's shuffle, where each card is swapped "
            "with another and never with itself.",
        )
    elif found.any_of(*_POSITION):
        cell, place, value = positions.worst_cell(design, found.total)
        cells = np.flatnonzero(positions.table_classes(design).of_cell == value)
        uneven = (
            f"Positions are not alike: position {place + 1} holds the value {found.name(cells)} in "
            f"{cell.statistic:,.0f} draws, where about {cell.expected:,.0f} are expected: "
            f"{_off_by(cell.statistic or 0, cell.expected or 0)}."
        )
        message = f"Positions are not alike. {never}" if gaps else uneven
        if _fits_naive_shuffle(found):
            message += (
                " The table matches a shuffle that swaps each card with any card of the whole deck."
            )
        yield Flaw("uneven-frequency" if design.replaced else "biased-shuffle", message)
    else:
        strongest = next(test for test in found.strongest_first if test in _SHUFFLE)
        evidence = _evidence(strongest, found.rejected[strongest])
        yield Flaw("biased-shuffle", f"Some orders are likelier than others{evidence}.")


def _fits_naive_shuffle(found: _Rejections) -> bool:
    design, table = found.design, found.total["by position"]
    size = design.shape.size
    if not design.whole_shoe or table.shape != (size, size):
        return False
    chances = np.eye(size)  # by position and card
    for place in range(size):
        mean = chances.mean(axis=0)
        chances += (chances[place] - chances) / size
        chances[place] = mean
    return bool((chi_square(table.ravel(), chances.ravel() / size).log_p or 0) > _FITS)


def _duplicates(found: _Rejections, ratio: float) -> Iterator[Flaw]:
    for test in found.any_of(DUPLICATES):
        seen, due = test.statistic or 0, test.expected or 0
        what = test.about or "whole draws"
        expected = f"about {due:,.0f} are" if due >= 1 else "none is"
        # Runs of short draws repeat too often under any dependence, which other tests name better.
        if seen > ratio * due and (not test.about or len(found.rejected) == 1 or seen > 3 * due):
            message = f"There are {seen:,.0f} repeats of {what}, where {expected} expected."
            yield Flaw("repeated-block", f"{message} Too few seeds or states can do this.")
        elif seen < due / 2 and ratio == 1:
            few = f"only {seen:,.0f}" if seen else "no"
            message = f"There are {few} repeats of {what}, where {expected} expected."
            yield Flaw("no-repeats", f"{message} A generator that shows its whole state does this.")


def _in_windows(found: _Rejections) -> Flaw | None:
    """Any dependence upsets the windows too, so they are the cause only if they show it best."""
    design, total = found.design, found.total
    # A bias that swings makes values alike at every lag that is shorter than the swing.
    strongest = next((test for test in found.strongest_first if test is not SERIAL_LAGS), None)
    if strongest not in (SERIAL_WINDOWS, SERIAL_SPREAD):
        return None
    find = (
        windows.least_likely_stretch if strongest is SERIAL_WINDOWS else windows.least_likely_spread
    )
    outlier = find(design, total)[0]
    _, place, hits, expected = outlier.extreme
    what = outlier.events.describe(found.labels, place[-1])
    kind = "dependence" if outlier.events.of_pairs else "trend"
    if strongest is SERIAL_WINDOWS:
        first = int(outlier.detail) + 1
        message = (
            f"In draws {first:,} to {first + outlier.draws - 1:,}, {what} came up {hits:,} times, "
            f"where about {expected:,.0f} are expected."
        )
        return Flaw(kind, message, first)
    way = "swings along the file" if hits > expected else "is steadier than chance allows"
    message = (
        f"The count of {what} {way}: {hits:,} stretches of {outlier.draws:,} draws are more than "
        f"{outlier.detail} standard deviations out, where about {expected:,.0f} should be."
    )
    return Flaw(kind if hits > expected else "too-even", message)


def _evidence(test: DrawTest, result: Result) -> str:
    """What a test measured, to end a sentence with."""
    about = f" ({result.about})" if result.about else ""
    if test.evidence:
        return f": {test.evidence.format(result.statistic, result.expected)}{about}"
    if result.statistic is None or result.expected is None:
        return about
    return (
        f": the clearest measure of that is {result.statistic:,.6g}{about}, where honest data "
        f"gives about {result.expected:,.6g}"
    )


def _dependence(found: _Rejections) -> Flaw:
    tests = found.strongest_first
    clearest = next((test for test in tests if test.evidence), tests[0])
    evidence = _evidence(clearest, found.rejected[clearest])
    if not clearest.evidence and SERIAL_PAIRS in found.rejected:
        evidence = ""
    elif not clearest.evidence and SERIAL_WAITS in found.rejected:
        worst, cell, limit = waits.least_likely_wait(found.design, found.total)
        how, hits, expected = "at most", worst.hits, worst.expected
        if expected > (count := int(found.total["waits"][worst.place[0]].sum())) / 2:
            how, hits, expected = "more than", count - hits, count - expected
        evidence = (
            f": the wait for {found.name(np.array(cell))} to come again was {how} {limit:,} in "
            f"{hits:,} cases, where about {expected:,.0f} are expected"
        )
    example = _furthest_pair(found) if SERIAL_PAIRS in found.rejected else ""
    return Flaw("dependence", f"Values depend on each other{evidence}.{example}")


def _furthest_pair(found: _Rejections) -> str:
    classes, counts, due = pair_table(found.design, found.total)
    pair = np.unravel_index(_furthest_out(counts.ravel(), due.ravel()), counts.shape)
    first, second = (found.name(np.flatnonzero(classes.of_cell == each)) for each in pair)
    return f" For example, after {first}, {second} comes {_off_by(counts[pair], due[pair])}."
