"""What a plug-in's test hands back is checked before it can reach a verdict."""

import math
from dataclasses import replace

import numpy as np
import pytest

from rng.plugin_tests import PluginTest, load_test
from rng.plugins import PluginError
from rng.shape import Shape
from rng.stats.result import Result

SOUND = PluginTest(
    description="Adds the values up.",
    tally=lambda rows, shape: {"sum": rows.sum(), "squares": (rows * rows).sum(axis=0)},
    judge=lambda total, shape: 0.25,
)
BYTES = np.array([[200, 1], [100, 2]], np.uint8)


def result_of(blocks=(BYTES, BYTES[:1]), **changes):
    test, shape = load_test("sums", replace(SOUND, **changes)), Shape(256, 2)
    total = test.add(*(test.tally(rows, shape) for rows in blocks))
    return test.judge(total, shape, 3), total


def test_tallies_are_added_and_narrow_values_do_not_wrap_round():
    result, total = result_of()
    assert (total["sum"], total["squares"].tolist()) == (504, [90_000, 6])
    assert result == Result("sums", 3, math.log(0.25))


def test_a_p_value_of_zero_is_a_rejection():
    assert result_of(judge=lambda total, shape: 0)[0].log_p < -700


def test_a_result_cannot_pass_for_another_tests():
    theirs = Result("runs", np.int64(9), np.float32(-2), np.int64(4))
    result = result_of(judge=lambda total, shape: theirs)[0]
    assert result == Result("sums", 9, -2.0, 4.0)
    assert type(result.statistic) is float


def overwrite(rows, shape):
    rows[0] = 0


@pytest.mark.parametrize(
    ("tally", "words"),
    [
        (lambda rows, shape: {"mean": rows.mean()}, "must hold integers"),
        (lambda rows, shape: {"huge": 2**63}, "must hold integers"),
        (lambda rows, shape: {"huge": 2**62}, "does not fit in 64 bits"),
        (lambda rows, shape: rows.sum(), "must give a dict"),
        (lambda rows, shape: {}, "at least one key"),
        (lambda rows, shape: {3: 1}, "keys must be plain words"),
        (lambda rows, shape: {"a/b": 1}, "keys must be plain words"),
        (lambda rows, shape: {"firsts": rows[:, 0]}, "same keys and shapes"),
        (lambda rows, shape: {f"of {len(rows)}": 1}, "same keys and shapes"),
        (lambda rows, shape: 1 / 0, "ZeroDivisionError"),
        (overwrite, "read-only"),
    ],
)
def test_a_bad_tally_is_blamed_on_its_plugin(tally, words):
    with pytest.raises(PluginError, match=f"the test sums is a plug-in, and it failed.*{words}"):
        result_of(tally=tally)


@pytest.mark.parametrize(
    "answer",
    [
        math.nan,
        1.5,
        -0.1,
        None,
        True,
        "0.5",
        np.array([0.5, 0.5]),
        Result("sums", 3),
        Result("sums", 3, -1.0, math.nan),
    ],
    ids=str,
)
def test_a_bad_p_value_is_blamed_on_its_plugin(answer):
    with pytest.raises(PluginError, match="the test sums is a plug-in, and it failed"):
        result_of(judge=lambda total, shape: answer)


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [
        ("nist-*", {}, "its name"),
        ("sums", {"topic": "rtp"}, "its topic"),
        ("sums", {"flaw": "Too Even"}, "its flaw"),
        ("sums", {"description": " "}, "its description"),
        ("sums", {"least_rows": 0}, "its least_rows"),
    ],
)
def test_a_bad_record_is_refused(name, changes, words):
    with pytest.raises(ValueError, match=words):
        load_test(name, replace(SOUND, **changes))
