"""Files whose columns have types: Parquet, data frames, NumPy arrays and binary words."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib import format as npy

from certify.inputs.arrow import Arrow, pa, pc, pq
from certify.inputs.cells import RowBatch, is_list
from certify.inputs.faults import Fault, damage_in
from certify.inputs.limits import MAX_COLUMNS, MAX_PARQUET_GROUP_BYTES, check_unpacked
from certify.inputs.objects import FRAME_ROWS, flat
from certify.inputs.tables import FileTable, Span
from certify.scratch.files import File

_BATCH_VALUES = 1 << 20


@dataclass(frozen=True, kw_only=True)
class Parquet(FileTable):
    """Its spans are row groups."""

    form, unit = "parquet", "row"

    @classmethod
    def at(cls, name: str, file: File) -> "Parquet":
        with damage_in("Parquet"):
            opened = pq.ParquetFile(file.open())
            groups = [opened.metadata.row_group(at) for at in range(opened.num_row_groups)]
            names, sizes = (
                flat(opened.schema_arrow.empty_table()).column_names,
                [each.total_byte_size for each in groups],
            )
            check_unpacked(max(sum(sizes), sum(map(_values_in, groups))), file.size)
            for group in groups:  # one row may hold all of a list's values, at eight bytes each
                check_unpacked(
                    8 * (_values_in(group) - group.num_rows * group.num_columns), file.size
                )
        if len(names) > MAX_COLUMNS or max(sizes, default=0) > MAX_PARQUET_GROUP_BYTES:
            raise Fault(
                f"a Parquet file may have {MAX_COLUMNS:,} columns, and row groups of "
                f"{MAX_PARQUET_GROUP_BYTES >> 30} GiB. Write it again in smaller parts."
            )
        return cls(name=name, file=file, stop=len(groups), names=tuple(names))

    def batches(self, span: Span, places: Sequence[int]) -> Iterator[RowBatch]:
        names = self.names or ()
        twice = len(set(names)) < len(names)
        with damage_in("Parquet"):
            facts = pq.read_metadata(self.file.open())
            line = 1 + sum(facts.row_group(at).num_rows for at in range(span.start))
            for at in range(span.start, span.stop):
                group, unpacked = facts.row_group(at), 0
                # Strings stay coded until it is known how much they would take.
                chunks = map(group.column, range(group.num_columns))
                coded = [c.path_in_schema for c in chunks if c.has_dictionary_page]
                file = pq.ParquetFile(
                    self.file.open(),
                    metadata=facts,
                    read_dictionary=coded,
                    buffer_size=1 << 20,
                    pre_buffer=False,
                    page_checksum_verification=True,
                )
                weight = max(_values_in(group), group.total_byte_size // 8, 1)
                rows = max(1, _BATCH_VALUES * group.num_rows // weight)
                wanted = None if twice else [names[place] for place in places]
                for batch in file.iter_batches(rows, [at], wanted, use_threads=False):
                    own = flat(pa.table(batch))
                    columns = {n: own.column(n if twice else names[n]).chunk(0) for n in places}
                    size = sum(map(_coded_bytes, columns.values()))
                    check_unpacked(size, 0)
                    check_unpacked(unpacked := unpacked + size, self.file.size)
                    yield RowBatch(columns, np.arange(line, line := line + len(batch)))


def _values_in(group: Any) -> int:
    return sum(group.column(place).num_values for place in range(group.num_columns))


def _coded_bytes(array: Arrow) -> int:
    if is_list(array):
        return _coded_bytes(array.flatten())
    if not pa.types.is_dictionary(array.type) or not len(array.dictionary):
        return 0
    return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0


@dataclass(frozen=True, kw_only=True)
class Frame(FileTable):
    """Our own copy of a data frame. Its spans are record batches."""

    form, unit = "data frame", "row"

    @classmethod
    def at(cls, name: str, file: File) -> "Frame":
        with damage_in("Arrow"):
            opened = pa.ipc.open_file(file.open())
        return cls(
            name=name, file=file, stop=opened.num_record_batches, names=(*opened.schema.names,)
        )

    def batches(self, span: Span, places: Sequence[int]) -> Iterator[RowBatch]:
        file = pa.ipc.open_file(self.file.open())
        for at in range(span.start, span.stop):
            batch, line = file.get_batch(at), 1 + at * FRAME_ROWS
            yield RowBatch({n: batch.column(n) for n in places}, np.arange(line, line + len(batch)))


@dataclass(frozen=True, kw_only=True)
class Matrix(FileTable):
    """Rows of numbers, end to end."""

    dtype: str
    offset: int = 0
    width: int = 1
    names: tuple[str, ...] = ("",)
    form, unit = "npy", "row"

    @classmethod
    def at(cls, name: str, file: File) -> "Matrix":
        with damage_in("NumPy"), file.open() as opened:
            is_first = npy.read_magic(opened) == (1, 0)
            read = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
            (shape, by_column, dtype), offset = read(opened), opened.tell()
        if dtype.kind not in "iuf" or len(shape) not in (1, 2) or (by_column and shape[1:]):
            raise Fault("the array must be a list or rows of numbers. Save it as one, in C order.")
        if min(shape) < 1 or offset + math.prod(shape) * dtype.itemsize != file.size:
            raise Fault("the array is empty, or not as long as its header says. Ask for it again.")
        width = math.prod(shape[1:])
        return cls(name=name, file=file, stop=shape[0], dtype=dtype.str, offset=offset, width=width)

    def batches(self, span: Span, places: Sequence[int]) -> Iterator[RowBatch]:
        dtype, step = np.dtype(self.dtype), max(1, _BATCH_VALUES // self.width)
        for at in range(span.start, span.stop, step):
            count, size = min(step, span.stop - at), self.width * dtype.itemsize
            values = self.file.read(self.offset + at * size, count * size).view(dtype)
            array = pa.array(values.astype("f4" if dtype == "f2" else dtype.newbyteorder("=")))
            rows = pa.FixedSizeListArray.from_arrays(array, self.width) if self.width > 1 else array
            yield RowBatch(dict.fromkeys(places, rows), np.arange(at + 1, at + 1 + count))
