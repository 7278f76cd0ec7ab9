"""Recognise a file's format from its first bytes."""

import re
from collections import Counter

from certify.inputs.alphabets import ALPHABETS, title_lines
from certify.inputs.data import Hints
from certify.inputs.faults import Fault

NOTATIONS = ("integers", "floats", "cards")
_TABLES = ("text", "csv", "tsv", "json", "jsonl", "xlsx", "parquet", "npy")
FORMATS = ("binary", *ALPHABETS, "dieharder", "digits", *NOTATIONS, *_TABLES)
_FOREIGN = {
    b"%PDF-": "a PDF document",
    b"\x89PNG\r\n": "a picture",
    b"\xff\xd8\xff\xe0\x00\x10JFIF": "a picture",
    b"7z\xbc\xaf\x27\x1c": "a 7z archive",
    b"Rar!\x1a\x07": "a RAR archive",
    b"\x04\x22\x4d\x18": "an LZ4 archive",
    b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1": "an old or locked office document",
    b"ARROW1": "an Arrow file",
    b"SQLite format 3": "a database",
    b"{\\rtf": "a rich-text document",
    b"<!doctype html": "a web page",
    b"<html": "a web page",
    b"<?xml": "an XML document",
}
_JSON = re.compile(rb'\s*(\{\s*["}]|(\[\s*)+([{"\]]|(-?\d[\d.eE+-]*|null)\s*(,|\]|\Z)|\[{32}))')
_PREAMBLE = re.compile(rb"\A(\s*(//|```).*\n)+(?=\s*[\[{])")
_CARDS = re.compile(rb"(?:(?:10|[2-9tjqka])[cdhs]\W*)+", re.I)


def refuse_foreign(head: bytes) -> None:
    """Read as raw words, such a file would fail every test with no hint why."""
    for signature, what in _FOREIGN.items():
        if (head[:20].lower() if signature[:1] == b"<" else head).startswith(signature):
            raise Fault(f"this is {what}. Save the values as text, CSV, xlsx or raw binary.")


def text_format(head: bytes, hints: Hints) -> str:
    if re.search(rb"(?im)^ *numbit *:", head[:4096]) and re.search(rb"(?im)^ *type *:", head):
        return "dieharder"
    if hints.needs_rows or hints.values or hints.separator:
        return "text"
    if _is_digit_string(head, hints):
        return "digits"
    for form, fits in (("bits", _is_bits), ("hex", _is_hex), ("base64", _is_base64)):
        body = head[sum(len(line) + 1 for line in title_lines(head, form)) :]
        digits = body.translate(None, ALPHABETS[form].ignored)
        # A stray character is left for the reader to report, with its line.
        sound = len(ALPHABETS[form].strays(digits)) <= len(digits) / 50
        if digits and sound and 2 * len(body) > len(head) and fits(body, digits, hints):
            return form
    return "text"


def is_json(head: bytes) -> bool:
    # Bracketed lists with padded numbers, as in [01, 02], are plain text.
    padded = b'"' not in head and re.search(rb"[\[ ,]0\d", head[:400])
    return bool(_JSON.match(_PREAMBLE.sub(b"", head[:4096]))) and not padded


def _usual_length(body: bytes) -> int:
    lengths = sorted(map(len, body.split()))
    return lengths[len(lengths) // 2] if lengths else 0


def _is_digit_string(head: bytes, hints: Hints) -> bool:
    if hints.range is None or hints.range[0] < 0 or hints.range[1] > 9 or hints.bits:
        return False
    body = head[sum(len(line) + 1 for line in title_lines(head, "hex")) :]
    words = body.split()
    # Zero-padded values have a digit that counts only at their end, and values that are merely
    # out of range differ in length.
    packed = sum(word.isdigit() and len(word.lstrip(b"0")) > 1 for word in words)
    regular = len(set(map(len, words[:-1]))) <= 1 or _usual_length(body) > 20
    return regular and packed > len(words) / (10 if hints.range == (0, 1) else 2)


def _is_bits(body: bytes, digits: bytes, hints: Hints) -> bool:
    if b"," in body or b";" in body or b"." in body:
        return False
    if hints.range is None:
        return _usual_length(body) > 1 or not (hints.per_draw or hints.copies)
    return hints.range != (0, 1) and _usual_length(body) >= 8


def _is_hex(body: bytes, digits: bytes, hints: Hints) -> bool:
    letters = digits.translate(None, b"0123456789")
    # Exponents bring only the letter e.
    if len(letters) < 0.15 * len(digits) or not letters.lower().strip(b"e"):
        return False
    if re.search(rb"\b0[xX]\w{1,64}\b", body):  # Numbers, not a string of bytes.
        return False
    if _CARDS.fullmatch(body.strip()[:600].rpartition(b" ")[0] or body.strip()[:600]):
        return False
    rows = [line.split(b",") for line in body.split(b"\n")[:-1]]
    if len(rows) >= 20 and any(all(map(bytes.isdigit, each)) for each in zip(*rows, strict=False)):
        return False  # a table, with a column of plain numbers
    words = re.split(rb'[\s",:]+', body.strip(b' \n"'))[:-1]
    lengths = Counter(map(len, words))
    if b"," in body and 2 * lengths[1] > len(words):
        return False
    if len(lengths) > 1 and (lengths.most_common(1)[0][0] <= 16 or b"," in body):
        raise Fault(
            "the hex groups differ in length, so they may be offsets, row numbers or words that "
            "lost their leading zeros. Pad them to one width, or name their column with "
            "--column; to read every digit as it stands, pass --format hex."
        )
    return True


def _is_base64(body: bytes, digits: bytes, hints: Hints) -> bool:
    if len(digits) < 16 or body.count(b" ") > len(body) / 5 or _CARDS.fullmatch(digits[:600]):
        return False
    shares = [len(re.findall(kind, digits)) / len(digits) for kind in (rb"[A-Z]", rb"[a-z]")]
    return min(shares) > 0.2 and len(set(digits)) > min(40, len(digits) / 3)
