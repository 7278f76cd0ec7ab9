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


def _swings(count: int, length: int) -> Array:
    """For each row: whether it lies in the first, third, fifth... stretch of this length."""
    return np.asarray(np.arange(count) // length % 2 == 0)


def swinging_bias(rows: Array) -> Array:
    """One spin in 10 is moved to the upper half of the wheel, or to the lower half, by turns."""
    top, chosen = rows.max(), rows[::10]
    higher, lower = np.maximum(chosen, top - chosen), np.minimum(chosen, top - chosen)
    rows[::10] = np.where(_swings(len(chosen), 200)[:, None], higher, lower)
    return rows


def swinging_correlation(rows: Array) -> Array:
    """One spin in 7 is moved to the half of the spin before, or to the other half, by turns."""
    top, chosen, before = int(rows.max()), rows[1::7], rows[:-1:7]
    alike = (2 * chosen > top) == (2 * before > top)
    kept = (alike == _swings(len(chosen), 500)[:, None]) | (2 * before == top)
    rows[1::7] = np.where(kept, chosen, top - chosen)
    return rows


def swinging_repeats(rows: Array) -> Array:
    """Of every second pair of spins, twice as many are repeats as should be, or none, by turns."""
    size, first, second = int(rows.max()) + 1, rows[:-1:4, 0], rows[1::4, 0]
    more, neighbour = _swings(len(first), 2000), (first + 1 + np.arange(len(first)) % (size - 1))
    neighbour %= size
    second[:] = np.where(
        more,
        np.where(second == neighbour, first, second),
        np.where(second == first, neighbour, second),
    )
    return rows


def swinging_positions(rows: Array) -> Array:
    """In one draw in 5, the larger of the first two values comes first, or second, by turns."""
    pairs = np.sort(rows[::5, :2], axis=1)
    rows[::5, :2] = np.where(_swings(len(pairs), 100)[:, None], pairs, pairs[:, ::-1])
    return rows


def short_stretch(rows: Array) -> Array:
    """Of 400 spins in the middle, one in 5 is zero."""
    rows[len(rows) // 2 :][:400:5] = 0
    return rows


def far_echo(rows: Array) -> Array:
    """One spin in 23 repeats the 900th before it."""
    rows[900::23] = rows[:-900:23]
    return rows


def scrambled_echo(rows: Array) -> Array:
    """One spin in 5 is 6 times the 23rd before it, plus 21, modulo 37. They are not correlated."""
    rows[23::5] = (6 * rows[:-23:5].astype(np.int64) + 21) % 37
    return rows


def no_long_drought(rows: Array) -> Array:
    """The value 17 never stays away for more than 180 draws."""
    hits = np.flatnonzero(rows[:, 0] == 17)
    while (long := np.diff(hits) > 180).any():
        rows[hits[:-1][long] + 180] = 17
        hits = np.flatnonzero(rows[:, 0] == 17)
    return rows


def _put(rows: Array, chosen: Array, place: int, cards: Array) -> Array:
    """Swaps each of these cards into one place of its draw, from wherever the draw has it."""
    block = rows[chosen]
    block[:] = np.where(block == cards[:, None], block[:, place : place + 1], block)
    block[:, place] = cards
    rows[chosen] = block
    return rows


def far_cards_tied(rows: Array) -> Array:
    """In one shuffle in 5, the 30th card is the first card plus 11, modulo 52."""
    chosen = np.arange(0, len(rows), 5)
    return _put(rows, chosen, 29, (rows[chosen, 0] + 11) % 52)


def card_carried_over(rows: Array) -> Array:
    """In one shuffle in 5, the 45th card is the 40th of the shuffle before."""
    chosen = np.arange(1, len(rows), 5)
    return _put(rows, chosen, 44, rows[chosen - 1, 39])


def last_is_the_sum(rows: Array) -> Array:
    """Of five values from 100, the last is the sum of the first and the third, modulo 100."""
    rows[:, 4] = (rows[:, 0].astype(np.int64) + rows[:, 2]) % 100
    return rows


def leaning_middle_bit(rows: Array) -> Array:
    rows[::10] |= 1 << 13
    return rows


def on_planes(rows: Array) -> Array:
    """Millionths, of which each row keeps to RANDU's relation."""
    x, y = rows[:, :2].astype(np.int64).T
    rows[:, 2] = (6 * y - 9 * x) % 10**6
    return rows


def coarsened(rows: Array) -> Array:
    """Millionths, as from a generator of 15 bits."""
    return np.asarray((rows.astype(np.int64) << 15) // 10**6 * 10**6 >> 15)


def prize_withheld(rows: Array) -> Array:
    """The prize is the value 0."""
    return np.ones_like(rows)


def prize_halved(rows: Array) -> Array:
    rows[np.flatnonzero(rows[:, 0] == 0)[::2]] = 1
    return rows


def prize_evenly_spaced(rows: Array) -> Array:
    """One prize in each thousand draws, at a place that depends on the honest ones."""
    thousands = rows[: len(rows) // 1000 * 1000].reshape(-1, 1000)
    places = (thousands.argmin(axis=1) + 617 * np.arange(len(thousands))) % 1000
    rows[:] = 1
    thousands[np.arange(len(thousands)), places] = 0
    return rows


def prize_paid_early(rows: Array) -> Array:
    """Half of the second half's prizes are moved to the first."""
    half = len(rows) // 2
    moved = np.flatnonzero(rows[half : 2 * half, 0] == 0)[::2]
    rows[moved], rows[half + moved] = 0, 1
    return rows


def looped(rows: Array) -> Array:
    """The second half is the first."""
    half = len(rows) // 2
    rows[half : 2 * half] = rows[:half]
    return rows


def locked(sets: list[Array]) -> list[Array]:
    """The second reel is the first, scaled from 63 stops to 21."""
    sets[1] = sets[0] // 3
    return sets


def locked_later(sets: list[Array]) -> list[Array]:
    """In one spin in 20, the second reel follows the first reel of three spins before."""
    sets[1][3::20] = sets[0][:-3:20] // 3
    return sets


def locked_much_later(sets: list[Array]) -> list[Array]:
    """The second reel is the first reel of 77 spins before."""
    sets[1][77:] = sets[0][:-77] // 3
    return sets


def third_is_the_sum(sets: list[Array]) -> list[Array]:
    """Modulo 21. Any two of the three reels are independent."""
    sets[1] = (sets[0] + sets[2]) % 21
    return sets


def low_bits_shared(sets: list[Array]) -> list[Array]:
    sets[1] = sets[1] & ~1 | sets[0] & 1
    return sets


def sets_on_planes(sets: list[Array]) -> list[Array]:
    return [*sets[:2], on_planes(np.hstack(sets))[:, 2:]]


def prizes_together(sets: list[Array]) -> list[Array]:
    """The first 20 prizes of the second reel are moved to where the first reel has one."""
    theirs, own = (np.flatnonzero(rows[:, 0] == 0)[:20] for rows in sets)
    sets[1][own] = 1
    sets[1][theirs] = 0
    return sets


def starts_shared(sets: list[Array]) -> list[Array]:
    """The last ten short draws are the starts of the first ten long ones."""
    short, long = sets
    short[-10:] = long[:10, : short.shape[1]]
    return sets
