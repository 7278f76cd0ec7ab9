import numpy as np
import pytest

from rng.fingerprints import anchors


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
