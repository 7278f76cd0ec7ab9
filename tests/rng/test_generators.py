import numpy as np
import pytest

from rng.stream import GENERATORS, open_stream

HONEST = ["aes-256-ctr", "chacha20", "pcg64dxsm", "philox", "mt19937"]


def words(width, *values):
    return b"".join(value.to_bytes(width, "little") for value in values)


KNOWN_ANSWERS = {
    # McGrew and Viega's GCM test cases 13 and 14 hold the zero key's first three blocks.
    "aes-256-ctr": (
        bytes(32),
        bytes.fromhex(
            "dc95c078a2408989ad48a21492842087 530f8afbc74536b9a963b4f1c4cb738b"
            "cea7403d4d606b6e074ec5d3baf39d18"
        ),
    ),
    # RFC 8439, A.1, vector 1.
    "chacha20": (
        bytes(32),
        bytes.fromhex("76b8e0ada0f13d90405d6ae55386bd28bdd219b8a08ded1aa836efcc8b770dc7"),
    ),
    # Random123's vector for a zero key and counter.
    "philox": (
        bytes(32),
        words(8, 0x16554D9ECA36314C, 0xDB20FE9D672D0FDC, 0xD7E772CEE186176B, 0x7E68B68AEC7BA23B),
    ),
    # Matsumoto and Nishimura's mt19937ar.out.
    "mt19937": (
        words(4, 0x123, 0x234, 0x345, 0x456, 0, 0, 0, 0),
        words(4, 1067595299, 955945823, 477289528, 4107218783, 4228976476),
    ),
}


@pytest.mark.parametrize("name", KNOWN_ANSWERS)
def test_known_answers(name):
    key, expected = KNOWN_ANSWERS[name]
    assert GENERATORS[name].source(key)(len(expected)).tobytes() == expected


def test_pcg64dxsm_follows_its_definition():
    key, multiplier, expected = bytes(range(32)), 0xDA942042E4DD58B5, []
    state, step = int.from_bytes(key[:16], "little"), int.from_bytes(key[16:], "little") | 1
    for _ in range(100):
        high, low = divmod(state, 2**64)
        high = (high ^ high >> 32) * multiplier % 2**64
        expected.append((high ^ high >> 48) * (low | 1) % 2**64)
        state = (state * multiplier + step) % 2**128
    assert GENERATORS["pcg64dxsm"].source(key)(800).tobytes() == words(8, *expected)


@pytest.mark.parametrize("name", GENERATORS)
def test_bytes_do_not_depend_on_how_they_are_asked_for(name):
    sizes = [1, 0, 2, 15, 16, 3, 70_001, 5]
    piecewise = open_stream(name, "s", "t", 0)
    pieces = np.concatenate([piecewise.read(size) for size in sizes])
    assert pieces.tobytes() == open_stream(name, "s", "t", 0).read(sum(sizes)).tobytes()


@pytest.mark.parametrize("name", HONEST)
def test_seed_table_and_block_each_give_another_stream(name):
    origins = [("s", "t", 0), ("z", "t", 0), ("s", "u", 0), ("s", "t", 1), ("0\ns", "t", 0)]
    assert len({open_stream(name, *origin).read(32).tobytes() for origin in origins}) == 5
