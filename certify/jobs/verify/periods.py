"""The `--where` flags that cut a file into periods, and the two reasons for cutting it: its range
changed, or some of it is stored sorted."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from certify.errors import InputError
from certify.inputs import Data
from certify.inputs.reader import read_sources
from certify.jobs.examine.sample import View
from certify.jobs.verify.delivery import open_declared
from certify.pipeline.declaration import Declaration
from certify.scratch.workspace import Workspace
from rng.arrays import Array
from rng.battery import Flaw
from rng.outcomes.block import in_order
from rng.outcomes.design import Design
from rng.outcomes.diagnosis import RangeChange
from rng.sorted_stretches import SortedStretch, sorted_stretches

_MOST_STRETCHES_SHOWN = 4
_LEAST_UNSORTED = 10
"""Fewer unsorted draws in a glance are slips, which the results list one by one."""
_KEY_COLUMNS = re.compile(r"(?:^|; )([^;]+) \((?:row number|date)[^)]*\)")

KeyOf = Callable[[int], str | None]


class PeriodStart(NamedTuple):
    before: int
    """The first draw of the later period, from 0."""
    ties_go_later: bool
    """Where the draws on both sides have the same key: which period gets them all."""


def where_flags(column: str, key_of: KeyOf, cuts: Iterable[PeriodStart]) -> str | None:
    """
    >>> days = ["1 May", "2 May", "3 May"]
    >>> where_flags("day", days.__getitem__, [PeriodStart(2, True)])
    "--where 'day<3 May'; then --where 'day>=3 May'"
    """
    periods: list[list[str]] = [[]]
    for cut in sorted(set(cuts)):
        last, first = key_of(cut.before - 1), key_of(cut.before)
        if not (last and first):
            return None
        signs = ("<=", ">") if last == first and not cut.ties_go_later else ("<", ">=")
        earlier, later = (f"--where {shlex.quote(column + sign + first)}" for sign in signs)
        if later not in periods[-1]:
            periods[-1].append(earlier)
            periods.append([later])
    return "; then ".join(map(" ".join, periods))


def with_periods(flaws: list[Flaw], data: Data, order_by: str | None, key_of: KeyOf) -> list[Flaw]:
    """Each finding that the range changed says how to test the periods apart."""
    cuts = [
        PeriodStart(flaw.position - 1 if flaw.widened else flaw.position, flaw.widened)
        for flaw in flaws
        if isinstance(flaw, RangeChange) and flaw.position
    ]
    if not cuts:
        return flaws
    if order_by and (flags := where_flags(order_by, key_of, cuts)):
        advice = f"Give each its own --range, with {flags}."
    else:
        advice = _without_keys(data, "period")
    return [
        replace(flaw, message=f"{flaw.message} {advice}") if isinstance(flaw, RangeChange) else flaw
        for flaw in flaws
    ]


def _ignored(data: Data) -> str:
    """The reader's account of the columns that hold no outcomes, as in "draw (row number)"."""
    return dict(data.description).get("Columns ignored", "")


def _without_keys(data: Data, part: str) -> str:
    if not (_ignored(data) or data.unused_columns):
        return "Split the file to do so."
    return (
        f"To get the --where for each {part}, run again with --order-by and the column of dates "
        "or draw numbers. If there is none, split the file."
    )


def refuse_sorted_stretches(
    data: Data, rows: View, design: Design, declared: Declaration, workspace: Workspace
) -> None:
    """The tests of position would accuse an honest vendor whose archive changed its habits. But to
    ignore the order of such draws could pass a generator that fails to mix, so the job stops."""
    if not (stretches := workspace.start(sorted_stretches, design, rows.read)()):
        return
    how = _how_to_cut(data, design, stretches, declared, workspace)
    raise InputError(
        f"{data.name}: {_in_words(data, design, stretches)} Ask the vendor why: if they were drawn "
        "in that order, the generator is faulty. If they were sorted afterwards, ask for them in "
        f"the order drawn, or test every part by itself. {how}"
    )


def note_sorted_stretches(
    data: Data,
    rows: View,
    design: Design,
    glance: Array,
    declared: Declaration,
    workspace: Workspace,
) -> Iterator[str]:
    """For a file so largely sorted that all its draws are tested as unordered."""
    if np.count_nonzero(~np.logical_or(*in_order(glance))) < _LEAST_UNSORTED:
        return
    stretches = workspace.start(sorted_stretches, design, rows.read)()
    if stretches and _cuts(stretches, design.count):
        yield (
            f"Only {_in_words(data, design, stretches)} To test the order of the others, test each "
            f"part by itself. {_how_to_cut(data, design, stretches, declared, None)}"
        )


def _in_words(data: Data, design: Design, stretches: Sequence[SortedStretch]) -> str:
    shown = stretches[:_MOST_STRETCHES_SHOWN]
    places = ", and ".join(_place(data, each) for each in shown)
    if more := len(stretches) - len(shown):
        places += f", and {more:,} more such stretches,"
    width = stretches[0].width
    which = "" if width == design.shape.per_draw else f" in their first {width} values"
    return f"{places} are stored sorted{which}."


def _how_to_cut(
    data: Data,
    design: Design,
    stretches: Sequence[SortedStretch],
    declared: Declaration,
    workspace: Workspace | None,
) -> str:
    """With a `workspace`, the file may be read again. Words that a replay must match cannot rest on
    that, since the replay may get the same file through a pipe."""
    if len(stretches) > _MOST_STRETCHES_SHOWN:
        return "Use --where, or split the file."
    flags = None
    if declared.order_by:
        flags = where_flags(declared.order_by, data.key_of, _cuts(stretches, design.count))
    elif workspace:
        flags = next(filter(None, _flags_for(data, design, stretches, declared, workspace)), None)
    return f"Use {flags}." if flags else _without_keys(data, "part")


def _place(data: Data, stretch: SortedStretch) -> str:
    draws = f"draws {stretch.start + 1:,} to {stretch.stop:,}"
    first, last = data.line_of(stretch.start), data.line_of(stretch.stop - 1, data.per_draw - 1)
    if first is None or last is None:
        return draws
    first, last = sorted((first, last))
    return (
        f"{draws} (line {first:,})" if first == last else f"{draws} (lines {first:,} to {last:,})"
    )


def _flags_for(
    data: Data,
    design: Design,
    stretches: Sequence[SortedStretch],
    declared: Declaration,
    workspace: Workspace,
) -> Iterator[str | None]:
    """Without --order-by, the file is read again for the keys of each column that could serve."""
    if "://" in declared.file or not Path(declared.file).is_file():
        return  # a pipe cannot be read twice, and a download should not be
    groups = _KEY_COLUMNS.findall(_ignored(data))
    for label in (label for group in groups for label in group.split(", ")):
        column = re.sub(r"^column (?=\d+$)", "", label)
        hints = replace(declared.hints(), order_by=column)
        try:
            (files,) = open_declared([declared], workspace)
            found = read_sources(declared.path, files.sources, (), hints, workspace)
        except InputError:
            continue
        for keyed in found:
            same = (keyed.name, keyed.count, keyed.columns) == (data.name, data.count, data.columns)
            again = workspace.start(sorted_stretches, design, keyed.rows.read)() if same else []
            if len(again) == len(stretches):
                yield where_flags(column, keyed.key_of, _cuts(again, design.count))


def _cuts(stretches: Sequence[SortedStretch], count: int) -> list[PeriodStart]:
    """A few unsorted draws do no harm among sorted ones, so ties go with the stretch."""
    cuts = [
        cut
        for each in stretches
        for cut in (PeriodStart(each.start, True), PeriodStart(each.stop, False))
    ]
    return [cut for cut in cuts if 0 < cut.before < count]
