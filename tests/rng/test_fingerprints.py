import numpy as np
import pytest

from rng.fingerprints import _ODD, anchors


@pytest.mark.parametrize(("size", "window"), [(256, 7), (256, 9), (37, 12), (12, 16), (2, 60)])
def test_anchors_are_spread_thinly_and_follow_a_copy_to_any_place(size, window):
    data = np.random.default_rng(size).integers(0, size, 400_000, dtype=np.uint8)
    keys, starts = anchors(data, window, 100)
    assert len(set(keys.tolist())) == len(keys) == pytest.approx(4000, abs=300)
    moved_keys, moved_starts = anchors(data[1003:], window, 100)
    assert moved_keys.tolist() == keys[starts >= 1003].tolist()
    assert (moved_starts + 1003).tolist() == starts[starts >= 1003].tolist()

    for inside, place in ((True, window - 1), (False, window)):
        changed = data.copy()
        changed[starts[0] + place] ^= 1
        assert (keys[0] in anchors(changed, window, 100)[0]) != inside


@pytest.mark.parametrize("window", [3, 8, 11])
@pytest.mark.parametrize("length", [2, 8, 13, 4103, 4104, 4106, 9001])
def test_a_short_stretch_is_chosen_by_its_first_eight_bytes(window, length):
    data = np.random.default_rng(length).integers(0, 256, length, dtype=np.uint8)
    chosen = [
        start
        for start in range(length - max(window, 8) + 1)
        if int.from_bytes(data[start:][: min(window, 8)].tobytes(), "little") * int(_ODD) % 2**64
        <= (2**64 - 1) // 3
    ]
    assert anchors(data, window, 3)[1].tolist() == chosen


def test_constant_data_gives_only_its_first_anchors():
    assert anchors(np.zeros(10_000, np.uint8), 9, 100)[1].tolist() == list(range(456))
