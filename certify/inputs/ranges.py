"""Settle what the values are: raw words of some width, or draws from some range."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from certify.inputs.data import Hints, RangeSource, ReadingState, RowFile, Values
from certify.inputs.faults import Fault
from certify.inputs.spool import MOST_PLACES, Spool, above, narrowest
from games.cards import DECK
from reports.wording import plural
from rng.arrays import Array

WORD_WIDTHS = (15, 16, 24, 31, 32, 48, 53, 63, 64, 96, 128, 160, 192, 256)
LARGEST_INFERRED = 1_000_000


@dataclass(frozen=True)
class Scale:
    """Raw words if `bits` is set, and otherwise draws."""

    low: int
    size: int
    source: RangeSource
    bits: int | None = None
    values: Values = "numbers"

    @property
    def coarse(self) -> bool:
        return self.values == "floats" and self.size == 2**53

    @property
    def word_bits(self) -> int | None:
        """Values over 64 bits wide are stored in pieces."""
        if self.bits is None or self.bits <= 64:
            return self.bits
        return 8 if self.bits % 64 else 64

    @property
    def words_per_value(self) -> int:
        return self.bits // self.word_bits if self.bits and self.word_bits else 1

    @property
    def form(self) -> tuple[str, tuple[int, ...]]:
        return narrowest((2**self.word_bits if self.word_bits else self.size) - 1)

    def stored(self, values: Array, hints: Hints) -> Array:
        if self.values == "floats":
            scaled: Array = (
                np.floor(values * self.size) if self.coarse else np.rint(values * self.size)
            )
            scaled[scaled == self.size] = 0
            return scaled.astype(np.int64).astype(self.form[0])
        if self.bits is None:
            return above(values, self.low, self.size - 1)
        # The mask turns a signed word into the same bits unsigned.
        if self.bits <= 64:
            words = values & (self.size - 1) if values.dtype == object else values
            words = words.astype(self.form[0])
            return words & words.dtype.type(self.size - 1)
        size, order = self.bits // 8, hints.endian
        packed = b"".join([(value % self.size).to_bytes(size, order) for value in values.tolist()])
        pieces = np.frombuffer(packed, np.dtype(self.form[0]).newbyteorder(order))
        return pieces.astype(self.form[0])


@dataclass(frozen=True)
class ScaledRows:
    """A spool's values, in their final form."""

    spool: Spool
    scale: Scale
    hints: Hints
    per_draw: int

    def read(self, start: int, count: int) -> Array:
        (dtype, limbs), each, words = self.scale.form, self.per_draw, self.scale.words_per_value
        stop = min(self.spool.count, -(-(start + count) * each // words))
        pieces = (
            self.spool.read(start * each // words, stop) if start * each // words < stop else []
        )
        stored = [self.scale.stored(piece, self.hints) for piece in pieces]
        values = np.concatenate(stored or [np.zeros(0, dtype)])
        if self.scale.bits:
            return values[start % words :][:count]
        return values.reshape(-1, each, *limbs)


@dataclass(frozen=True)
class ColumnRows:
    """One column of several, each of which has a range of its own."""

    rows: RowFile
    place: int
    low: int
    largest: int

    def read(self, start: int, count: int) -> Array:
        return above(self.rows.read(start, count)[:, self.place, None], self.low, self.largest)


def is_drawn(hints: Hints) -> bool:
    return (hints.per_draw or 1) > 1 or hints.copies is not None


def find_scale(
    spool: Spool, values: Values, per_draw: int, reading: ReadingState, words: bool
) -> Scale:
    """`words` is for formats that hold machine words, where a range of 0..2**w-1 means w bits."""
    hints = reading.hints
    if values == "cards":
        if hints.bits or hints.range not in (None, (0, DECK - 1), (1, DECK)):
            raise Fault("named cards come from a deck of 52. Leave out --range and --bits.")
        return Scale(0, DECK, "implied", values="cards")
    if values == "floats":
        return _float_scale(spool, reading)
    if hints.range is not None:
        low, high = hints.range
        whole_bits = low == 0 and high & (high + 1) == 0 and high < 2**64
        raw = whole_bits and (words or hints.bits is not None) and not is_drawn(hints)
        return Scale(low, high - low + 1, "declared", high.bit_length() if raw else None)
    bits = hints.bits or (None if per_draw > 1 or hints.copies else _filled_width(spool))
    if bits is None:
        return _inferred(spool)
    low = -(2 ** (bits - 1)) if spool.least < 0 else 0
    if outside := spool.first_outside([(low, low + 2**bits - 1)]):
        raise Fault(
            f"{outside[1]} does not fit in {bits} bits. The file holds "
            f"{spool.least}..{spool.most}; correct the value, or pass a wider --bits.",
            spool.line(outside[0]),
        )
    if is_drawn(hints):
        return Scale(low, 2**bits, "implied")
    if low:
        reading.notes.append(f"Negative values were read as {bits}-bit two's complement.")
    return Scale(0, 2**bits, "declared" if hints.bits and not words else "implied", bits)


def _float_scale(spool: Spool, reading: ReadingState) -> Scale:
    if reading.hints.bits or reading.hints.range not in (None, (0, 1)):
        raise Fault("the file holds floats in [0, 1). Leave out --range and --bits.")
    if ones := sum(piece.ones for piece in spool.pieces):
        reading.notes.append(
            f"{plural(ones, 'value')} of exactly 1, as rounding gives, counted as 0."
        )
    places = max(piece.places or 1 for piece in spool.pieces)
    size = 10**places if places <= MOST_PLACES else 2**53
    return Scale(0, size, "implied", values="floats")


def check_range(spool: Spool, hints: Hints, labels: Sequence[str], in_words: bool) -> None:
    """`labels` name the columns, if each has its own range. Binary words have no lines."""
    if not hints.range or not (outside := spool.first_outside(hints.ranges or [hints.range])):
        return
    (at, value), (low, high) = outside, hints.range
    least, most = spool.least, spool.most
    if hints.ranges:
        (low, high), label = hints.ranges[at % len(labels)], labels[at % len(labels)]
        fix = f"correct the value under {label}, or the ranges or their order"
    elif (least, most) == (low + 1, high + 1) and low == 0:
        fix = f"if it counts from one, pass --range {least}..{most}"
    elif (least, most) == (low - 1, high - 1) and low == 1:
        fix = f"if it counts from zero, pass --range {least}..{most}"
    elif in_words:
        fix = (
            f"if its words are not {hints.bits}-bit {hints.endian}-endian, pass --bits or --endian"
        )
    else:
        fix = "correct the value or the range"
    which = f"word {at + 1:,}, {value}," if in_words else value
    raise Fault(
        f"{which} is outside --range {low}..{high}. The file holds {least}..{most}; {fix}.",
        None if in_words else spool.line(at),
    )


def _filled_width(spool: Spool) -> int | None:
    """The word width whose two ends the values come as close to as random words would."""
    for bits in WORD_WIDTHS:
        low = -(2 ** (bits - 1)) if spool.least < 0 else 0
        # Random words leave a wider margin with a probability of exp(-20). The floor allows
        # for a file that repeats itself.
        slack = min(
            2**bits // 4, max(20 * 2**bits // spool.count, 2**bits >> (14 if bits <= 16 else 8))
        )
        if 0 <= spool.least - low <= slack and 0 < low + 2**bits - spool.most <= slack:
            return bits
    return None


def _inferred(spool: Spool) -> Scale:
    least, most = spool.least, spool.most
    if least == most:
        raise Fault(f"every value is {least}, so the range is unknown. Pass --range, or --bits.")
    if most - least > LARGEST_INFERRED:
        raise Fault(
            f"the values run from {least} to {most}, which is neither a small range nor single "
            "whole words. Pass --range LO..HI for scaled values, or --bits W for raw words."
        )
    return Scale(least, most - least + 1, "inferred")
