"""Tell text from raw bytes, and give any text as UTF-8."""

import io
import re
from functools import partial

from certify.inputs.faults import Fault
from certify.scratch.files import CHUNK, File, Scratch

HEAD = 1 << 16
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]
_CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp1253", "cp932", "gb18030", "cp949", "cp950"]
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0e-\x19\x1c-\x1f\x7f]")
_ASCII = re.compile(r"[\t\n\r -~]")
# Between thousands it stays, since there it shows that the groups are one number.
_NO_BREAK_SPACE = re.compile(rb"(?<!\d)\xc2\xa0|\xc2\xa0(?!\d{3}(?:\D|\Z))")


def encoding_of(file: File) -> str | None:
    """None if the file holds raw bytes. Testing text as raw bytes would fail any vendor, so a file
    that starts as text is text, whatever damage follows."""
    from charset_normalizer import from_bytes

    head = file.bytes_at(0, HEAD)
    if file.size > HEAD:  # end it between two characters
        head = head[: next((end for end in range(HEAD, 0, -4) if head[end - 1] < 64), HEAD)]
    # Among digits, a lone accent or sign of a currency is too little to tell code pages apart.
    pages = _CODE_PAGES[: None if re.search(rb"[\x80-\xff]{3}", head) else 1]
    allowed = _ENCODINGS + (pages if head.decode(errors="ignore").encode() != head else [])
    best = from_bytes(head, threshold=1, cp_isolation=allowed, preemptive_behaviour=False).best()
    encoding = best.encoding.replace("_", "-") if best else "utf-8"
    if best and _is_text(str(best), 0.05 if encoding == "utf-8" else 0.3):
        return encoding
    start = head.strip(b"\0")[:256].decode("latin-1")
    return "utf-8" if len(start) >= 6 and len(_ASCII.findall(start)) >= 0.9 * len(start) else None


def _is_text(text: str, least_ascii: float) -> bool:
    """Random bytes hold a tenth of control characters, and few digits."""
    if len(_CONTROL.findall(text)) > 0.02 * len(text):
        return False
    share = len(_ASCII.findall(text)) / max(1, len(text))
    return share >= (least_ascii if re.search(r"\d.*[\r\n]", text) or least_ascii < 0.1 else 0.9)


def in_utf_8(file: File, encoding: str, scratch: Scratch) -> File:
    if encoding in ("utf-8", "utf-8-sig", "ascii"):
        return file
    with io.TextIOWrapper(file.open(), encoding, "replace", newline="") as text:
        try:
            return scratch.write(map(str.encode, iter(partial(text.read, CHUNK), "")))
        except UnicodeError as error:
            raise Fault(
                f"this is not {encoding} ({error}). Check --encoding, or leave it out."
            ) from None


def plain_lines(text: bytes) -> bytes:
    """With LF for each line end, and plain spaces."""
    if b"\r" in text:
        # Deleting is several times faster than replacing, and serves if every CR has its LF.
        paired = text.count(b"\r") == text.count(b"\r\n")
        text = text.translate(None, b"\r") if paired else re.sub(rb"\r\n?", b"\n", text)
    return _NO_BREAK_SPACE.sub(b" ", text) if b"\xc2" in text else text
