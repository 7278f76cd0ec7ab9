"""Where the items of a JSON list or object start, found without parsing them."""

from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from certify.columns import starts_of
from certify.inputs.faults import Fault
from certify.inputs.limits import MAX_COLUMNS, MAX_JSON_DEPTH
from certify.inputs.tables import FileTable
from certify.interrupts import stop_if_interrupted
from rng.arrays import Array, Bytes
from rng.jit import index, kernel

Place: TypeAlias = tuple[int, int]
"""A byte's offset, and its line."""
_BATCH_BYTES = 3 << 18
"""Arrow's parser takes no document of over a megabyte."""
_LINE, _DEPTH, _IN_STRING, _IN_ITEM, _WORD, _SHAPE = range(6)
_QUOTE, _BACKSLASH, _COMMA, _COLON, _NEWLINE = b'"\\,:\n'


@dataclass
class Outline:
    brackets: bytes
    """Empty for JSON Lines."""
    stop: int = 0
    firsts: list[Place] = field(default_factory=list)
    marks: list[Place] = field(default_factory=list)
    spacing: dict[int, tuple[int, int]] = field(default_factory=dict)
    """By a mark's offset, if its items are evenly spread: how many, and the lines between two."""
    shapes: dict[int, Place] = field(default_factory=dict)
    """The first item with each set of keys."""


def outline_of(text: FileTable, start: Place, brackets: bytes) -> Outline:
    """`start` is just inside the opening bracket."""
    found, state = Outline(brackets, text.stop), np.array([start[1], 0, 0, 0, 0, 0])
    last = np.zeros((0, 3), np.int64)
    for at in range(start[0], text.stop, _BATCH_BYTES):
        stop_if_interrupted()
        chunk = text.file.read(at, min(_BATCH_BYTES, text.stop - at))
        items, end = _scan(chunk, state, bool(brackets))
        items[:, 0] += at
        found.marks += map(tuple, items[:1, :2].tolist())
        _note_spacing(found, items)
        found.firsts += map(tuple, items[: MAX_COLUMNS + 1 - len(found.firsts), :2].tolist())
        # An item's keys are known only when the next one starts.
        places = np.vstack([last, items])
        _note_shapes(found, places[:-1], places[1:, 2])
        last = places[-1:]
        if state[_DEPTH] + bool(brackets) > MAX_JSON_DEPTH:
            fix = "Save the values as a plain list."
            raise Fault(f"the JSON is nested over {MAX_JSON_DEPTH} deep. {fix}", int(state[_LINE]))
        if state[_DEPTH] < 0:
            found.stop = at + end
            break
    if state[_DEPTH] != -bool(brackets) or state[_IN_STRING]:
        raise Fault(
            "the JSON ends before it is complete. Ask for the whole file.", int(state[_LINE])
        )
    _note_shapes(found, last, state[_SHAPE:][: len(last)])
    return found


def _note_spacing(found: Outline, items: Array) -> None:
    if len(steps := np.diff(items[:, 1])) and (steps == steps[0]).all():
        found.spacing[int(items[0, 0])] = len(items), int(steps[0])


def _note_shapes(found: Outline, items: Array, shapes: Array) -> None:
    changes = np.flatnonzero(starts_of(shapes))
    firsts = changes[np.unique(shapes[changes], return_index=True)[1]]
    for first in np.sort(firsts)[: MAX_COLUMNS + 1].tolist():
        if len(found.shapes) <= MAX_COLUMNS:
            found.shapes.setdefault(int(shapes[first]), tuple(items[first, :2].tolist()))


def items_in(text: bytes, line: int, brackets: bytes) -> tuple[Array, Array]:
    """For text that begins with an item: where each starts, and its line."""
    state = np.array([line, 0, 0, 0, 0, 0])
    items = _scan(np.frombuffer(text, np.uint8).copy(), state, bool(brackets))[0]
    return items[:, 0], items[:, 1]


@kernel
def _scan(text: Bytes, state: Array, by_commas: bool) -> tuple[Array, int]:
    """Follows brackets and strings, until the bracket that it started in closes. An item starts
    after a comma, or in JSON Lines after the last one ends. Gives each item's offset and line, with
    a hash of the keys in the item before it; and where it stopped. `state` carries over."""
    line, depth, in_string, in_item, word, shape = state
    items, count, at = np.empty((len(text), 3), np.int64), 0, 0
    while at < len(text) and 0 <= depth <= MAX_JSON_DEPTH - by_commas:
        byte = text[index(at)]
        if in_string:  # 2 after a backslash
            while in_string == 1 and byte != _QUOTE and byte != _BACKSLASH and at + 1 < len(text):
                word, byte, at = word * 1_000_003 + byte, text[index(at + 1)], at + 1
            in_string = 1 if in_string == 2 else 2 if byte == _BACKSLASH else int(byte != _QUOTE)
            word = word * 1_000_003 + byte
        elif byte <= 32:
            line += byte == _NEWLINE
            in_item &= by_commas or depth > 0
        elif byte == _COMMA and depth == 0 and by_commas:
            in_item = 0
        elif byte | 32 == 125:  # ] or }
            depth -= 1
            in_item &= by_commas or depth > 0
        else:
            if not in_item:
                items[count, 0], items[count, 1], items[count, 2] = at, line, shape
                count, in_item, shape = count + 1, 1, 0
            if byte == _COLON and depth:
                shape += (word ^ word >> 29) * (2 * depth + 1)
            depth += byte | 32 == 123  # [ or {
            in_string, word = int(byte == _QUOTE), 0
        at += 1
    state[:] = np.array([line, depth, in_string, in_item, word, shape])
    return items[:count], at - 1
