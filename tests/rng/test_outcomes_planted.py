"""Each test of draws catches a defect of the kind that it is for."""

import numpy as np
import pytest

from certify.jobs.selftest import tampering
from rng.outcomes import DRAW_TESTS
from rng.shape import Shape
from rng.stream import open_stream
from tests.batteries import honest_draws, outcome_tests

WHEEL, PICK_3, LOTTO, DECK = Shape(37), Shape(10, 3), Shape(49, 6, 1), Shape(52, 52, 1)
N = 60_000


def honest(shape, count=N):
    return honest_draws(np.random.default_rng(21), shape, count).astype(np.int64)


def sometimes(rows, share):
    return np.flatnonzero(np.random.default_rng(22).random(len(rows) - 5) < share) + 5


def flawed(generator, shape, count=N):
    return open_stream(generator, "planted", "t", 0).draws(shape, count), shape


def tampered(tamper, shape, count=N):
    return tamper(honest(shape, count)), shape


def echo(lag, share, shape=WHEEL):
    rows = honest(shape)
    chosen = sometimes(rows, share)
    rows[chosen] = rows[chosen - lag]
    return rows, shape


def one_pocket_favoured():
    rows = honest(WHEEL)
    rows[sometimes(rows, 0.006)] = 17
    return rows, WHEEL


def rising():
    return (np.random.default_rng(23).random(N) ** np.linspace(1.1, 0.9, N) * 37).astype(int), WHEEL


def a_bad_spell():
    rows = honest(WHEEL)
    rows[28_000:32_000] = np.maximum(rows[28_000:32_000], 3)
    return rows, WHEEL


def sum_of_the_two_before():
    rows = honest(WHEEL)
    rows[2::3] = (rows[0::3] + rows[1::3]) % 37
    return rows, WHEEL


def tied_positions():
    rows = honest(PICK_3)
    chosen = sometimes(rows, 0.04)
    rows[chosen, 2] = rows[chosen, 0]
    return rows, PICK_3


def some_sorted():
    rows = honest(LOTTO)
    chosen = sometimes(rows, 0.05)
    rows[chosen] = np.sort(rows[chosen], axis=1)
    return rows, LOTTO


def a_pair_sticks_together():
    rows = honest(Shape(51, 51, 1), 3000)
    return np.array([np.insert(row, list(row).index(50) + 1, 51) for row in rows]), DECK


DEFECTS = {
    "chi-square": lambda: flawed("modulo", WHEEL),
    "too-even": lambda: (np.arange(N) % 37, WHEEL),
    "value-frequency": one_pocket_favoured,
    "low-bits": lambda: (honest(Shape(2**40)) | 1, Shape(2**40)),
    "middle-bits": lambda: tampered(tampering.leaning_middle_bit, Shape(2**32)),
    "drift": a_bad_spell,
    "trend": rising,
    "runs": lambda: echo(1, 0.04),
    "runs-up-down": lambda: echo(1, 0.04),
    "serial-correlation": lambda: echo(5, 0.04),
    "serial-pairs": lambda: echo(1, 0.04),
    "serial-triples": sum_of_the_two_before,
    "gaps": lambda: echo(2, 0.1),
    "poker": lambda: echo(3, 0.1),
    "coupon-collector": lambda: echo(4, 0.2),
    "repeats-within-draw": lambda: flawed("no-repeats", PICK_3, 200),
    "overlaps": lambda: echo(1, 0.005, LOTTO),
    "duplicates": lambda: echo(5, 0.0002, LOTTO),
    "position-frequency": some_sorted,
    "card-by-position": lambda: flawed("naive-shuffle", DECK, 20_000),
    "position-cells": lambda: flawed("poker-1999", DECK, 3000),
    "position-trend": some_sorted,
    "interplay-correlation": tied_positions,
    "adjacent-cards": a_pair_sticks_together,
    "fixed-points": lambda: flawed("sattolo", DECK, 100),
    "cycles": lambda: flawed("sattolo", DECK, 100),
    "serial-waits": lambda: tampered(tampering.no_long_drought, WHEEL, 300_000),
    "serial-spread": lambda: tampered(tampering.swinging_repeats, WHEEL),
    "serial-windows": lambda: tampered(tampering.short_stretch, WHEEL),
    "serial-lags": lambda: tampered(tampering.far_echo, WHEEL),
    "serial-matches": lambda: tampered(tampering.scrambled_echo, WHEEL),
    "position-pairs": lambda: tampered(tampering.far_cards_tied, DECK, 3000),
    "serial-positions": lambda: tampered(tampering.card_carried_over, DECK, 3000),
}


@pytest.mark.parametrize("test", [test.id for test in DRAW_TESTS])
def test_the_defect_is_caught(test):
    assert outcome_tests(*DEFECTS[test]())[test].p_value < 1e-7
