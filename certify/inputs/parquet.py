"""A Parquet file, as tab-separated rows."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from certify.inputs.containers import damage_in
from certify.inputs.faults import Fault
from certify.inputs.limits import (
    FREE_EXPANSION_BYTES,
    MAX_COLUMNS,
    MAX_EXPANSION,
    MAX_PARQUET_GROUP_BYTES,
)
from certify.inputs.streams import CHUNK, ByteStream
from certify.inputs.text import Text

SIGNATURE = b"PAR1"


def parquet_text(path: Path) -> Text:
    """A line is a row of the table."""
    import pyarrow.parquet as pq

    with damage_in("Parquet"):
        file = pq.ParquetFile(path, buffer_size=CHUNK, pre_buffer=False)
        names = tuple(file.schema_arrow.names)
        groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
        rows = sum(group.num_rows for group in groups)
        largest = max((group.total_byte_size for group in groups), default=0)
    if len(names) > MAX_COLUMNS or largest > MAX_PARQUET_GROUP_BYTES:
        raise Fault(
            f"a Parquet file may have {MAX_COLUMNS:,} columns, and row groups of "
            f"{MAX_PARQUET_GROUP_BYTES >> 30} GiB. Write it again in smaller parts."
        )
    if rows * len(names) > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * path.stat().st_size):
        raise Fault(
            f"the file holds over {MAX_EXPANSION} values for each of its bytes, which random "
            "data never does. If it is genuine, save it as CSV."
        )
    return Text(ByteStream(_rows(file, groups)), "\t", names)


def _rows(file: Any, groups: list[Any]) -> Iterator[bytes]:
    import pyarrow as pa
    import pyarrow.compute as pc

    with damage_in("Parquet"), file:
        for at, group in enumerate(groups):
            values = sum(group.column(place).num_values for place in range(group.num_columns))
            size = max(1, CHUNK * group.num_rows // max(values, group.total_byte_size // 8, 1))
            for batch in file.iter_batches(size, [at], use_threads=False):
                rows = pc.binary_join_element_wise(*map(_cells, batch.columns), "\t")
                joined = pc.binary_join(pa.ListArray.from_arrays([0, len(rows)], rows), "\n")
                yield joined[0].as_buffer().to_pybytes() + b"\n"


def _cells(column: Any) -> Any:
    import pyarrow as pa
    import pyarrow.compute as pc

    kind = column.type
    if pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind):
        lists = column.cast(pa.list_(kind.value_type))
        cells = pc.binary_join(pa.ListArray.from_arrays(lists.offsets, _cells(lists.values)), "|")
    elif pa.types.is_floating(kind):
        cells = column.cast(pa.float64()).cast(pa.string())
    elif pa.types.is_integer(kind):
        return column.cast(pa.string()).fill_null("null")
    else:
        try:
            cells = pc.replace_substring_regex(column.cast(pa.string()), '[\t\n\r\x1e"]', " ")
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            return pa.repeat("object", len(column))
    # Never empty, so that a missing value is reported and not taken for a blank line.
    return pc.if_else(pc.equal(pc.utf8_trim_whitespace(cells), ""), "null", cells).fill_null("null")
