"""Read bytes as machine words."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from certify.inputs.assembly import assemble, data_at
from certify.inputs.checked import CheckedFile, CheckedRows
from certify.inputs.data import Array, Data, Hints, Origins, ReadingState, new_file
from certify.inputs.faults import Fault, counted
from certify.inputs.ranges import Scale, find_scale, is_drawn
from certify.inputs.spool import Spool
from certify.inputs.streams import ByteStream


def read_words(stream: ByteStream, form: str, reading: ReadingState) -> Data:
    hints = reading.hints
    if hints.columns or hints.positions or hints.order_by is not None:
        raise Fault(
            f"{form} data has no rows or columns. Leave out --column, --positions and --order-by."
        )
    bits = _word_width(hints)
    reading.describe("Words", f"{bits}-bit, {hints.endian}-endian" if bits > 8 else f"{bits}-bit")
    sign = "i" if hints.range and hints.range[0] < 0 else "u"
    dtype = np.dtype(f"{sign}{bits // 8}").newbyteorder(hints.endian)
    reading = replace(reading, hints=replace(hints, bits=bits))

    if hints.range not in (None, (0, 2**bits - 1)) or is_drawn(hints):
        spool, per_draw = Spool(reading.scratch), hints.per_draw or 1
        for block in _words(stream, dtype, reading):
            spool.add(block)
        scale = find_scale(spool, "numbers", per_draw, reading, words=True)
        return assemble(spool, scale, per_draw, form, reading)

    scale = Scale(0, 2**bits, "declared" if hints.bits or hints.range else "implied", bits)
    if stream.path is not None and (hints.endian == "little" or bits == 8):
        original = CheckedFile(stream.path)
        count = sum(map(len, _words(original.record(stream), dtype, reading)))
        data = data_at(stream.path, count, scale, 1, form, reading, Origins())
        return replace(data, rows=CheckedRows(**vars(data.rows), file=original))
    path, words = new_file(reading.scratch), _words(stream, dtype, reading)
    with path.open("wb") as file:
        size = sum(file.write(block.astype(dtype.newbyteorder("<")).data) for block in words)
    return data_at(path, size // dtype.itemsize, scale, 1, form, reading, Origins())


def _word_width(hints: Hints) -> int:
    low, high = hints.range or (0, 0)
    needed = max(high, ~low).bit_length() + (low < 0)
    bits = hints.bits or (32 if needed <= 32 else 64)
    if bits not in (8, 16, 32, 64):
        narrow = f" For {bits}-bit values in wider words, pass --range 0..{2**bits - 1}."
        fix = narrow if bits < 64 else ""
        raise Fault(f"--bits {bits}: binary words have 8, 16, 32 or 64 bits.{fix}")
    if needed > bits:
        raise Fault(
            f"--range {low}..{high} does not fit in {bits}-bit words. Correct it or --bits."
        )
    return bits


def _words(
    stream: Iterable[bytes], dtype: np.dtype[np.generic], reading: ReadingState
) -> Iterator[Array]:
    size = 0
    for chunk in stream:  # Only a stream's last chunk is short.
        size += len(chunk)
        yield np.frombuffer(chunk, dtype, len(chunk) // dtype.itemsize)
    if size < dtype.itemsize:
        raise Fault(f"the data is {counted(size, 'byte')} long, less than one word. Ask for more.")
    if spare := size % dtype.itemsize:
        reading.notes.append(f"Left out {counted(spare, 'byte')} after the last whole word.")
