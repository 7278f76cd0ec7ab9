"""What a program hands over in place of a file, as the bytes of one."""

import io
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from certify.inputs.arrow import pa
from certify.inputs.faults import Fault
from certify.scratch.files import CHUNK

FRAME_ROWS = 1 << 16


def noun_for(given: object) -> str | None:
    """None if this is no input by itself."""
    if isinstance(given, bytes | bytearray | memoryview):
        return "bytes"
    if isinstance(given, np.ndarray):
        return "array"
    if hasattr(type(given), "__arrow_c_stream__") or hasattr(type(given), "__arrow_c_array__"):
        return "data frame"
    return "file object" if hasattr(given, "read") else None


def bytes_of(given: Any) -> Iterator[Any]:
    noun = noun_for(given)
    if noun == "bytes":
        yield bytes(given)
    elif noun == "file object":
        if isinstance(given.read(0), str):
            raise Fault("it was opened as text. Open it in binary, with mode 'rb'.")
        yield from iter(partial(given.read, CHUNK), b"")
    elif noun == "array" and given.dtype.kind in "iuf" and not np.ma.is_masked(given):
        array = np.ascontiguousarray(given)
        facts = np.lib.format.header_data_from_array_1_0(array)
        np.lib.format.write_array_header_1_0(header := io.BytesIO(), facts)
        yield from (header.getvalue(), array.reshape(-1).view(np.uint8))
    else:
        yield from _frame(given.tolist() if noun == "array" else given)


def _frame(given: Any) -> Iterator[Any]:
    """Cut alike, and without the library's notes, so that the same rows have the same checksum."""
    try:
        whole = pa.chunked_array([given] if isinstance(given, list) else given)
    except (pa.ArrowException, TypeError, OverflowError) as error:
        raise Fault(f"Arrow cannot take it ({error}). Give each column one type.") from None
    names = [each.name for each in whole.type] if pa.types.is_struct(whole.type) else None
    table = pa.table(whole.flatten() if names else [whole], names or ["values"])
    table = flat(table.drop_columns([n for n in names or () if n.startswith("__index_level_")]))
    table = table.cast(pa.schema([e.with_type(_plain(e.type, decoded=True)) for e in table.schema]))
    with pa.ipc.new_file(sink := pa.BufferOutputStream(), table.schema) as writer:
        writer.write_table(table.combine_chunks(), FRAME_ROWS)
    yield sink.getvalue()


def flat(table: Any) -> Any:
    """With a column for each field of a struct, and only types that Arrow can compute with."""
    while any(pa.types.is_struct(kind) for kind in table.schema.types):
        table = table.flatten()
    return table.cast(pa.schema([each.with_type(_plain(each.type)) for each in table.schema]))


def _plain(kind: Any, decoded: bool = False) -> Any:
    if pa.types.is_dictionary(kind):
        values = _plain(kind.value_type)
        return values if decoded else pa.dictionary(kind.index_type, values)
    if (
        hasattr(kind, "value_field")
        and (items := _plain(kind.value_type, decoded)) != kind.value_type
    ):
        return pa.large_list(items)
    return {"string_view": pa.large_string(), "binary_view": pa.large_binary()}.get(str(kind), kind)
