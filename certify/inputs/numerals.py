"""Numbers as people and spreadsheets write them, one at a time."""

import re
import unicodedata
from decimal import Decimal

from certify.inputs.faults import quoted
from certify.inputs.limits import MAX_VALUE_BITS

NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d{1,3})?", re.A)
_HEX = re.compile(r"0[xX][0-9a-fA-F]+")
_GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:(?:[ _'\u2019]\d{3})+|(?:\.\d{3}){2,})", re.A)
_LONGEST = 400


def tidy(text: str) -> str:
    """Without full-width digits, invisible marks, or grouping that can mean only one thing."""
    if not text.isascii():
        text = re.sub("[\ufeff\u200b\u200e\u200f]", "", text).replace("\u2212", "-")
        text = re.sub("[\uff01-\uff5e]|\\s", lambda c: unicodedata.normalize("NFKC", c[0]), text)
    # Spreadsheets keep leading zeros behind an apostrophe.
    text = text.strip().strip("'")
    return re.sub(r"[^\d-]", "", text) if _GROUPED.fullmatch(text) else text


def is_number(text: str) -> bool:
    text = tidy(text)
    return len(text) <= _LONGEST and bool(NUMBER.fullmatch(text) or _HEX.fullmatch(text))


def whole_number(written: str) -> int:
    """The exact value, or a ValueError that gives the cause and the fix.

    >>> [whole_number(text) for text in ("007", "12.0", "1.2e1", "0x1f", "1'234")]
    [7, 12, 12, 31, 1234]
    """
    text = written if written.isascii() and written.isdigit() else tidy(written)
    if len(text) > _LONGEST:
        value = 1 << MAX_VALUE_BITS if text.isdigit() else _spelled_out("", written)
    elif text.isascii() and text.isdigit():
        value = int(text)
    else:
        value = int(text, 16) if _HEX.fullmatch(text) else _spelled_out(text, written)
    if value.bit_length() > MAX_VALUE_BITS:
        raise ValueError(
            f"{quoted(written)} is wider than {MAX_VALUE_BITS} bits. Put a separator between "
            "values; for a string of single digits, pass --range 0..9."
        )
    return value


def _spelled_out(text: str, written: str) -> int:
    shown = quoted(written)
    if not NUMBER.fullmatch(text):
        raise ValueError(f"{shown} is not a number. Correct or remove it.")
    if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text):
        raise ValueError(
            f"the point in {shown} may mark thousands or decimals. Save whole numbers without it."
        )
    number = Decimal(text)
    if number != int(number):
        raise ValueError(
            f"{shown} is not a whole number. Correct it; floats lie in [0, 1), fill the whole "
            "column and take no --range or --bits."
        )
    dropped_digits = int(number.as_tuple().exponent) > 0 and abs(number) >= 10**6
    if dropped_digits or (not text.lstrip("+-").isdigit() and abs(number) > 2**53):
        raise ValueError(
            f"{shown} has been through a float and may have lost digits. "
            "Ask for the values written in full, as text."
        )
    return int(number)


def hex_number(written: str) -> int:
    digits = tidy(written).lower().removeprefix("0x")
    if not re.fullmatch(rf"[0-9a-f]{{1,{MAX_VALUE_BITS // 4}}}", digits):
        raise ValueError(
            f"{quoted(written)} is not a hex number of up to {MAX_VALUE_BITS} bits. Correct it."
        )
    return int(digits, 16)


def fraction(written: str) -> float:
    text = tidy(written)
    if len(text) > _LONGEST or not NUMBER.fullmatch(text):
        raise ValueError(f"{quoted(written)} is not a number. Correct or remove it.")
    if not 0 <= float(text) <= 1:
        raise ValueError(
            f"{quoted(written)} is neither a whole number nor a float in [0, 1). Correct it, or "
            "save the values unscaled and without marks between thousands."
        )
    return float(text)
