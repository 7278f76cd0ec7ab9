"""Classic bad ways to scale and to shuffle."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from rng.arrays import Array
from rng.generators import Source
from rng.jit import kernel
from rng.sampling import Sampler, deal, dtype_for, fresh_shoe, sample, scale
from rng.shape import Shape

_LARGEST_RANGE = 1 << 32
_LONGEST_SHOE = 1 << 16


class BeyondReachError(ValueError):
    """A flawed method that is not defined for so large a range."""


def _scaled_by(reduce: Callable[[Source, Array], Array]) -> Sampler:
    """A fair shuffle on top of `reduce`, which gives a value below each of an array of bounds."""

    def sampler(source: Source, shape: Shape, count: int) -> Array:
        if shape.pool > _LARGEST_RANGE:
            raise BeyondReachError(f"this generator scales to at most {_LARGEST_RANGE:,} values")
        bounds = np.full(shape.per_draw, shape.pool, np.uint64)
        if shape.copies:
            bounds -= np.arange(shape.per_draw, dtype=np.uint64)
        picks = reduce(source, np.broadcast_to(bounds, (count, shape.per_draw)))
        return deal(shape, picks) if shape.copies else picks.astype(dtype_for(shape.size))

    return sampler


def by_multiplying(bits: int) -> Sampler:
    """int(n * u), as most programs scale. With n = 2**bits, the generator's own values."""
    width = 2 if bits <= 16 else 4 if bits <= 32 else 8

    def reduce(source: Source, bounds: Array) -> Array:
        words = source(width * bounds.size).view(f"<u{width}").reshape(bounds.shape)
        drop = max(0, bits - 32)
        picks: Array = (words.astype(np.uint64) >> drop) * bounds >> bits - drop
        return picks

    return _scaled_by(reduce)


def _remainder(source: Source, bounds: Array) -> Array:
    width = dtype_for(int(bounds.max(initial=2))).itemsize
    picks: Array = source(width * bounds.size).view(f"<u{width}").reshape(bounds.shape) % bounds
    return picks


by_remainder = _scaled_by(_remainder)


def without_top_value(source: Source, shape: Shape, count: int) -> Array:
    """The range is taken to leave out its upper end."""
    if shape.copies:
        return sattolo(source, shape, count)
    bounds = range(shape.size - 1, shape.size)
    values = scale(source, bounds, count * shape.per_draw, least=shape.size)
    return values.reshape(count, shape.per_draw)


def never_repeating(source: Source, shape: Shape, count: int) -> Array:
    """Values that should be replaced are not."""
    can = shape.copies is None and shape.per_draw <= shape.size
    return sample(source, replace(shape, copies=1) if can else shape, count)


def _shuffled_by(targets: Callable[[Source, int, int], Array]) -> Sampler:
    """Fair scaling under a bad shuffle. `targets` gives where each card is swapped to."""

    def sampler(source: Source, shape: Shape, count: int) -> Array:
        if not shape.copies:
            return sample(source, shape, count)
        if shape.pool > _LONGEST_SHOE:
            raise BeyondReachError(f"this generator shuffles at most {_LONGEST_SHOE:,} cards")
        shoes = np.tile(fresh_shoe(shape), (count, 1))
        _swap(shoes, targets(source, shape.pool, count).astype(np.uint16))
        return np.ascontiguousarray(shoes[:, : shape.per_draw])

    return sampler


@kernel
def _swap(shoes: Array, targets: Array) -> None:
    """In each shoe, swaps the card at each place in turn with the card at that place's target."""
    for row in range(len(shoes)):
        for place, other in enumerate(targets[row]):
            shoes[row, place], shoes[row, other] = shoes[row, other], shoes[row, place]


def _any_place(source: Source, pool: int, count: int) -> Array:
    return scale(source, range(pool, pool + 1), count * pool).reshape(count, pool)


def _later_place(source: Source, pool: int, count: int) -> Array:
    return scale(source, range(pool - 1, 0, -1), count) + np.arange(1, pool)


def _from_few_seeds(source: Source, pool: int, count: int) -> Array:
    """The online poker shuffle of 1999: an LCG seeded with the day's millisecond, and swaps with
    any place but the last."""
    state = scale(source, range(86_400_000, 86_400_001), count).ravel()
    targets = np.empty((count, pool), np.uint16)
    for place in range(pool):
        state = state * np.uint32(134_775_813) + np.uint32(1)
        targets[:, place] = state * np.uint64(pool - 1) >> 32
    return targets


swap_with_any = _shuffled_by(_any_place)
sattolo = _shuffled_by(_later_place)
poker_1999 = _shuffled_by(_from_few_seeds)
