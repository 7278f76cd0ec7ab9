"""From tests that rejected to the flaw behind them.

One flaw upsets many tests. So the causes are tried from the most specific to the least, and those
that follow from an earlier one are left unsaid.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from rng.arrays import Array, Floats
from rng.battery import Flaw, Tally
from rng.outcomes import positions, waits, windows
from rng.outcomes.counts import NEVER
from rng.outcomes.design import Design
from rng.outcomes.labels import Labels
from rng.stats.frequency import chi_square
from rng.stats.result import Result

_UNHEARD_OF = 12
"""So many expected hits, over the logarithm of the number of cells, make an absence no accident."""
_FITS = math.log(1e-4)
_FREQUENCY = ("chi-square", "value-frequency", "low-bits", "middle-bits")
_POSITION = ("card-by-position", "position-frequency", "position-cells")
_SHUFFLE = ("adjacent-cards", "fixed-points", "cycles", "interplay-correlation", "position-pairs")
_PLAIN = {
    "runs": "high and low values come in {:,.0f} runs, where about {:,.0f} are expected",
    "runs-up-down": "values turn up or down {:,.0f} times, where about {:,.0f} are expected",
    "serial-correlation": "values are correlated by {:.4f}, where {:.0f} is expected",
    "interplay-correlation": "two positions are correlated by {:.4f}, where {:.4f} is expected",
    "repeats-within-draw": "{:,.0f} draws hold a value twice, where about {:,.0f} are expected",
    "serial-lags": "values are correlated by {:.4f}, where {:.0f} is expected",
    "serial-matches": "a value has the same sequel as last time in {:,.0f} cases, where about "
    "{:,.0f} are expected",
    "serial-positions": "a value has the same sequel as last time in {:,.0f} cases, where about "
    "{:,.0f} are expected",
}


@dataclass(frozen=True)
class _Case:
    design: Design
    labels: Labels
    total: Tally
    rejected: Mapping[str, Result]

    def any_of(self, *tests: str) -> list[Result]:
        return [self.rejected[test] for test in tests if test in self.rejected]

    def name(self, cells: Array) -> str:
        return self.labels.cells(self.design, np.atleast_1d(cells))

    def absent(self, expected: Floats) -> Array:
        return expected > _UNHEARD_OF + math.log(expected.size)


def diagnose(
    design: Design, labels: Labels, total: Tally, rejected: Mapping[str, Result]
) -> list[Flaw]:
    case = _Case(design, labels, total, rejected)
    flaws = [*_range_change(case)] or [*_frequencies(case), *_trend(case)]
    flaws += [*_no_repeats(case), *_too_even(case)]
    if design.whole_shoe and case.any_of("card-by-position", "adjacent-cards"):
        flaws = [*_positions(case, explained=False)]  # the rest are its side effects
    elif not any(flaw.kind in ("range-change", "trend", "too-even") for flaw in flaws):
        flaws += _positions(case, explained=bool(flaws))
    # Uneven values also repeat more often, so duplicates mean more only if far beyond that.
    flaws += _duplicates(case, ratio=3 if flaws else 1)
    return flaws or [_in_windows(case) or _dependence(case)]


def _range_change(case: _Case) -> Iterator[Flaw]:
    design, first, last = case.design, case.total["min first"], case.total["max last"]
    rate, seen = design.counted * design.chances, first != NEVER
    late = np.flatnonzero(seen & case.absent(np.where(seen, first, 0) * rate))
    early = np.flatnonzero(seen & case.absent((design.count - 1 - last) * rate))
    # Where values are merely rare, they are absent from both ends alike.
    steady = case.total["counts"] > 0.3 * rate * np.where(seen, last - first, 0)
    for cells, words in ((late, "before"), (early, "after")):
        if cells.size and steady[cells].all() and (case.total["counts"][cells] >= 5).all():
            row = int(first[cells].min() if words == "before" else last[cells].max()) + 1
            yield Flaw(
                "range-change",
                f"{case.name(cells)} never came up {words} draw {row:,} of "
                f"{design.count:,}: the range changed. Test each period by itself.",
                row,
            )


def _frequencies(case: _Case) -> Iterator[Flaw]:
    design, counts = case.design, case.total["counts"]
    if design.whole_shoe or not case.any_of(*_FREQUENCY):
        return
    expected = design.count * design.counted * design.chances
    unseen = counts == 0
    missing = np.flatnonzero(unseen & case.absent(expected))
    if missing.size:
        yield Flaw(
            "missing-value",
            f"{case.name(missing)} never came up, where about {expected[missing].sum():,.0f} hits "
            "were expected.",
        )
    elif flaw := _modulo(case):
        yield flaw
    elif not case.any_of("chi-square", "value-frequency"):
        bits = case.any_of("low-bits", "middle-bits")[0].about or "the lowest eight bits"
        yield Flaw("uneven-frequency", f"{bits.capitalize()} of the values are uneven.")
    elif not any(_empty_cells(case)):
        cell = np.argmax(np.abs(counts - expected) / np.sqrt(np.where(expected, expected, np.inf)))
        yield Flaw(
            "uneven-frequency",
            "Values do not come up as often as they should. Furthest out is "
            f"{case.name(np.array(cell))}, with {counts[cell]:,} hits where about "
            f"{expected[cell]:,.0f} were expected.",
        )


def _modulo(case: _Case) -> Flaw | None:
    """Tries each width of word, reduced by a remainder or a multiplication with no rejection."""
    design, counts = case.design, case.total["counts"]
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
        favoured, others = case.labels.span(0, more), case.labels.span(more, size)
        cause = f"is taken modulo {size}"
    else:
        favoured, others = case.name(np.flatnonzero(chances > design.chances)), "the others"
        cause = f"is scaled to {size} values with no rejection"
    ratio = "twice" if each == 1 else f"{each + 1}/{each}"
    message = f"Values {favoured} occur {ratio} as often as {others}, as when {word} {cause}."
    return Flaw("modulo-bias", message)


def _trend(case: _Case) -> Iterator[Flaw]:
    for test in case.any_of("trend"):
        way = "rise" if (test.statistic or 0) > 0 else "fall"
        yield Flaw("trend", f"Values {way} as the file goes on (z = {test.statistic:.1f}).")
    if "drift" in case.rejected and "trend" not in case.rejected:
        yield Flaw("trend", "The values' frequencies differ from one part of the file to another.")
    if not case.any_of(*_POSITION[:2]) or case.design.count < 20:
        for test in case.any_of("position-trend"):
            way = "rise" if (test.statistic or 0) > 0 else "fall"
            yield Flaw(
                "trend",
                f"Values {way} with their position in the draw (z = {test.statistic:.1f}), as when "
                "they are not mixed enough.",
            )


def _no_repeats(case: _Case) -> Iterator[Flaw]:
    for test in case.any_of("repeats-within-draw"):
        if (test.statistic or 0) < (test.expected or 0) / 2:
            how_many = (
                f"Only {test.statistic:,.0f} draws hold" if test.statistic else "No draw holds"
            )
            yield Flaw(
                "no-repeats",
                f"{how_many} a value twice, where about {test.expected:,.0f} should. If values are "
                "meant to be drawn without replacement, declare that with --no-replacement.",
            )
    singles = case.design.shape.per_draw == 1 and "too-even" not in case.rejected
    if singles and "overlaps" in case.rejected and not case.total["overlaps"][:, 1:].any():
        yield Flaw("no-repeats", "No value ever comes up twice in a row.")


def _too_even(case: _Case) -> Iterator[Flaw]:
    for test in case.any_of("too-even"):
        yield Flaw(
            "too-even",
            f"Values come up more evenly than chance allows (chi-square {test.statistic:,.2f}, "
            f"where about {test.expected:,.0f} is expected), as from a counter. If they are "
            "shuffles, declare that with --no-replacement.",
        )


def _empty_cells(case: _Case) -> Iterator[tuple[int, Array]]:
    """Positions, each with the values that it never holds though others do."""
    if (table := case.total.get("by position")) is None:
        return
    classes = positions.table_classes(case.design)
    expected = np.broadcast_to(case.design.count * classes.chances, table.shape)
    empty = (table == 0) & case.absent(expected) & table.any(axis=0)
    for place in np.flatnonzero(empty.any(axis=1)).tolist():
        yield place + 1, np.flatnonzero(empty[place, classes.of_cell])


def _positions(case: _Case, explained: bool) -> Iterator[Flaw]:
    design = case.design
    gaps = [f"{case.name(cells)} in position {place}" for place, cells in _empty_cells(case)]
    never = f"These never come up: {'; '.join(gaps[:4])}{'; and more' * (len(gaps) > 4)}."
    if design.replaced and gaps:
        yield Flaw("missing-value", never)
    elif explained or not case.any_of(*_POSITION, *([] if design.replaced else _SHUFFLE)):
        return
    elif "fixed-points" in case.rejected and not case.total["fixed"][1:].any():
        yield Flaw(
            "biased-shuffle",
            "No card ever stays in its place, as in Sattolo's shuffle, where each card is swapped "
            "with another and never with itself.",
        )
    elif case.any_of(*_POSITION):
        cell, place, value = positions.worst_cell(design, case.total)
        cells = np.flatnonzero(positions.table_classes(design).of_cell == value)
        uneven = (
            f"Positions are not alike: position {place + 1} holds the value {case.name(cells)} in "
            f"{cell.statistic:,.0f} draws, where about {cell.expected:,.0f} are expected."
        )
        naive = " The table matches a shuffle that swaps each card with any card of the whole deck."
        message = (f"Positions are not alike. {never}" if gaps else uneven) + naive * _looks_naive(
            case
        )
        yield Flaw("uneven-frequency" if design.replaced else "biased-shuffle", message)
    else:
        failed = ", ".join(test.id for test in case.any_of(*_SHUFFLE))
        yield Flaw("biased-shuffle", f"Some orders are likelier than others. Failed on: {failed}.")


def _looks_naive(case: _Case) -> bool:
    design, table = case.design, case.total["by position"]
    size = design.shape.size
    if not design.whole_shoe or table.shape != (size, size):
        return False
    chances = np.eye(size)  # by position and card
    for place in range(size):
        mean = chances.mean(axis=0)
        chances += (chances[place] - chances) / size
        chances[place] = mean
    return bool((chi_square(table.ravel(), chances.ravel() / size).log_p or 0) > _FITS)


def _duplicates(case: _Case, ratio: float) -> Iterator[Flaw]:
    for test in case.any_of("duplicates"):
        seen, due = test.statistic or 0, test.expected or 0
        what = test.about or "whole draws"
        expected = f"about {due:,.0f} are" if due >= 1 else "none is"
        # Runs of short draws repeat too often under any dependence, which other tests name better.
        if seen > ratio * due and (not test.about or len(case.rejected) == 1 or seen > 3 * due):
            message = f"There are {seen:,.0f} repeats of {what}, where {expected} expected."
            yield Flaw("repeated-block", f"{message} Too few seeds or states can do this.")
        elif seen < due / 2 and ratio == 1:
            message = f"There are only {seen:,.0f} repeats of {what}, where {expected} expected."
            yield Flaw("no-repeats", f"{message} A generator that shows its whole state does this.")


def _in_windows(case: _Case) -> Flaw | None:
    """Any dependence upsets the windows too, so they are the cause only if they show it best."""
    design, total = case.design, case.total
    # A bias that swings makes values alike at every lag that is shorter than the swing.
    rivals = [test for test in case.rejected.values() if test.id != "serial-lags"]
    strongest = min(rivals, key=lambda test: test.log_p or 0).id if rivals else None
    if strongest not in ("serial-windows", "serial-spread"):
        return None
    find = windows.oddest_stretch if strongest == "serial-windows" else windows.oddest_spread
    oddity = find(design, total)[0]
    _, place, hits, expected = oddity.extreme
    what = oddity.events.describe(case.labels, place[-1])
    kind = "dependence" if oddity.events.of_pairs else "trend"
    if strongest == "serial-windows":
        first = int(oddity.detail) + 1
        message = (
            f"In draws {first:,} to {first + oddity.draws - 1:,}, {what} came up {hits:,} times, "
            f"where about {expected:,.0f} are expected."
        )
        return Flaw(kind, message, first)
    way = "swings along the file" if hits > expected else "is steadier than chance allows"
    message = (
        f"The count of {what} {way}: {hits:,} stretches of {oddity.draws:,} draws are more than "
        f"{oddity.detail} standard deviations out, where about {expected:,.0f} should be."
    )
    return Flaw(kind if hits > expected else "too-even", message)


def _dependence(case: _Case) -> Flaw:
    tests = sorted(case.rejected.values(), key=lambda test: test.log_p or 0)
    told = next((test for test in tests if test.id in _PLAIN), None)
    evidence = ""
    if told:
        evidence = f": {_PLAIN[told.id].format(told.statistic, told.expected)}"
        evidence += f" ({told.about})" if told.about else ""
    elif "serial-waits" in case.rejected:
        worst, cell, limit = waits.oddest_wait(case.design, case.total)
        how, hits, expected = "at most", worst.hits, worst.expected
        if expected > (count := int(case.total["waits"][worst.place[0]].sum())) / 2:
            how, hits, expected = "more than", count - hits, count - expected
        evidence = (
            f": the wait for {case.name(np.array(cell))} to come again was {how} {limit:,} in "
            f"{hits:,} cases, where about {expected:,.0f} are expected"
        )
    failed = ", ".join(test.id for test in tests)
    return Flaw("dependence", f"Values depend on each other{evidence}. Failed on: {failed}.")
