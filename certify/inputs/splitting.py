"""A file with a range for each column becomes a data set for each column."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from certify.inputs.data import Data, Rows, new_file
from certify.inputs.faults import Fault
from certify.inputs.spool import narrowest

_VALUES_AT_ONCE = 1 << 22


def split(data: Data, ranges: Sequence[tuple[int, int]], scratch: Path) -> list[Data]:
    """`data` was read with one range that holds them all."""
    if data.values != "numbers":
        raise Fault(f"it holds {data.values}, which need no --range. Leave it out.")
    labels = data.columns
    if len(labels) != len(ranges):
        labels = tuple(f"value {place + 1}" for place in range(len(ranges)))
    columns = [
        Rows(new_file(scratch), narrowest(high - low)[0], (1,), data.count) for low, high in ranges
    ]
    step = max(1, _VALUES_AT_ONCE // len(ranges))
    for start in range(0, data.count, step):
        rows = data.rows.read(start, step)
        for place, (low, high) in enumerate(ranges):
            values = rows[:, place]
            outside = np.flatnonzero((values < low - data.low) | (values > high - data.low))
            if outside.size:
                raise Fault(
                    f"{int(values[outside[0]]) + data.low} is outside {low}..{high}, the --range "
                    f"of {labels[place]}. Correct the value, or the ranges or their order.",
                    data.line_of(start + int(outside[0]), place),
                )
            with columns[place].path.open("ab") as file:
                file.write((values - (low - data.low)).astype(columns[place].dtype).data)
    return [
        replace(
            data,
            rows=columns[place],
            low=low,
            size=high - low + 1,
            per_draw=1,
            description=[*data.description, ("This data set", labels[place])],
            origins=replace(data.origins, stride=len(ranges), offset=place),
            column=labels[place],
        )
        for place, (low, high) in enumerate(ranges)
    ]
