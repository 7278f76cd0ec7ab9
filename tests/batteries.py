"""Runs a battery in this process, as a job would on a cluster."""

import numpy as np

from rng.outcomes import OutcomeBattery
from rng.outcomes.design import Design
from rng.outcomes.repeats import COLLISIONS, KEYS


def total_of(battery, rows):
    total, keys = {}, [np.empty(0, np.uint64)]
    for piece in battery.pieces():
        tally = battery.tally(piece, rows[piece.start : piece.start + piece.count])
        keys.append(tally.pop(KEYS, np.empty(0, np.uint64)))
        total = battery.merge(total, piece, tally)
    counts = np.unique(np.concatenate(keys), return_counts=True)[1]
    return total | {COLLISIONS: np.array([(counts - 1).sum(), (counts * (counts - 1) // 2).sum()])}


def outcome_tests(rows, shape, **design):
    rows = np.asarray(rows).reshape(-1, shape.per_draw, *np.shape(rows)[2:])
    if rows.ndim == 2:
        rows = rows.astype(np.min_scalar_type(shape.size - 1))
    battery = OutcomeBattery(Design(shape, len(rows), **design))
    return {test.id: test for test in battery.results(total_of(battery, rows))}


def honest_draws(random, shape, count, unordered=False, weights=None):
    """By NumPy's own samplers."""
    size = (count, shape.per_draw)
    if shape.size > 2**64:
        limbs = [random.integers(2**64, size=size, dtype=np.uint64)]
        return np.dstack([*limbs, random.integers(shape.size >> 64, size=size, dtype=np.uint64)])
    if weights:
        rows = random.choice(shape.size, size, p=np.divide(weights, sum(weights)))
    elif shape.copies is None:
        rows = random.integers(shape.size, size=size, dtype=np.uint64)
    else:
        shoes = np.tile(np.arange(shape.pool, dtype=np.uint16) % shape.size, (count, 1))
        rows = random.permuted(shoes, axis=1)[:, : shape.per_draw]
    return np.sort(rows, axis=1) if unordered else rows
