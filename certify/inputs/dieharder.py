"""dieharder's text format: comments, three header lines, then a value on each line."""

import re
from dataclasses import replace

from certify.inputs.data import Data, ReadingState
from certify.inputs.faults import Fault, quoted
from certify.inputs.limits import MAX_TITLE_LINES
from certify.inputs.streams import ByteStream
from certify.inputs.table import read_table
from certify.inputs.text import Text


def read_dieharder(stream: ByteStream, reading: ReadingState) -> Data:
    fields: dict[str, tuple[str, int]] = {}
    size = lines = 0
    for text in stream.peek(1 << 16).split(b"\n")[:MAX_TITLE_LINES]:
        if field := re.fullmatch(rb"(type|count|numbit)\s*:\s*(.*)", text.lower().strip()):
            fields[field[1].decode()] = field[2].decode(errors="replace"), lines + 1
        elif text.strip() and not text.lstrip().startswith(b"#"):
            break
        size, lines = size + len(text) + 1, lines + 1
    stream.read(size)
    count, bits = (_number(fields, name, lines + 1) for name in ("count", "numbit"))
    kind, line = fields.get("type", ("d", 1))
    if kind not in ("d", "u", "i"):
        raise Fault(f"values of type {quoted(kind)} are not decimal. Save them as type d.", line)
    if not 1 <= bits <= 64:
        raise Fault(f"numbit is {bits}. It must be from 1 to 64.", fields["numbit"][1])
    reading.describe("Header", f"count {count:,}, numbit {bits}")
    hints = replace(reading.hints, bits=reading.hints.bits or bits)
    data = read_table(Text(stream, " ", (), lines + 1), "dieharder", replace(reading, hints=hints))
    if (found := data.count * data.per_draw // data.origins.words_per_value) != count:
        raise Fault(
            f"the header promises {count:,} values, but {found:,} follow. "
            "Ask for the whole file, or correct the count.",
            fields["count"][1],
        )
    return data


def _number(fields: dict[str, tuple[str, int]], name: str, first_value: int) -> int:
    if name not in fields:
        raise Fault(f"dieharder's {name}: line must come before the values. Add it.", first_value)
    text, line = fields[name]
    if not re.fullmatch(r"[0-9]{1,18}", text):
        raise Fault(f"{name} is {quoted(text)}, not a whole number. Correct it.", line)
    return int(text)
