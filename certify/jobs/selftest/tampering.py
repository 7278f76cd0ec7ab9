"""Defects that no flawed generator or rule gives: changes to honest draws and words."""

import numpy as np

from rng.arrays import Array


def sticky(rows: Array) -> Array:
    rows[1::100] = rows[:-1:100]
    return rows


def leaning_later(rows: Array) -> Array:
    """In the second half, one draw in 20 is the larger of two."""
    later = rows[len(rows) // 2 :]
    later[::20] = np.maximum(later[::20], rows[: len(later[::20])])
    return rows


def some_sorted(rows: Array) -> Array:
    rows[::20] = np.sort(rows[::20], axis=1)
    return rows


def evened(rows: Array) -> Array:
    """The same order, but every value as often as any other."""
    values = np.arange(rows.size) * (int(rows.max()) + 1) // rows.size
    evenly = np.empty(rows.size, rows.dtype)
    evenly[np.argsort(rows.ravel(), kind="stable")] = values
    return evenly.reshape(rows.shape)


def replayed(rows: Array) -> Array:
    rows[-len(rows) // 100 :] = rows[: -(-len(rows) // 100)]
    return rows


def leaning_bit(words: Array) -> Array:
    words[::50] |= 1
    return words


def wrecked(rows: Array) -> Array:
    """Gross on purpose: stretches of rows are sorted, doubled, or missing their low bits."""
    first, second, third, _ = np.array_split(rows, 4)
    second[1::2] = second[:-1:2]
    if rows[0].size > 1:
        first.sort(axis=1)
    else:
        first.sort(axis=0)
        third &= third >> 1
    return rows


def seesawing(words: Array) -> Array:
    """Every 16 words are one word and its complement in turn, so the bits never stray far."""
    words[:] = words[::16].repeat(16)[: len(words)]
    words[1::2] = ~words[1::2]
    return words
