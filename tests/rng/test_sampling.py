import io
from collections import Counter
from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rng.sampling import deal, sample
from rng.shape import Shape
from rng.stream import open_stream


def source_of(data):
    file = io.BytesIO(data)
    return lambda count: np.frombuffer(bytearray(file.read(count)), np.uint8)


@pytest.mark.parametrize("size", [2, 6, 37, 52, 256, 257, 416, 40_000, 65_536])
def test_every_word_once_gives_every_value_equally_often(size):
    every_word = np.arange(65_536, dtype="<u2").tobytes()
    values = sample(source_of(every_word), Shape(size), 65_536 // size * size)
    assert set(np.bincount(values.ravel(), minlength=size)) == {65_536 // size}


def test_every_set_of_picks_gives_a_different_order():
    picks = np.array(list(product(*map(range, (5, 4, 3, 2, 1)))))
    orders = deal(Shape(5, 5, 1), picks).tolist()
    assert sorted(map(tuple, orders)) == list(permutations(range(5)))


def test_a_whole_shoe_holds_each_card_once_for_each_deck():
    for shoe in open_stream("chacha20", "s", "t", 0).draws(Shape(52, 416, 8), 20).tolist():
        assert Counter(shoe) == dict.fromkeys(range(52), 8)


def plain_draws(read, shape, count):
    width = next(w for w in (2, 4, 8, 16, 32) if shape.pool <= 256**w)

    def below(bound):
        while True:
            product = int.from_bytes(read(width).tobytes(), "little") * bound
            if product % 256**width >= 256**width % bound:
                return product // 256**width

    for _ in range(count):
        if shape.copies is None:
            yield [below(shape.size) for _ in range(shape.per_draw)]
            continue
        shoe = {}
        for i in range(shape.per_draw):
            j = i + below(shape.pool - i)
            shoe[i], shoe[j] = shoe.get(j, j), shoe.get(i, i)
        yield [shoe[i] % shape.size for i in range(shape.per_draw)]


EDGES = [2**bits + step for bits in (8, 15, 16, 31, 32, 64, 100) for step in (-1, 0, 1)]


@given(
    st.integers(2, 500) | st.sampled_from(EDGES),
    st.integers(1, 70),
    st.sampled_from([None, 1, 3]),
    st.lists(st.integers(0, 30), min_size=1, max_size=3),
)
def test_draws_match_the_plain_definition_however_calls_are_cut(size, per_draw, copies, counts):
    shape = Shape(size, min(per_draw, size), copies)
    ours, plain = (open_stream("aes-256-ctr", str(size), "t", 0) for _ in range(2))
    drawn = [row for count in counts for row in ours.draws(shape, count).tolist()]
    assert drawn == list(plain_draws(plain.read, shape, sum(counts)))
    assert ours.read(8).tobytes() == plain.read(8).tobytes()


@pytest.mark.parametrize(
    "shape",
    [Shape(52, 6, 1), Shape(80, 20, 1), Shape(24, 24, 1), Shape(256, 24, 1), Shape(52, 25, 1)]
    + [Shape(size, 3) for size in (6, 40_000, 65_535, 65_537, 3 * 2**30, 2**32)],
    ids=str,
)
def test_many_draws_at_once_match_the_plain_definition(shape):
    """Enough for several of the kernels' groups of words and of hands."""
    ours, plain = (open_stream("aes-256-ctr", "many", "t", 0) for _ in range(2))
    assert ours.draws(shape, 1000).tolist() == list(plain_draws(plain.read, shape, 1000))
