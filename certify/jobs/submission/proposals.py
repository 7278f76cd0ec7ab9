"""What one file seems to hold, as the keys of its entry. No statistical test is run."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from certify.errors import InputError
from certify.inputs import Data, Hints
from certify.inputs.data import Endian
from certify.jobs.examine.assembly import draws_needed
from certify.jobs.examine.sample import View
from certify.jobs.verify import folding, guesses
from certify.profiles import Minimum
from games.cards import DECK
from reports.wording import plural
from rng.arrays import Array
from rng.outcomes import with_order_detected
from rng.outcomes.block import Block
from rng.outcomes.design import Design
from rng.shape import Shape

_VALUES_AT_ONCE = 1 << 22
_MOST_DECKS = 16
_LEAST_WORDS = 256
_LONGEST_SHUFFLE = 10_000
_NARROW: tuple[tuple[int, Endian], ...] = (
    (64, "little"),
    (64, "big"),
    (32, "little"),
    (32, "big"),
    (16, "little"),
    (16, "big"),
    (8, "little"),
)


@dataclass(frozen=True)
class GuessedKey:
    key: str
    value: Any
    why: str = ""
    is_set: bool = True
    """If not, it is written as a comment, for the lab to take up."""


@dataclass(frozen=True)
class GuessedEntry:
    summary: str
    keys: list[GuessedKey] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def guess(data: Data, read: Callable[[Hints], list[Data]], minimum: Minimum) -> GuessedEntry:
    """`data` was read with nothing declared. `read` reads the same file in another way."""
    if data.kind == "raw":
        return _words(data, read, minimum)
    if data.values == "floats":
        key = GuessedKey("per_draw", data.per_draw, "the length of a row")
        summary = f"{data.format}, {plural(data.count * data.per_draw, 'float')}"
        return GuessedEntry(
            summary, [key], _too_few(data.count * data.per_draw, minimum.values, "floats")
        )
    return _draws(data, minimum)


def _too_few(count: int, needed: int, what: str) -> list[str]:
    return [f"Too few: a pass needs {needed:,} {what}."] if count < needed else []


def _range(spans: list[str]) -> GuessedKey:
    """Never set: a generator that cannot give its top value would pass on the range it shows."""
    why = "seen in the data; take the vendor's"
    return GuessedKey("range", spans if spans[1:] else spans[0], why, is_set=False)


def _words(data: Data, read: Callable[[Hints], list[Data]], minimum: Minimum) -> GuessedEntry:
    summary = f"{data.format}, {plural(data.count, 'raw word')} of {data.bits} bits"
    short = _too_few(data.count, -(-minimum.raw_bits // (data.bits or 32)), "such words")
    if "Words" not in dict(data.description):
        whole = re.match(r"\d+", dict(data.description)["Values"])
        key = GuessedKey("bits", int(whole[0]) if whole else data.bits, "the values fill it", False)
        return GuessedEntry(summary, [key], short)
    head = data.rows.read(0, 1 << 14).astype("<u4").view(np.uint8)
    for bits, endian in _NARROW:
        dtype = np.dtype(f"u{bits // 8}").newbyteorder(endian)
        words = head[: len(head) // 8 * 8].view(dtype)
        if len(words) >= _LEAST_WORDS and 0 < words.max() < 2 ** (bits // 2 if bits > 8 else 7):
            narrow = next(e for e in read(Hints(bits=bits, endian=endian)) if e.name == data.name)
            (low,), (high,) = _ends(narrow)
            why = "each word holds a small number, but stuck bits would look the same"
            keys = [GuessedKey("bits", bits, why), _range([f"{low}..{high}"])]
            if endian == "big":
                keys.append(GuessedKey("endian", endian, "only then are the numbers small"))
            needed = draws_needed(Design(Shape(max(2, high - low + 1)), 1), minimum)
            summary = f"{data.format}, {plural(narrow.count, 'value')}"
            return GuessedEntry(summary, keys, _too_few(narrow.count, needed, "values"))
    keys = [GuessedKey("bits", 32, "bytes do not show the width of a word")]
    if len(head) >= 4 * _LEAST_WORDS and head.view("<u4").max() < 2**31:
        keys.append(_range([f"0..{2 ** int(head.view('<u4').max()).bit_length() - 1}"]))
    coin = 'If these are tosses of a coin, take out bits and give range = "0..1".'
    return GuessedEntry(summary, keys, [coin, *short] if data.format == "bits" else short)


def _draws(data: Data, minimum: Minimum) -> GuessedEntry:
    together = data.size if _is_shuffles_end_to_end(data) else 1
    design = Design(Shape(data.size, data.per_draw * together), data.count // together)
    glance = guesses.glance_at(View(data.rows, together), design)
    design, per_draw = with_order_detected(design, glance), design.shape.per_draw
    what = "card" if data.values == "cards" else "value"
    held = plural(design.count, what)
    if per_draw > 1:
        held = f"{plural(design.count, 'draw')} of {plural(per_draw, what)}"
    entry = GuessedEntry(f"{data.format}, {held}")
    copies = _copies(design, glance) if per_draw > 1 else None
    if data.values == "numbers":
        is_mixed = per_draw > 1 and not (copies or design.unordered)
        if is_mixed and guesses.column_spans(data, design, glance):
            spans = [f"{a + data.low}..{b + data.low}" for a, b in zip(*_ends(data), strict=True)]
            entry.keys.extend([_range(spans), *_columns(data, always=True)])
            return entry
        entry.keys.append(_range([f"{data.low}..{data.low + data.size - 1}"]))
    entry.keys.extend([*_columns(data), *_shape(per_draw, copies, data)])
    design = replace(design, shape=Shape(data.size, per_draw, copies))
    if design.whole_shoe:
        design = replace(design, unordered=False)
    elif not design.unordered:
        try:
            guesses.check_bonus_balls("CHECK", design, glance)
        except InputError as error:
            entry.remarks.append(str(error))
    needed = draws_needed(design, minimum)
    if data.values == "numbers" and (folded := folding.needed_if_folded(design, minimum)):
        entry.remarks.append(
            f"These seem to be cards numbered through {data.size // DECK} decks. A pass needs "
            f"{needed:,} draws, or {folded:,} if they are folded into 52 cards."
        )
        why = f'or "copy-after-copy", if {data.low} and {data.low + 1} are the same card'
        entry.keys.append(GuessedKey("fold", "deck-after-deck", why, design.count < needed))
    elif design.count < needed:
        entry.remarks.append(f"Too few: in this shape, a pass needs {needed:,}.")
    return entry


def _shape(per_draw: int, copies: int | None, data: Data) -> Iterator[GuessedKey]:
    if per_draw == 1:
        return
    why = "the length of a row" if per_draw == data.per_draw else "whole shuffles, end to end"
    yield GuessedKey("per_draw", per_draw, why)
    if copies == 1:
        yield GuessedKey("no_replacement", True, "values do not repeat within a draw")
    elif copies:
        yield GuessedKey("decks", copies, f"a draw holds a value up to {copies} times")
    elif data.values == "cards":
        yield GuessedKey("with_replacement", True, "or give decks, if they come from a shoe")
    else:
        yield GuessedKey("with_replacement", True, "values may repeat within a draw")


def _columns(data: Data, always: bool = False) -> Iterator[GuessedKey]:
    """Only plain names, since the key takes patterns. Left out, the same columns are chosen."""
    ignored = dict(data.description).get("Columns ignored")
    are_plain = all(re.fullmatch(r"(?!column \d)[^\W\d][\w ]*", each) for each in data.columns)
    is_table = data.format in ("csv", "tsv", "xlsx", "parquet") and data.columns
    if is_table and are_plain and len({*data.columns}) == len(data.columns) and (ignored or always):
        why = f"not read: {ignored}" if ignored else "in the order of the ranges"
        yield GuessedKey("columns", list(data.columns), why)


def _copies(design: Design, glance: Array) -> int | None:
    """The fewest copies of each value that nearly every draw keeps to, where draws with
    replacement would not. The few draws that hold more are misdeals, for the tests to find."""
    size, per_draw = design.shape.size, design.shape.per_draw
    most = Block(design, 0, glance).most_copies
    for copies in range(math.ceil(per_draw / size), min(per_draw, _MOST_DECKS + 1)):
        within = sum(
            math.comb(per_draw, n) / size**n * (1 - 1 / size) ** (per_draw - n)
            for n in range(copies + 1)
        )
        expected = len(glance) * (1 - min(within, 1) ** size)
        if expected >= 7 and np.count_nonzero(most > copies) <= expected / 10:
            return copies
    return None


def _is_shuffles_end_to_end(data: Data) -> bool:
    if data.per_draw > 1 or data.count % data.size or not 5 <= data.size <= _LONGEST_SHUFFLE:
        return False
    rows = View(data.rows, data.size).read(0, min(20, data.count // data.size))
    whole = (np.sort(rows, axis=1) == np.arange(data.size)).all(axis=1)
    return len(rows) > 1 and bool(whole.mean() > 0.5)


def _ends(data: Data) -> tuple[list[int], list[int]]:
    """The least and the greatest of each column, in the whole file."""
    step, lows, highs = max(1, _VALUES_AT_ONCE // data.per_draw), [], []
    for start in range(0, data.count, step):
        rows = data.rows.read(start, step).reshape(-1, data.per_draw)
        lows.append(rows.min(axis=0))
        highs.append(rows.max(axis=0))
    return np.min(lows, axis=0).tolist(), np.max(highs, axis=0).tolist()
