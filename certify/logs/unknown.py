"""Values that an audit does not know. They are gathered, so that the user is asked only once."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from certify.errors import InputError, SeveralLines
from certify.inputs.cells import Cells, strings
from certify.inputs.faults import plain, quoted
from certify.logs.export_layout import TO_DO
from reports.wording import plural
from rng.arrays import Array

_MOST_KEPT, _MOST_LISTED = 5000, 500


@dataclass(frozen=True)
class UnknownValue:
    column: str
    value: str
    complaint: str
    count: int
    line: int
    file: str = ""


def each_known(cells: Cells, parse: Callable[[str], int], unknown: list[UnknownValue]) -> Array:
    """As `Cells.each`, but a cell that `parse` refuses gives 0, and joins `unknown`."""
    (distinct, codes), complaints = cells.distinct(), list[str | None]()

    def tried(text: str) -> int:
        complaints.append(None)
        try:
            return parse(text)
        except ValueError as error:
            complaints[-1] = str(error)
            return 0

    values = np.array([tried(text) for text in texts_of(distinct)], np.uint8)
    if any(complaints):
        rows = zip(
            strings(distinct.text), complaints, np.bincount(codes), distinct.lines, strict=True
        )
        found = (UnknownValue(cells.name, e, why, int(n), int(at)) for e, why, n, at in rows if why)
        unknown[:] = merged([*unknown, *found])
    return values.take(codes)


def texts_of(cells: Cells) -> list[str]:
    """Each cell's text, with words such as null made empty."""
    pairs = zip(strings(cells.text), cells.each(bool, bool), strict=True)
    return [text if filled else "" for text, filled in pairs]


def merged(values: Iterable[UnknownValue]) -> list[UnknownValue]:
    """Each once, with its first place and its whole count."""
    found: dict[tuple[str, str, str], UnknownValue] = {}
    for each in values:
        if first := found.get(key := (each.column, each.value, each.complaint)):
            earlier = each if each.file == first.file and each.line < first.line else first
            found[key] = replace(earlier, count=first.count + each.count)
        elif len(found) < _MOST_KEPT:
            found[key] = each
    return list(found.values())


def question_about(unknown: Iterable[UnknownValue]) -> InputError:
    values = sorted(merged(unknown), key=lambda each: (each.column != "table", each.column))
    lines, shown = [], values[:_MOST_LISTED]
    for column, own in groupby(shown, key=lambda each: each.column):
        names = dict.fromkeys(json.dumps(each.value[:200]) for each in own)
        if column == "type":
            lines += [
                "[transactions]",
                f"# in stake, payout, void, result or ignore: {', '.join(names)}",
            ]
        else:
            lines.append("[tables]" if column == "table" else f"[values.{column}]")
            lines += [f'{name} = "{TO_DO}"' for name in names]
    listing, said = [], set()
    for each in shown:
        complaint, _, advice = each.complaint.partition(". ")
        where = f"{plain(each.file, 500)}, line {each.line}"
        listing.append(f"{where}: {each.column} {quoted(each.value)} {complaint.rstrip('.')}.")
        if advice and advice not in said:
            listing[-1] += f" {advice}"
        listing[-1] += f" ({plural(each.count, 'row')})"
        said.add(advice)
    if more := len(values) - len(shown):
        listing.append(f"There are {more:,} more. Check that the column is the right one.")
    fix = f'To name them, add these lines to a --layout file, with our word for each "{TO_DO}":'
    return SeveralLines("\n".join([*listing, "", fix, "", *lines]))
