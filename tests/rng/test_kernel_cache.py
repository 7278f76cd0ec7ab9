"""Compiled code is loaded only if it is what was stored."""

import shutil

import pytest

from rng import cache
from rng.jit import kernel


def double(value):
    return value + value


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Each call gives the kernel as a new process would have it."""
    monkeypatch.setattr(cache, "folder_for", lambda package: tmp_path)
    return lambda: kernel(double)


def zeroed(data):
    third = len(data) // 3
    return data[:third] + bytes(third) + data[2 * third :]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-40], zeroed])
def test_a_damaged_file_is_compiled_again_and_then_kept(start, tmp_path, pattern, damage):
    start()(1)
    (path,) = tmp_path.rglob(pattern)
    path.write_bytes(damage(path.read_bytes()))
    for hits in (0, 1):
        compiled = start()
        assert (compiled(21), compiled.stats.cache_hits.total()) == (42, hits)


def test_code_for_other_types_is_never_run(start, tmp_path):
    """Two processes find no index, and both write file 1. One's index and the other's code stay."""
    start()(1)
    (index,) = tmp_path.rglob("*.nbi")
    for_integers = index.read_bytes()
    index.unlink()
    start()(0.5)
    index.write_bytes(for_integers)
    assert start()(2**60 + 1) == 2**61 + 2


def test_a_cache_that_cannot_be_written_only_costs_time(start, tmp_path):
    start()(1)
    (code,) = tmp_path.rglob("*.nbc")
    code.unlink()
    code.mkdir()
    assert start()(21) == 42
    compiled = start()
    shutil.rmtree(code.parent)
    assert compiled(21) == 42
