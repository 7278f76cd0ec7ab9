"""Amounts as people write them: with a currency, marked thousands, and either decimal mark."""

import re
import unicodedata
from fractions import Fraction

MARKS = ".,"
UNCLEAR = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_LONGEST = 60
_PARTS = re.compile(r"((?:[^\d.,()+-]+\.?)?)\s*\+?([\d.,' \u2019]*\d)(?:[.,]-?)?\s*([^\d()-]*)")
_CURRENCY = re.compile(r"[A-Z]{3}|[A-Z]{0,3}[$€£¥₹₩₽₺₱₫฿]|(?i:kr|zł|kč|ft|lei|fr|元|円)\.?|")
_GROUPED = re.compile(r"\d*|[1-9]\d{0,2}([.,' \u2019])(?:\d{2,3}\1)*\d{3}")


def without_currency(text: str) -> tuple[str, str]:
    """The digits with their marks, and the currency.

    >>> without_currency("1.234,50 €"), without_currency("1.5e2")
    (('1.234,50', '€'), ('0150', ''))
    """
    text = unicodedata.normalize("NFKC", text).lstrip("'")
    if re.fullmatch(r"\d+([.,]\d+)?[eE][-+]?\d{1,2}", text):
        whole, part = divmod(Fraction(text.replace(",", ".")) * 10**20 // 1, 10**20)
        return f"0{whole}.{part:020}".rstrip("0").rstrip(".") or "0", ""
    text = re.sub(r"^([$€£]?)\.(?=\d)", r"\g<1>0.", text)
    parts = _PARTS.fullmatch(text) if len(text) <= _LONGEST else None
    if not parts or not _CURRENCY.fullmatch(currency := (parts[1] + parts[3]).strip()):
        raise ValueError("is not an amount of money. Write one such as 12.50, never below 0.")
    return parts[2].strip(), currency


def amount(digits: str, way: int) -> Fraction:
    """`way` says which of MARKS is the decimal one, where the digits leave that unclear."""
    mark = MARKS[way] if UNCLEAR.fullmatch(digits) else decimal_mark(digits)
    whole, _, part = digits.partition(mark) if mark else (digits, "", "")
    if not _GROUPED.fullmatch(whole) or not (part or "0").isdecimal():
        raise ValueError("is not an amount of money. Write one such as 1234.50.")
    return Fraction(int(re.sub(r"\D", "", whole) + part), 10 ** len(part))


def is_currency(text: str) -> bool:
    return bool(text and _CURRENCY.fullmatch(text))


def decimal_mark(digits: str) -> str:
    """
    >>> [decimal_mark(text) for text in ("1.234,5", "1,234,567", "12")]
    [',', '.', '']
    """
    last = re.sub(r"[^.,]", "", digits)[-1:]
    return {".": ",", ",": "."}[last] if last and digits.count(last) > 1 else last
