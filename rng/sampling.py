"""Exactly unbiased scaling and shuffling.

These are ours on purpose: a library may change its samplers, and evidence must replay for years.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from rng.arrays import Array
from rng.generators import Source
from rng.jit import index, inline, kernel, lowest_bit
from rng.lemire import GROUP, scale_group
from rng.shape import Shape
from rng.unaligned import load, store

Sampler: TypeAlias = Callable[[Source, Shape, int], Array]

_LONGEST_ARRAY_SHOE = 1 << 16
_LONGEST_HAND, _HANDS_AT_ONCE = 24, 256


def word_bits(bound: int) -> int:
    """The narrowest of 16, 32, 64, 128... bits that has at least `bound` values."""
    bits = 16
    while bound > 1 << bits:
        bits *= 2
    return bits


def dtype_for(size: int) -> np.dtype[np.generic]:
    """The narrowest type for values below `size`; Python integers beyond 64 bits."""
    return np.min_scalar_type(size - 1)


def scale(source: Source, bounds: range, rows: int, least: int = 0) -> Array:
    """`rows` rows of uniform values, each below its column's bound, by Lemire's method.

    A word times the bound is split into a high and a low word. The high one is the value, unless
    the low one is under 2**bits mod bound; then the word is spent and the next one is tried. No
    byte is read that is not used, so the result does not depend on how calls are cut. The result's
    type also holds values below `least`.
    """
    largest = max(bounds[0], bounds[-1])
    bits = word_bits(largest)
    if bounds == range(1 << 16, 1 + (1 << 16)) and least <= 1 << 16:  # each word is its own value
        return np.require(source(2 * rows).view("<u2"), requirements=["A", "W"]).reshape(rows, 1)
    out = np.empty(rows * len(bounds), dtype_for(max(largest, least)))
    if bits > 32:
        out[:] = [_scale_wide(source, bound, bits) for _ in range(rows) for bound in bounds]
        return out.reshape(rows, len(bounds))
    limits, floors = _columns(bounds, bits)
    done = 0
    while done < len(out):
        words = source((len(out) - done) * bits // 8).view(f"<u{bits // 8}")
        done = _scale_words(words, limits, floors, out, done)
    return out.reshape(rows, len(bounds))


def _scale_wide(source: Source, bound: int, bits: int) -> int:
    while True:
        word = int.from_bytes(source(bits // 8).tobytes(), "little")
        value, low = divmod(word * bound, 1 << bits)
        if low >= (1 << bits) % bound:
            return value


@lru_cache(maxsize=32)
def _columns(bounds: range, bits: int) -> tuple[Array, Array]:
    """Each column's bound and least low word. Short rows repeat, for a long inner loop."""
    row = np.arange(bounds.start, bounds.stop, bounds.step)
    laid = np.tile(row, 1 + 4096 // len(row))
    narrow = np.promote_types(f"u{bits // 8}", np.min_scalar_type(row.max()))
    return laid.astype(narrow), ((1 << bits) % laid).astype(f"u{bits // 8}")


@kernel
def _scale_words(words: Array, limits: Array, floors: Array, out: Array, done: int) -> int:
    """Turns words into values from `out[done]` on, and skips each word that is rejected. Returns
    how many values are then done.

    `limits` holds each column's bound, and `floors` its least low word.
    """
    used = 0
    while used < len(words):
        column = done % len(limits)
        stretch = min(len(words) - used, len(limits) - column)
        kept = _scale_until_rejected(
            words[used : used + stretch], limits[column:], floors[column:], out[done:]
        )
        used += kept + (kept < stretch)
        done += kept
    return done


@inline
def _scale_until_rejected(words: Array, limits: Array, floors: Array, out: Array) -> int:
    """Writes the high word of each word times its limit, until a low word is under its floor.
    Returns how many values that gave."""
    bits, word = np.uint64(8 * words.itemsize), words.dtype.type
    start = 0
    while start + GROUP <= len(words):
        rejected = scale_group(words, limits, floors, out, start)
        if rejected:
            place: int = lowest_bit(rejected)
            return start + place
        start += GROUP
    for i in range(start, len(words)):
        product = np.uint64(words[index(i)]) * np.uint64(limits[index(i)])
        if word(product) < floors[index(i)]:
            return i
        out[index(i)] = product >> bits
    return len(words)


@lru_cache(maxsize=16)
def fresh_shoe(shape: Shape) -> Array:
    """Every value in order, once for each copy. Callers share it, and must not change it."""
    return np.tile(np.arange(shape.size, dtype=dtype_for(shape.size)), shape.pool // shape.size)


def deal(shape: Shape, picks: Array) -> Array:
    """Fisher-Yates from the front: card i trades places with the one `picks[i]` further on."""
    out = np.empty(picks.shape, dtype_for(shape.size))
    if shape.pool == shape.size <= 256 and shape.per_draw <= _LONGEST_HAND:
        _deal_hands(picks.astype(np.uint16, copy=False), out)
        return out
    if shape.pool <= _LONGEST_ARRAY_SHOE:
        _deal_shoes(fresh_shoe(shape), picks.astype(np.uint16, copy=False), out)
        return out
    for row, offsets in enumerate(picks.tolist()):
        moved: dict[int, int] = {}
        for place, offset in enumerate(offsets):
            out[row, place] = moved.get(place + offset, place + offset) % shape.size
            moved[place + offset] = moved.get(place, place)
    return out


@kernel
def _deal_shoes(fresh: Array, picks: Array, out: Array) -> None:
    """Deals each row from a fresh shoe: card i trades places with the one `picks[row, i]` further
    on. A dealt place is never read again, so only half of each swap is written."""
    shoe, depth = np.empty_like(fresh), out.shape[1]
    offsets, dealt = picks.ravel(), out.ravel()
    # Stores limit the speed, so cards that fit a byte are written four at a time.
    fours = depth - depth % 4 if out.itemsize == 1 else 0
    for start in range(0, len(dealt), depth):
        for place in range(len(fresh)):
            shoe[index(place)] = fresh[index(place)]
        for place in range(0, fours, 4):
            four, cards = load(offsets, start + place, np.uint64), 0
            for i in range(4):
                pick = index(place + i) + index(np.uint16(four >> np.uint64(16 * i)))
                cards |= shoe[pick] << 8 * i
                shoe[pick] = shoe[index(place + i)]
            store(dealt, start + place, np.uint32(cards))
        for place in range(fours, depth):
            pick = index(place) + index(offsets[index(start + place)])
            dealt[index(start + place)] = shoe[pick]
            shoe[pick] = shoe[index(place)]


@kernel
def _deal_hands(picks: Array, out: Array) -> None:
    """As `_deal_shoes`, for a few cards from a single deck, with no deck in memory.

    A card is traced back from the place where it was picked. Any earlier swap with that place
    brought the card from the earlier swap's own place. What is left at the end is its place in the
    fresh deck, which is the card. Each step back is taken in all hands by vector instructions.
    """
    depth, offsets, dealt = out.shape[1], picks.ravel(), out.ravel()
    step = depth * _HANDS_AT_ONCE
    places, picked = np.empty(step, np.uint8), np.zeros(depth + step, np.uint8)
    for i in range(step):
        places[i] = i % depth
    for start in range(0, len(dealt), step):
        cards, own = dealt[start : start + step], offsets[start : start + step]
        for i in range(len(cards)):
            cards[index(i)] = picked[index(depth + i)] = places[index(i)] + own[index(i)]
        for back in range(1, depth):
            earlier, steps = picked[depth - back :], np.uint8(back)
            for i in range(len(cards)):
                card, place = cards[index(i)], places[index(i)]
                was_moved = (card == earlier[index(i)]) & (place >= steps)
                cards[index(i)] = np.uint8(place - steps) if was_moved else card


def sample(source: Source, shape: Shape, count: int) -> Array:
    """`count` draws, one a row."""
    if shape.copies is None:
        values = scale(source, range(shape.size, shape.size + 1), count * shape.per_draw)
        return values.reshape(count, shape.per_draw)
    bounds = range(shape.pool, shape.pool - shape.per_draw, -1)
    return deal(shape, scale(source, bounds, count, least=_LONGEST_ARRAY_SHOE))
