"""A statistical test that another package adds, and the checks on what it hands back."""

import math
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from rng.arrays import Array
from rng.battery import Tally
from rng.plugins import blamed_on_plugin, expect
from rng.record import StatisticalTest
from rng.shape import Shape
from rng.stats.result import Result

PluginTopic: TypeAlias = Literal["distribution", "independence", "coverage", "bits", "prediction"]
"""The topics that a test of draws or of raw words can have."""

_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_KEY = re.compile(r"[\w .,:=<>+-]{1,100}")
"""A key also names a file inside the stored tally."""
_LARGEST_COUNT = np.iinfo(np.int64).max


@dataclass(frozen=True, kw_only=True)
class PluginTest:
    """A test of draws and of raw words. Its id is the name of its entry point.

    Its null hypothesis is that rows are independent, and that all values are equally likely.

    >>> from scipy.stats import binomtest
    >>> def tally(rows, shape):
    ...     return {"zeros": (rows[:, 0] == 0).sum(), "rows": len(rows)}
    >>> def judge(total, shape):
    ...     return binomtest(int(total["zeros"]), int(total["rows"]), 1 / shape.size).pvalue
    >>> test = PluginTest(description="Counts the zeros.", tally=tally, judge=judge)
    """

    description: str
    """What it does, in words for a regulator."""
    tally: Callable[[Array, Shape], Mapping[str, ArrayLike]]
    """From a block of rows to integers, or arrays of them. The tallies of all blocks are added, so
    each must have the same keys and shapes. A row is a draw or a raw word, and its values run from
    0 to `shape.size` - 1."""
    judge: Callable[[Tally, Shape], float | Result]
    """From the sum of the tallies to a p-value. A `Result` can give the statistic too."""
    source: str = ""
    """Where the test is published."""
    topic: PluginTopic = "independence"
    """This decides which of a profile's clauses the test bears on."""
    flaw: str = "dependence"
    """The kind of finding that a rejection gives."""
    least_rows: int = 1
    applies: Callable[[Shape], bool] = lambda shape: True


@dataclass(frozen=True, kw_only=True, eq=False)
class LoadedTest(StatisticalTest):
    """The record of a plug-in's test. Its methods call the plug-in, and raise PluginError if that
    fails or hands back something that cannot be used."""

    theirs: PluginTest

    def applies(self, shape: Shape) -> bool:
        with blamed_on_plugin(f"the test {self.id}"):
            return bool(self.theirs.applies(shape))

    def tally(self, rows: Array, shape: Shape) -> Tally:
        # A wide copy: sums of its values do not wrap round, and no other test sees a change to it.
        own = rows.astype(np.int64 if shape.size <= 2**63 else np.uint64)
        own.flags.writeable = False
        with blamed_on_plugin(f"the test {self.id}"):
            return _whole_numbers(self.theirs.tally(own, shape))

    def add(self, total: Tally, tally: Tally) -> Tally:
        """The sum of the earlier blocks' total and the next block's tally."""
        with blamed_on_plugin(f"the test {self.id}"):
            if _form(total) != _form(tally):
                raise ValueError(
                    "every block's tally must have the same keys and shapes, but one has "
                    f"{_form(total)} and a later one {_form(tally)}"
                )
            return {key: _sum(key, total[key], tally[key]) for key in total}

    def judge(self, total: Tally, shape: Shape, rows: int) -> Result:
        with blamed_on_plugin(f"the test {self.id}"):
            answer = self.theirs.judge({key: each.copy() for key, each in total.items()}, shape)
            if isinstance(answer, Result):
                return _plain_result(replace(answer, id=self.id))
            return Result(self.id, rows, _log_of(answer))


def load_test(name: str, thing: object) -> LoadedTest:
    """Checks what an entry point gave."""
    theirs = expect(thing, PluginTest)
    for what, word in (("name", name), ("flaw", theirs.flaw)):
        if not (isinstance(word, str) and _NAME.fullmatch(word)):
            raise ValueError(f"its {what} may hold only a-z, 0-9 and hyphens, and is {word!r}")
    if not (isinstance(theirs.description, str) and theirs.description.strip()):
        raise ValueError("its description must say what it does")
    if not isinstance(theirs.source, str):
        raise TypeError("its source must be text")
    if theirs.topic not in (topics := get_args(PluginTopic)):
        raise ValueError(f"its topic must be one of {', '.join(topics)}, and is {theirs.topic!r}")
    if not (isinstance(theirs.least_rows, int) and theirs.least_rows >= 1):
        raise ValueError(f"its least_rows must be 1 or more, and is {theirs.least_rows!r}")
    return LoadedTest(
        id=name,
        description=theirs.description,
        source=theirs.source.rstrip("."),
        topic=theirs.topic,
        flaw=theirs.flaw,
        least_data=f"{theirs.least_rows:,} or more draws or words",
        reads_order=True,  # we cannot tell, and an honest log must not fail
        theirs=theirs,
    )


def _whole_numbers(tally: object) -> Tally:
    if not (isinstance(tally, Mapping) and tally):
        raise TypeError("its tally must give a dict of integers, with at least one key")
    arrays = {key: np.asarray(counts) for key, counts in tally.items()}
    for key, array in arrays.items():
        if not (isinstance(key, str) and _KEY.fullmatch(key)):
            raise TypeError(f"its tally's keys must be plain words, and one is {key!r}")
        if array.dtype.kind not in "biu" or int(array.max(initial=0)) > _LARGEST_COUNT:
            raise TypeError(f"its tally must hold integers below 2**63, and {key!r} does not")
    return {key: array.astype(np.int64) for key, array in arrays.items()}


def _form(tally: Tally) -> dict[str, tuple[int, ...]]:
    return {key: tally[key].shape for key in sorted(tally)}


def _sum(key: str, first: Array, second: Array) -> Array:
    if (np.abs(first.astype(float) + second) >= _LARGEST_COUNT).any():
        raise OverflowError(f"the sum of its tallies' {key!r} does not fit in 64 bits")
    return np.asarray(first + second)


def _log_of(p_value: object) -> float:
    """A p-value of zero has underflowed, so it counts as the smallest that a float can hold."""
    if isinstance(p_value, np.ndarray) and not p_value.ndim:
        p_value = p_value.item()
    if isinstance(p_value, bool) or not isinstance(p_value, Real) or not 0 <= float(p_value) <= 1:
        raise ValueError(f"its judge must give a p-value from 0 to 1, and gave {p_value!s:.60}")
    return math.log(max(float(p_value), sys.float_info.min))


def _plain_result(result: Result) -> Result:
    """With Python's own finite numbers, which the results document can hold."""

    def finite(name: str, figure: float | None) -> float | None:
        if figure is not None and not math.isfinite(figure):
            raise ValueError(f"its result's {name} is {figure}")
        return None if figure is None else float(figure)

    if result.log_p is None and not result.reason:
        raise ValueError("its result has neither a log_p, nor a reason why it was not run")
    return Result(
        result.id,
        int(result.sample_size),
        finite("log_p", result.log_p),
        finite("statistic", result.statistic),
        finite("degrees", result.degrees),
        finite("expected", result.expected),
        str(result.reason) if result.log_p is None else None,
        str(result.about) if result.about else None,
    )
