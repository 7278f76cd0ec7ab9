"""From a location to data sets: open, unwrap, recognise, read."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from certify.errors import InputError
from certify.inputs import parquet
from certify.inputs.alphabets import ALPHABETS, decode, skip_titles, spaced_digits
from certify.inputs.binary import read_words
from certify.inputs.containers import Member, Unpacker
from certify.inputs.data import Data, Hints, ReadingState
from certify.inputs.dieharder import read_dieharder
from certify.inputs.documents import json_text
from certify.inputs.faults import Fault, NoValues, blamed_on, listed, plain
from certify.inputs.formats import FORMATS, is_json, refuse_foreign, text_format
from certify.inputs.limits import MAX_DRAW, MAX_VALUE_BITS
from certify.inputs.sources import Progress, Source, files_in, is_covering_document, name_of
from certify.inputs.splitting import split
from certify.inputs.streams import ByteStream
from certify.inputs.table import read_table
from certify.inputs.text import Text, decoded, encoding_of
from certify.inputs.workbooks import sheets
from certify.options import one_of

_HEAD = 1 << 16
_NUMERALS = b"0123456789abcdefABCDEF.,;- \t\r\n"
_NOTATIONS = ("integers", "floats", "cards")


def read_data(
    location: str, hints: Hints, scratch: Path, progress: Progress | None = None
) -> list[Data]:
    """One data set for a file, or one for each file of a folder or archive, or each sheet.
    With a range for each column, one for each column of those.

    "-" is standard input. The values are kept under `scratch`, which must outlive their use.
    `progress` is told how many bytes of the current file are done, and its size or 0.
    """
    _check(hints)
    with blamed_on(name_of(location)):
        files = files_in(location)
        passed_over = [name_of(file) for file in files or () if is_covering_document(file)]
        found: list[Data] = []
        for file in (
            [location] if files is None else [f for f in files if not is_covering_document(f)]
        ):
            with closing(Source(file, progress, hints.checksums)) as source:
                unpacker = Unpacker(source, scratch)
                sets = [data for member in unpacker for data in _read(member, hints, scratch)]
                checksums = source.checksums()
            found += [replace(data, file_size=source.size, checksums=checksums) for data in sets]
            passed_over += unpacker.passed_over
        if not found:
            raise Fault("there are no data files in it. Check the name, or ask for it again.")
    if hints.ranges:
        whole, found = found, []
        for data in whole:
            with blamed_on(data.name):
                found += split(data, hints.ranges, scratch)
    if passed_over:
        names = listed(plain(name, 200) for name in passed_over)
        found[0].notes.append(f"Not read, because the names are not those of data: {names}.")
    return found


def _check(hints: Hints) -> None:
    if hints.format is not None:
        one_of(hints.format, FORMATS, "format")
    one_of(hints.endian, ("little", "big"), "byte order")
    if (bits := hints.bits) is not None and not (
        1 <= bits <= 64 or (64 < bits <= MAX_VALUE_BITS and bits % 8 == 0)
    ):
        raise InputError(f"--bits {bits}: give 1 to 64, or a multiple of 8 up to {MAX_VALUE_BITS}.")
    if hints.range and not 0 < hints.range[1] - hints.range[0] < 2**MAX_VALUE_BITS:
        raise InputError(f"--range must hold from 2 to 2^{MAX_VALUE_BITS} values.")
    if hints.per_draw is not None and not 1 <= hints.per_draw <= MAX_DRAW:
        raise InputError(f"--per-draw must be from 1 to {MAX_DRAW:,}, not {hints.per_draw}")
    if hints.positions and not 1 <= hints.positions[0] <= hints.positions[1] <= MAX_DRAW:
        raise InputError("--positions: write A..B, counting from 1, as in 1..5")


def _read(member: Member, hints: Hints, scratch: Path) -> list[Data]:
    reading = ReadingState(member.name, hints, scratch)
    if member.containers:
        reading.describe("Container", " in ".join(reversed(member.containers)))
    with blamed_on(member.name):
        if member.workbook is not None:
            return _read_workbook(member.workbook, reading)
        head = member.stream.peek(_HEAD)
        if not head:
            raise Fault("the file is empty. Ask for it again.")
        if head.startswith(parquet.SIGNATURE) and hints.format != "binary":
            _expect("parquet", hints)
            text = parquet.parquet_text(member.stream.as_file(scratch))
            with blamed_on(member.name, "row"):
                data = read_table(text, "parquet", reading)
            return [replace(data, origins=replace(data.origins, runs=None))]
        if hints.format in ("xlsx", "parquet"):
            raise Fault(f"this is not in the {hints.format} format. Leave out --format.")
        return [_read_stream(member.stream, reading)]


def _expect(form: str, hints: Hints) -> None:
    if hints.format not in (None, form, *_NOTATIONS):
        raise Fault(f"the format is {form}, not {hints.format}. Leave out --format.")


def _read_workbook(path: Path, reading: ReadingState) -> list[Data]:
    _expect("xlsx", reading.hints)
    found, without_values = {}, []
    for name, text in sheets(path):
        own = replace(reading, description=[*reading.description, ("Sheet", plain(name))], notes=[])
        if not text.stream.peek(1):
            continue
        with blamed_on(f"{reading.name}, sheet {name}"):
            try:
                found[name] = read_table(text, "xlsx", own)
            except NoValues:
                without_values.append(plain(name))
    if not found:
        raise Fault("no sheet holds numbers or cards. Ask for the file again.")
    sets = [
        replace(data, name=f"{data.name}/{name}") if len(found) > 1 else data
        for name, data in found.items()
    ]
    if without_values:
        sets[0].notes.append(f"Sheets without values were not read: {listed(without_values)}.")
    return sets


def _read_stream(stream: ByteStream, reading: ReadingState) -> Data:
    hints, head = reading.hints, stream.peek(_HEAD)
    if hints.format == "binary":
        # Bytes of a narrow range can look like text, but not like lines of digits.
        if len(head.split()) > 8 and not head.translate(None, _NUMERALS):
            raise Fault("this is text, not binary. Leave out --format.")
        return read_words(stream, "binary", reading)
    refuse_foreign(head)
    encoding = encoding_of(stream)
    if encoding is None and hints.format is None:
        return read_words(stream, "binary", reading)
    encoding = encoding or "utf-8"
    reading.describe("Encoding", encoding.upper().replace("CP", "Windows code page "))
    text = decoded(stream, encoding)
    form = hints.format or text_format(text.peek(_HEAD), hints)
    if form in _NOTATIONS and is_json(text.peek(_HEAD)):
        form = "json"
    if form == "digits" or (form == "bits" and hints.range == (0, 1)):
        line = skip_titles(text, "hex", reading)
        reading.describe("Digits", "each is one value")
        digits = Text(ByteStream(spaced_digits(text)), " ", (), line)
        return read_table(digits, form, replace(reading, hints=replace(hints, format="integers")))
    if form in ALPHABETS and not (form == "hex" and hints.columns):
        return read_words(ByteStream(decode(text, form, reading)), form, reading)
    if form == "dieharder":
        return read_dieharder(text, reading)
    if form in ("json", "jsonl"):
        return read_table(*json_text(text, reading), reading)
    separator = "\t" if form == "tsv" else None
    return read_table(Text(text, separator), hints.format, reading)
