"""Bytes written as text: bits, hex or base64, on lines of any length."""

import binascii
import re
import string
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from certify.inputs.data import ReadingState
from certify.inputs.faults import Fault, quoted
from certify.inputs.limits import MAX_TITLE_LINES
from certify.inputs.tables import FileTable
from certify.inputs.text import HEAD, plain_lines
from certify.scratch.files import CHUNK
from reports.wording import plural

_SPACE = b" \t\r\n\f\xc2\xa0"
_URL_SAFE = bytes.maketrans(b"-_", b"+/")


@dataclass(frozen=True)
class Alphabet:
    digits: bytes
    ignored: bytes
    group: int
    """How many digits make a whole number of bytes."""
    noun: str

    def strays(self, text: bytes) -> bytes:
        return text.translate(None, self.digits + self.ignored)


ALPHABETS = {
    "bits": Alphabet(b"01", _SPACE + b'"', 8, "a bit"),
    "hex": Alphabet(string.hexdigits.encode(), _SPACE + b'":,', 2, "a hex digit"),
    "base64": Alphabet(
        (string.ascii_letters + string.digits + "+/-_=").encode(), _SPACE + b'"', 4, "base64"
    ),
}


def title_lines(head: bytes, form: str) -> list[bytes]:
    """The lines above the digits."""
    alphabet, lines = ALPHABETS[form], head.split(b"\n", MAX_TITLE_LINES + 3)
    for at, line in enumerate(lines[:MAX_TITLE_LINES]):
        text, strays = line.strip(), len(alphabet.strays(line))
        if form == "base64":
            # Any word is base64, so a heading is known by its spaces or by its length.
            below = [len(other.strip()) for other in lines[at + 1 : at + 3]]
            heading = text.isalpha() and len(text) < min(16, max(below, default=0))
            is_title = (
                heading or text.startswith(b"-----") or b" " in text[:12] or strays > len(text) / 10
            )
        else:
            is_title = strays > max(len(text) / 10, text[:1].isdigit())
        if text and not is_title:
            return lines[:at]
    return []


def _body(text: FileTable, form: str, reading: ReadingState) -> tuple[int, Iterator[bytes]]:
    """The line on which the digits start, and the text from there, less any footer."""
    head = text.file.bytes_at(text.start, HEAD)
    lines = head.splitlines(True)[: len(title_lines(plain_lines(head), form))]
    if titles := [line.strip() for line in lines if line.strip()]:
        reading.notes.append(
            f"Skipped {plural(len(titles), 'line')} of text above the values: {quoted(titles[0])}."
        )
    tail = text.file.bytes_at(max(0, text.stop - 100), min(100, text.stop))
    footer = re.search(rb"[\r\n]-----END [ -~]{0,80}\s*\Z", tail)
    start, stop = text.start + sum(map(len, lines)), text.stop - (len(footer[0]) if footer else 0)
    return len(lines) + 1, (
        text.file.bytes_at(at, min(CHUNK, stop - at)) for at in range(start, stop, CHUNK)
    )


def decode(text: FileTable, form: str, reading: ReadingState) -> Iterator[bytes]:
    alphabet, (line, chunks) = ALPHABETS[form], _body(text, form, reading)
    held, last_line = b"", line
    for chunk in chunks:
        if strays := alphabet.strays(chunk):
            at = chunk.index(strays[:1])
            stray = chunk[at : at + 4].decode(errors="replace")[0]
            raise Fault(
                f"{quoted(stray)} is not {alphabet.noun}. Remove it, or pass the right --format.",
                line + chunk.count(b"\n", 0, at),
            )
        held += (digits := chunk.translate(None, alphabet.ignored))
        whole = len(held) - len(held) % alphabet.group
        try:
            yield _bytes(held[:whole], form, reading.hints.bit_order)
        except binascii.Error:
            raise Fault(
                "the base64 padding is out of place on or after this line, so a character is "
                "missing or extra. Ask for the file again.",
                line,
            ) from None
        held = held[whole:]
        line += chunk.count(b"\n")
        if digits:
            last_line = line - chunk.count(b"\n", len(chunk.rstrip()))
    if form == "bits" and held:
        reading.notes.append(f"Left out {plural(len(held), 'bit')} after the last whole byte.")
    elif form == "base64" and len(held.rstrip(b"=")) > 1:
        yield binascii.a2b_base64(held.translate(_URL_SAFE) + b"==")
    elif held:
        raise Fault(
            f"the {form} data ends in the middle of a byte, so a digit is missing or extra. "
            "Ask for the file again.",
            last_line,
        )


def _bytes(digits: bytes, form: str, bit_order: str) -> bytes:
    if form == "bits":
        return np.packbits(
            np.frombuffer(digits, np.uint8) & 1, bitorder="big" if bit_order == "msb" else "little"
        ).tobytes()
    if form == "hex":
        return binascii.a2b_hex(digits)
    # Each line may have been encoded, and so padded, by itself.
    digits = digits.translate(_URL_SAFE)
    parts = re.findall(rb"[^=]+=*|=+", digits) if b"=" in digits else [digits]
    return b"".join([binascii.a2b_base64(part, strict_mode=True) for part in parts])


def spaced_digits(table: FileTable, reading: ReadingState) -> Iterator[bytes]:
    """A string of single digits, with a space after each, on the lines that they came from."""
    line, chunks = _body(table, "hex", reading)
    yield b"\n" * (line - 1)
    for chunk in chunks:
        text = np.frombuffer(chunk, np.uint8)
        spaced = np.column_stack([text, np.full_like(text, ord(" "))])
        is_digit = (text >= ord("0")) & (text <= ord("9"))
        yield spaced[np.column_stack([np.ones_like(is_digit), is_digit])].tobytes()
