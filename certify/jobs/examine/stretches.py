"""Stretches that occur twice, in one data set or in two.

Null: the data is independent. Statistic: the length of the longest stretch that repeats an earlier
one. Its p-value is the number of pairs of places, times the chance that two such stretches match.
In large files only some stretches are compared, chosen by their content, so a repeat must be a few
hundred symbols long to be sure of being seen. Every match is checked against the data itself.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from certify.jobs.examine.sample import Sample
from rng.arrays import Array
from rng.battery import Flaw
from rng.fingerprints import anchors
from rng.raw import Words
from rng.record import OUR_OWN, StatisticalTest
from rng.stats.result import Result

_MOST_ANCHORS = 1 << 22
_LONGEST_FOLLOWED = 1 << 22
_MATCHES_FOLLOWED = 4
_USUAL_INFORMATION, _LEAST_INFORMATION = 0.01, 2e-5

REPEATED_STRETCHES = StatisticalTest(
    id="repeated-stretches",
    description="Takes the longest stretch that repeats an earlier one, in the same data set or "
    "in another of the report.",
    source=OUR_OWN,
    topic="independence",
    flaw="repeated-block",
    least_data="Any amount",
)
SERIAL_REPEATS = StatisticalTest(
    id="serial-repeats",
    version=2,
    description="Takes the longest stretch that repeats an earlier one, where one value is nearly "
    "every draw.",
    source=OUR_OWN,
    topic="independence",
    flaw="repeated-block",
    least_data="Any amount, with no prize rarer than 1 in 50,000",
    reads_order=True,
)
STREAM_REPEATS = StatisticalTest(
    id="stream-repeats",
    version=2,
    description="Takes the longest run of values that repeats one in a data set of another shape.",
    source=OUR_OWN,
    topic="independence",
    flaw="repeated-block",
    least_data="Two data sets of one range and different shapes",
)


@dataclass(frozen=True)
class Symbols:
    """What is compared: bytes of raw words, independent values, or else whole draws."""

    alphabet: tuple[object, ...]
    """Data sets with equal alphabets are compared with each other."""
    noun: str
    per_row: int
    information: float
    """Minus the logarithm of the likeliest symbol's chance."""
    layout: str | None = None

    @classmethod
    def of(cls, sample: Sample) -> "Symbols":
        form = sample.form
        if isinstance(form, Words):
            if form.bits not in (8, 16, 32, 64):
                return cls(("words", form.bits), "word", 1, form.bits * math.log(2))
            layout = f"{'<' if form.endian == 'little' else '>'}u{form.bits // 8}"
            return cls(("bytes",), "byte", form.bits // 8, math.log(256), layout)
        design, k = form.design, form.design.shape.per_draw
        kind = (sample.rows.read(0, 1).dtype, design.shape.size, design.weights)
        if design.flat:
            return cls(kind, "value", k, -design.log_likeliest / k)
        return cls((*kind, design.shape, design.unordered), "draw", 1, -design.log_likeliest)

    @classmethod
    def values_of(cls, sample: Sample) -> "Symbols | None":
        """Single values in the order drawn, which data sets of one range share whatever their
        shapes. Without replacement, a draw's last values are the likeliest, so no part of a draw
        holds less information for each value than the whole does."""
        if isinstance(form := sample.form, Words) or form.design.unordered:
            return None
        design, k = form.design, form.design.shape.per_draw
        kind = (sample.rows.read(0, 1).dtype, design.shape.size)
        return cls(kind, "value", k, -design.log_likeliest / k)

    def within(self, rows: Array) -> Array:
        if self.layout:
            return rows.astype(self.layout, copy=False).view(np.uint8)
        return rows.reshape(len(rows) * self.per_row, -1)


@dataclass(frozen=True)
class RepeatSearch:
    symbols: Symbols
    window: int
    one_in: int

    def anchors(self, start: int, rows: Array) -> tuple[Array, Array]:
        keys, starts = anchors(self.symbols.within(rows), self.window, self.one_in)
        return keys, starts + start * self.symbols.per_row


class RepeatGroup:
    """Data sets of one alphabet, as if laid end to end."""

    test = REPEATED_STRETCHES

    def __init__(self, members: Sequence[tuple[Sample, Symbols]]) -> None:
        self.samples = samples = [sample for sample, _ in members]
        self._symbols = [symbols for _, symbols in members]
        sizes = [
            s.reading.count * each.per_row for s, each in zip(samples, self._symbols, strict=True)
        ]
        self._starts = np.cumsum([0, *sizes])
        self._information = min(each.information for each in self._symbols)
        self._found: list[tuple[Array, Array]] = []

    def search(self, member: int) -> RepeatSearch:
        total, symbols = int(self._starts[-1]), self._symbols[member]
        window = math.ceil(math.log(50 * total**2) / self._information)
        return RepeatSearch(symbols, window, 1 + total // _MOST_ANCHORS)

    def add(self, member: int, keys: Array, starts: Array) -> None:
        self._found.append((keys, starts + self._starts[member]))

    def results(self) -> Iterator[tuple[Result, Flaw | None]]:
        """For each data set in turn."""
        keys, places = (np.concatenate(each) for each in zip(*self._found, strict=True))
        self._found.clear()
        ordered = np.sort(keys)
        twice = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
        kept = np.isin(keys, twice) if len(twice) else np.zeros(len(keys), bool)
        order = np.argsort(keys[kept], kind="stable")
        keys, places = keys[kept][order], places[kept][order]
        again = keys[1:] == keys[:-1]
        earlier, later = self._counted(places[:-1][again], places[1:][again])
        for member in range(len(self.samples)):
            own = (later >= self._starts[member]) & (later < self._starts[member + 1])
            yield self._judge(member, earlier[own], later[own])

    def _counted(self, earlier: Array, later: Array) -> tuple[Array, Array]:
        """Of the matches, those that this test is about."""
        return earlier, later

    def _judge(self, member: int, earlier: Array, later: Array) -> tuple[Result, Flaw | None]:
        start, stop = self._starts[member : member + 2].tolist()
        # The anchors of one long repeat all lie the same distance apart.
        distances, counts = np.unique(later - earlier, return_counts=True)
        matches = [(0, 0, 0)]
        for distance in distances[np.argsort(-counts, kind="stable")[:_MATCHES_FOLLOWED]].tolist():
            place = int(later[later - earlier == distance].min())
            matches.append(self._follow(place - distance, place))
        length, first, second = max(matches)
        symbols, pairs = self._symbols[member], (stop - start) * (start + stop) / 2
        log_p = min(0.0, math.log(pairs) - length * symbols.information) if length else 0.0
        result = Result(self.test.id, stop - start, log_p, length)
        if not length:
            return result, None

        def span(place: int) -> str:
            at = place - int(self._starts[self._member_at(place)]) + 1
            return f"{at:,}-{at + length - 1:,}" if length > 1 else f"{at:,}"

        other = self._member_at(first)
        where = "" if other == member else f" of {self.samples[other].name}"
        noun, verb = (f"{symbols.noun}s", "repeat") if length > 1 else (symbols.noun, "repeats")
        message = f"{noun.capitalize()} {span(second)} {verb} {span(first)}{where} exactly"
        message += ", and the repeat goes on." if length >= _LONGEST_FOLLOWED else "."
        return result, Flaw(self.test.flaw, message, (second - start) // symbols.per_row + 1)

    def _member_at(self, place: int) -> int:
        return int(np.searchsorted(self._starts, place, side="right")) - 1

    def _follow(self, first: int, second: int) -> tuple[int, int, int]:
        """The length of the match around two places, and where its two copies start."""
        members = [self._member_at(place) for place in (first, second)]
        width = self._read(members[0], first, 1).size
        limit = max(1, _LONGEST_FOLLOWED // width)
        room = [
            (p - self._starts[m], self._starts[m + 1] - p)
            for m, p in zip(members, (first, second), strict=True)
        ]
        back, on = np.minimum(np.min(room, axis=0), limit).tolist()
        one, two = (
            self._read(member, place - back, back + on).reshape(back + on, -1)
            for member, place in zip(members, (first, second), strict=True)
        )
        differ = np.flatnonzero((one != two).any(axis=1))
        low = int(differ[differ < back].max(initial=-1)) + 1
        high = int(differ[differ >= back].min(initial=back + on))
        return high - low, first - back + low, second - back + low

    def _read(self, member: int, place: int, count: int) -> Array:
        symbols = self._symbols[member]
        row, skip = divmod(place - int(self._starts[member]), symbols.per_row)
        rows = self.samples[member].rows.read(row, -(-(skip + count) // symbols.per_row))
        return symbols.within(rows)[skip : skip + count]


class RarePrizes(RepeatGroup):
    """Data sets in which one value is over 99% of the draws."""

    test = SERIAL_REPEATS


class AcrossShapes(RepeatGroup):
    """Data sets of one range and several shapes, compared value by value."""

    test = STREAM_REPEATS

    def _counted(self, earlier: Array, later: Array) -> tuple[Array, Array]:
        alphabets = [Symbols.of(sample).alphabet for sample in self.samples]
        shapes = np.array([alphabets.index(alphabet) for alphabet in alphabets])
        first, second = (
            shapes[np.searchsorted(self._starts, places, side="right") - 1]
            for places in (earlier, later)
        )
        return earlier[first != second], later[first != second]


def repeat_test(sample: Sample) -> StatisticalTest | None:
    """The test that searches this data set for repeats, if one does. Where one value is nearly
    every draw, a stretch must be very long to mean anything, and at last longer than a block."""
    if isinstance(form := sample.form, Words):
        return None if sample.nist_only else RepeatGroup.test
    information = -form.design.log_likeliest / form.design.terms_per_draw
    if information > _USUAL_INFORMATION:
        return RepeatGroup.test
    return RarePrizes.test if information > _LEAST_INFORMATION else None


def _by_alphabet(
    samples: Sequence[Sample], symbols_of: Callable[[Sample], Symbols | None]
) -> list[list[tuple[Sample, Symbols]]]:
    alike: dict[tuple[object, ...], list[tuple[Sample, Symbols]]] = {}
    for sample in samples:
        if symbols := symbols_of(sample):
            alike.setdefault(symbols.alphabet, []).append((sample, symbols))
    return list(alike.values())


def groups_of(samples: Sequence[Sample], across_shapes: bool) -> list[RepeatGroup]:
    usual, rare = (
        [s for s in samples if repeat_test(s) is k.test] for k in (RepeatGroup, RarePrizes)
    )
    groups = list(map(RepeatGroup, _by_alphabet(usual, Symbols.of)))
    groups += map(RarePrizes, _by_alphabet(rare, Symbols.of))
    for members in _by_alphabet(usual, Symbols.values_of) if across_shapes else ():
        if len({Symbols.of(sample).alphabet for sample, _ in members}) > 1:
            groups.append(AcrossShapes(members))
    return groups
