"""Raw output for tests, and a battery run over it in one process."""

import numpy as np

from rng.stream import open_stream


def honest_bytes(count, seed=0):
    stream = open_stream("aes-256-ctr", "raw", "tests", seed)
    return np.array(np.frombuffer(stream.read(count), np.uint8))


def honest_words(count, bits=32, seed=0):
    size = next(size for size in (1, 2, 4, 8) if 8 * size >= bits)
    return honest_bytes(count * size, seed).view(f"u{size}") >> (8 * size - bits)


def total_of(battery, rows):
    total = {}
    for piece in battery.pieces():
        part = rows[piece.start : piece.start + piece.count].copy()
        assert len(part) == piece.count
        total = battery.merge(total, piece, battery.tally(piece, part))
    return total


def results_of(battery, rows):
    return battery.results(total_of(battery, rows))


def rejected(results, level=0.01):
    """By Bonferroni's rule, which rejects something just when Holm's does."""
    run = [result for result in results if result.log_p is not None]
    return [result for result in run if result.p_value * len(run) <= level]
