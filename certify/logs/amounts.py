"""Money, as whole numbers of a small fraction of the currency."""

import re
import unicodedata
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from certify.logs.cells import Cells
from rng.arrays import Array, Bytes
from rng.jit import index, kernel

BLANK = -1
ONE_CURRENCY = "Audit each currency by itself, or give each row a currency column."
_UNREAD = -2
_MOST_DIGITS = 17
_FLOAT_DIGITS = 15
_LONGEST = 60
_POINT, _COMMA, _ZERO = b".,0"
_PARTS = re.compile(r"((?:[^\d.,()+-]+\.?)?)\s*\+?([\d.,' \u2019]*\d)(?:[.,]-?)?\s*([^\d()-]*)")
_CURRENCY = re.compile(r"[A-Z]{3}|[A-Z]{0,3}[$€£¥₹₩₽₺₱₫฿]|(?i:kr|zł|kč|ft|lei|fr|元|円)\.?|")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"\d*|[1-9]\d{0,2}([.,' \u2019])(?:\d{2,3}\1)*\d{3}")


@dataclass
class Amounts:
    """Reads one file's money. 1,234 is read by the decimal mark that its other amounts use."""

    places: int
    declared: str | None = None
    marks: set[str] = field(default_factory=set)
    currencies: set[str] | None = field(default_factory=set)
    """The signs met. None if a column says which currency each row is in."""
    guessed: bool = False

    def read(self, columns: list[Cells]) -> list[Array]:
        values, later = [], []
        for cells in columns:
            plain, marks = _plain(cells.text, cells.starts, cells.stops, self.places)
            self.marks |= {mark for bit, mark in enumerate(".,") if marks >> bit & 1}
            values.append(plain)
            if len(rows := np.flatnonzero(plain == _UNREAD)):
                later.append((plain, rows, cells.only(rows)))
                cells.only(rows).each(self._look, bool)
        for plain, rows, cells in later:
            plain[rows] = cells.each(self._parse, np.int64)
        if self.guessed and len(self.marks) > 1:
            raise columns[0].fault(0, "is among amounts with both decimal marks. Pass --decimal.")
        return values

    def _digits(self, text: str) -> str:
        text = unicodedata.normalize("NFKC", text).lstrip("'")
        if re.fullmatch(r"\d+([.,]\d+)?[eE][-+]?\d{1,2}", text):
            whole, part = divmod(Fraction(text.replace(",", ".")) * 10**20 // 1, 10**20)
            return f"0{whole}.{part:020}".rstrip("0").rstrip(".") or "0"
        text = re.sub(r"^([$€£]?)\.(?=\d)", r"\g<1>0.", text)
        parts = _PARTS.fullmatch(text) if len(text) <= _LONGEST else None
        currency = (parts[1] + parts[3]).strip() if parts else ""
        if not parts or not _CURRENCY.fullmatch(currency):
            raise ValueError("is not an amount of money. Write one such as 12.50, never below 0.")
        if self.currencies is not None:
            self.currencies |= {currency} - {""}
            if len(self.currencies) > 1:
                raise ValueError(f"is in a second currency. {ONE_CURRENCY}")
        return parts[2].strip()

    def _look(self, text: str) -> bool:
        if text and not _AMBIGUOUS.fullmatch(digits := self._digits(text)):
            self.marks |= {_decimal_mark(digits)} - {""}
        return True

    def _parse(self, text: str) -> int:
        if not text:
            return BLANK
        mark = _decimal_mark(digits := self._digits(text))
        if _AMBIGUOUS.fullmatch(digits):
            if not self.declared and len(self.marks) != 1:
                raise ValueError(
                    "could hold a decimal mark or a thousands separator. Pass --decimal point or "
                    "--decimal comma."
                )
            mark, self.guessed = self.declared or min(self.marks), not self.declared
        whole, _, part = digits.partition(mark) if mark else (digits, "", "")
        if not _GROUPED.fullmatch(whole) or not (part or "0").isdecimal():
            raise ValueError("is not an amount of money. Write one such as 1234.50.")
        figures = re.sub(r"\D", "", whole) + part
        value = Fraction(int(figures) * 10**self.places, 10 ** len(part))
        # A spreadsheet's 0.30000000000000004 stands for 0.3.
        if value.denominator != 1 and len(figures.lstrip("0")) < _FLOAT_DIGITS:
            raise ValueError(f"has over {self.places} decimals. Set the table's money_unit.")
        if value >= 10**_MOST_DIGITS:
            raise ValueError("is too large. Set the table's money_unit, or check the column.")
        return round(value)


def is_currency(text: str) -> bool:
    return bool(text and _CURRENCY.fullmatch(text))


def _decimal_mark(digits: str) -> str:
    """
    >>> [_decimal_mark(text) for text in ("1.234,5", "1,234,567", "12")]
    [',', '.', '']
    """
    last = re.sub(r"[^.,]", "", digits)[-1:]
    return {".": ",", ",": "."}[last] if last and digits.count(last) > 1 else last


@kernel
def _plain(text: Bytes, starts: Array, stops: Array, places: int) -> tuple[Array, int]:
    """Digits with at most one mark, where that can only be a decimal mark; and the marks met."""
    values, marks, powers = np.empty(len(starts), np.int64), 0, 10 ** np.arange(places + 1)
    for row in range(len(starts)):
        start, stop = starts[row], stops[row]
        value, mark, sound = 0, -1, True
        for at in range(start, stop):
            byte = text[index(at)]
            if _ZERO <= byte <= _ZERO + 9:
                value = 10 * value + (byte - _ZERO)
            else:
                sound &= mark < 0 and byte in (_POINT, _COMMA) and start < at < stop - 1
                mark = at
        whole, decimals = (stop - start, 0) if mark < 0 else (mark - start, stop - mark - 1)
        sound &= decimals <= places and whole + places <= _MOST_DIGITS
        if start == stop:
            values[row] = BLANK
        elif not sound or (decimals == 3 and whole <= 3 and text[start] != _ZERO):
            values[row] = _UNREAD
        else:
            values[row] = value * powers[index(places - decimals)]
            marks |= 0 if mark < 0 else 1 + (text[index(mark)] == _COMMA)
    return values, marks
