"""Tell text from binary, and turn any text into UTF-8 with plain line ends."""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from certify.inputs.faults import Fault
from certify.inputs.streams import ByteStream

ROW_END = b"\x1e"
"""Ends a row without starting a line, so that a JSON file's rows keep their own line numbers."""

_SAMPLE = 1 << 16
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp1253", "cp932", "gb18030", "cp949", "cp950"]
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0e-\x19\x1c-\x1f\x7f]")
# Between thousands it stays, since there it shows that the groups are one number.
_NO_BREAK_SPACE = re.compile(rb"(?<!\d)\xc2\xa0|\xc2\xa0(?!\d{3}\D|\d{0,3}\Z)")
_PRINTABLE = bytes(range(32, 127)) + b"\t\n\r"
_ASCII = re.compile(r"[\t\n\r -~]")


@dataclass(frozen=True)
class Text:
    """UTF-8 text. Formats that have cells of their own come as tab-separated rows."""

    stream: ByteStream
    separator: str | None = None
    names: tuple[str, ...] | None = None
    first_line: int = 1


def encoding_of(stream: ByteStream) -> str | None:
    """The codec that reads this stream, or None if it is not text."""
    head = stream.peek(_SAMPLE)
    for mark, codec in _MARKS.items():
        # One random file in 30,000 starts with a mark too.
        if head.startswith(mark) and _is_text(head[len(mark) :].decode(codec, "replace"), 0.2):
            return codec
    for codec in _MARKS.values():
        wide = head.decode(codec, "replace")
        if _is_text(wide, 0.7) and re.search(r"\d", wide):
            return codec
    # Damage must not turn text into binary: a crash pads a file with zeros, or with anything.
    start = head.strip(b"\0")[:256]
    damaged = len(start) >= 6 and len(start.translate(None, _PRINTABLE)) <= len(start) / 10
    if b"\0" in head and re.search(rb"[ -~\t\r\n]{32}", head):
        head = head.replace(b"\0", b"")
    try:
        text = codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        has_lines = b"\n" in head or b"\r" in head
        sound = _is_text(head.decode("latin-1"), 0.3 if has_lines else 0.9)
        return _code_page(head) if damaged or (sound and re.search(rb"\d", head)) else None
    return "utf-8" if damaged or _is_text(text) else None


def _is_text(text: str, least_ascii: float = 0.05) -> bool:
    controls, ordinary = len(_CONTROL.findall(text)), len(_ASCII.findall(text))
    # Random bytes hold a tenth of control characters.
    return controls <= len(text) * 0.02 and ordinary >= max(1, least_ascii * len(text))


def _code_page(head: bytes) -> str:
    # Lone accents are too little for a detector to go on, and nearly always Western.
    if not re.search(rb"[\x80-\xff]{3}", head):
        return "cp1252"
    from charset_normalizer import from_bytes

    words = b" ".join(re.findall(rb"[@-~]{0,20}[\x80-\xff][@-\xff]*", head)[:1000])
    best = from_bytes(words, cp_isolation=_CODE_PAGES).best()
    return best.encoding if best else "cp1252"


def decoded(stream: ByteStream, encoding: str) -> ByteStream:
    chunks: Iterable[bytes] = stream if encoding == "utf-8" else _recoded(stream, encoding)
    text = ByteStream(_plain_line_ends(chunks))
    while text.peek(3) == codecs.BOM_UTF8:
        text.read(3)
    return text


def _recoded(stream: ByteStream, encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    for chunk in stream:
        yield decoder.decode(chunk).encode()
    if decoder.decode(b"", final=True):
        raise Fault("the text ends in the middle of a character. Ask for the whole file again.")


def _plain_line_ends(chunks: Iterable[bytes]) -> Iterator[bytes]:
    held = b""
    for chunk in chunks:
        chunk = held + chunk
        # A line end may straddle two chunks, and DOS ends a file with Ctrl-Z.
        held = chunk[-1:] if chunk.endswith((b"\r", b"\x1a")) else b""
        chunk = chunk[: len(chunk) - len(held)]
        if b"\r" in chunk:
            codes = np.frombuffer(chunk, np.uint8)
            # Deleting is several times faster than replacing, and serves if every CR has its LF.
            if codes[-1] == 13 or ((codes[:-1] == 13) & (codes[1:] != 10)).any():
                chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            chunk = chunk.translate(None, b"\r")
        yield _NO_BREAK_SPACE.sub(b" ", chunk) if b"\xc2" in chunk else chunk
    yield b"\n" if held == b"\r" else b""


def as_cell(value: str) -> str:
    """The text, made fit for a tab-separated row."""
    return re.sub(r'[\t\n\r\x1e"]', " ", value)
