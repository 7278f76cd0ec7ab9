"""Make a data set of spooled values."""

from pathlib import Path

from certify.inputs.data import Data, Origins, ReadingState, Rows
from certify.inputs.faults import Fault, counted
from certify.inputs.ranges import Scale
from certify.inputs.spool import Spool


def assemble(spool: Spool, scale: Scale, per_draw: int, form: str, reading: ReadingState) -> Data:
    pieces = scale.bits // scale.word_bits if scale.bits and scale.word_bits else 1
    origins = Origins(spool.runs, words_per_value=pieces)
    if scale.bits is None and (spare := spool.count % per_draw):
        raise Fault(
            f"the last draw has {counted(spare, 'value')}, not {per_draw:,}. "
            "Check --per-draw; if the file was cut short, ask for it again.",
            origins.line(spool.count - 1),
        )
    path = spool.write(lambda values: scale.stored(values, reading.hints))
    return data_at(path, spool.count * pieces, scale, per_draw, form, reading, origins)


def data_at(
    path: Path,
    values: int,
    scale: Scale,
    per_draw: int,
    form: str,
    reading: ReadingState,
    origins: Origins,
) -> Data:
    """The file's size and checksums are left for whoever reads it to its end."""
    bits, (dtype, limbs) = scale.word_bits, scale.form
    per_draw = 1 if bits else per_draw
    rows = Rows(path, dtype, () if bits else (per_draw, *limbs), values // per_draw)
    reading.describe("Values", _in_words(scale, reading))
    return Data(
        name=reading.name,
        kind="raw" if bits else "draws",
        rows=rows,
        count=rows.count,
        bits=bits,
        endian=reading.hints.endian,
        low=scale.low,
        size=2**bits if bits else scale.size,
        per_draw=per_draw,
        range_source=scale.source,
        values=scale.values,
        coarse=scale.coarse,
        format=form,
        description=reading.description,
        notes=reading.notes,
        file_size=0,
        checksums={},
        origins=origins,
    )


def _in_words(scale: Scale, reading: ReadingState) -> str:
    if scale.values == "cards":
        return "named cards"
    if scale.coarse:
        return "floats in [0, 1), each scaled by 2^53 and rounded down"
    if scale.values == "floats":
        return f"floats in [0, 1) with {counted(len(str(scale.size)) - 1, 'decimal place')}"
    if scale.bits is None:
        return "whole numbers"
    words = f"{scale.bits}-bit words"
    if scale.bits != scale.word_bits:
        first = "least" if reading.hints.endian == "little" else "most"
        words += f", split into {scale.word_bits}-bit words, the {first} significant first"
    if reading.hints.bits is None and scale.source == "implied":
        words += ", since they fill that width"
    return words
