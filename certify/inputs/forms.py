"""What `verify` makes of each form of file, from its head. This is what a worker runs."""

import re
from dataclasses import replace

import numpy as np

from certify.inputs.alphabets import ALPHABETS, decode, spaced_digits
from certify.inputs.assembly import data_of
from certify.inputs.data import Data, Hints, ReadingState, Rows
from certify.inputs.delimited import Delimited
from certify.inputs.draws import DrawParser
from certify.inputs.faults import Fault, quoted
from certify.inputs.formats import text_format
from certify.inputs.notation import Notation
from certify.inputs.planning import TablePlan, plan_table
from certify.inputs.ranges import Scale, is_drawn
from certify.inputs.scanning import Scan
from certify.inputs.tables import FileTable
from certify.inputs.text import HEAD, plain_lines
from certify.inputs.typed import Matrix
from certify.scratch.files import File, Scratch
from reports.wording import plural


def prepare(hints: Hints, table: FileTable, scratch: Scratch) -> Data | TablePlan:
    """The data set itself, if it needs no parsing."""
    reading, form = ReadingState(table.name, hints, [*table.facts]), table.form
    if isinstance(table, Delimited):
        head = plain_lines(table.file.bytes_at(table.start, min(HEAD, table.stop - table.start)))
        form = hints.format or text_format(head, hints)
    elif form is None:
        form = "binary"
    in_bytes = form == "binary" or (form in ALPHABETS and not (form == "hex" and hints.columns))
    if hints.bit_order != "msb" and form != "bits":
        raise Fault(f"--bit-order is for a file of 0s and 1s, and this is {form}. Leave it out.")
    if form == "digits" or (form == "bits" and hints.range == (0, 1)):
        reading.describe("Digits", "each is one value")
        file = scratch.write(spaced_digits(table, reading))
        table = Delimited(name=table.name, file=file, stop=file.size, separator=" ", names=())
        return plan_table(table, form, replace(reading, hints=replace(hints, format="integers")))
    if in_bytes:
        file = table.file if form == "binary" else scratch.write(decode(table, form, reading))
        return _words(file, form, reading)
    if isinstance(table, Delimited) and form == "dieharder":
        return _dieharder(table, reading)
    return plan_table(table, table.form or hints.format, reading)


def _words(file: File, form: str, reading: ReadingState) -> Data | TablePlan:
    hints = reading.hints
    if hints.needs_rows or hints.values:
        flags = "--column, --positions, --order-by, --where, --values and --counts"
        raise Fault(f"{form} data has no rows or columns. Leave out {flags}.")
    bits = _word_width(hints)
    reading.describe("Words", f"{bits}-bit, {hints.endian}-endian" if bits > 8 else f"{bits}-bit")
    sign = "i" if hints.range and hints.range[0] < 0 else "u"
    dtype = np.dtype(f"{sign}{bits // 8}").newbyteorder(hints.endian).str
    count, spare = divmod(file.size, bits // 8)
    if not count:
        raise Fault(f"the data is {plural(spare, 'byte')} long, less than one word. Ask for more.")
    if spare:
        reading.notes.append(f"Left out {plural(spare, 'byte')} after the last whole word.")
    reading = replace(reading, hints=replace(hints, bits=bits))
    if hints.range not in (None, (0, 2**bits - 1)) or is_drawn(hints):
        words = Matrix(name=reading.name, file=file, stop=count, dtype=dtype)
        return TablePlan(
            reading, form, Scan(words, DrawParser(hints, Notation("numbers"), {0: ""}))
        )
    scale = Scale(0, 2**bits, "declared" if hints.bits or hints.range else "implied", bits)
    return data_of(Rows(file, dtype, (), count), count, scale, 1, form, reading)


def _word_width(hints: Hints) -> int:
    low, high = hints.range or (0, 0)
    needed = max(high, ~low).bit_length() + (low < 0)
    bits = hints.bits or (32 if needed <= 32 else 64)
    if bits not in (8, 16, 32, 64):
        word = max(8, 1 << bits.bit_length())
        flags = f"--bits {word} --range 0..{2**bits - 1}"
        fix = f" For {bits}-bit values in {word}-bit words, pass {flags}."
        raise Fault(
            f"--bits {bits}: binary words have 8, 16, 32 or 64 bits.{fix if bits < 64 else ''}"
        )
    if needed > bits:
        raise Fault(
            f"--range {low}..{high} does not fit in {bits}-bit words. Correct it or --bits."
        )
    return bits


def _dieharder(table: Delimited, reading: ReadingState) -> TablePlan:
    """Comments, three lines of header, and then a value on each line."""
    fields = {"type": ("d", 1)}
    for first in table.head:
        if field := re.fullmatch(r"(type|count|numbit)\s*:\s*(.*)", first.text.lower().strip()):
            fields[field[1]] = field[2], first.line
        elif not first.text.lstrip().startswith("#"):
            break
    else:
        raise Fault("no values follow dieharder's header. Ask for the whole file.")
    for name, pattern, what in (
        ("count", r"[0-9]{1,18}", "a whole number"),
        ("numbit", r"0*([1-9]|[1-5][0-9]|6[0-4])", "from 1 to 64"),
        ("type", "[dui]", "d, for decimal values"),
    ):
        if name not in fields:
            raise Fault(
                f"dieharder's {name}: line must come before the values. Add it.", first.line
            )
        if not re.fullmatch(pattern, fields[name][0]):
            raise Fault(f"{name} is {quoted(fields[name][0])}. It must be {what}.", fields[name][1])
    count, bits = int(fields["count"][0]), int(fields["numbit"][0])
    reading.describe("Header", f"count {count:,}, numbit {bits}")
    reading = replace(reading, hints=replace(reading.hints, bits=reading.hints.bits or bits))
    plan = plan_table(
        replace(table.from_record(first, " ", (1, 1)), names=()), "dieharder", reading
    )
    return replace(plan, promised=(count, fields["count"][1]))
