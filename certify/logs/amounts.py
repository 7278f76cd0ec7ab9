"""Money, as whole numbers of a small fraction of the currency."""

import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from certify.inputs.arrow import pa, pc
from certify.inputs.cells import Cells, is_numeric
from certify.inputs.conventions import Convention
from rng.arrays import Array

BLANK = -1
ONE_CURRENCY = "Audit each currency by itself, or give each row a currency column."
_UNREAD = -2
_MOST_DIGITS = 17
_FLOAT_DIGITS = 15
_LONGEST = 60
DECIMAL_MARKS, _MARKS = ("point", "comma"), ".,"
_UNCLEAR = (
    "could hold a decimal mark or a thousands separator. Pass --decimal point or --decimal comma."
)
_PARTS = re.compile(r"((?:[^\d.,()+-]+\.?)?)\s*\+?([\d.,' \u2019]*\d)(?:[.,]-?)?\s*([^\d()-]*)")
_CURRENCY = re.compile(r"[A-Z]{3}|[A-Z]{0,3}[$€£¥₹₩₽₺₱₫฿]|(?i:kr|zł|kč|ft|lei|fr|元|円)\.?|")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"\d*|[1-9]\d{0,2}([.,' \u2019])(?:\d{2,3}\1)*\d{3}")


@dataclass
class Amounts:
    """Reads money. 1,234 is read by the decimal mark that its file's other amounts use."""

    places: int
    unit: int
    mark: Convention
    currencies: set[str] | None
    """The signs met. None if a column says which currency each row is in."""

    def read(self, columns: list[Cells]) -> list[Array]:
        coded = [(*cells.distinct(), _is_typed(cells)) for cells in columns]
        plains = [self._plain(distinct, typed) for distinct, _, typed in coded]
        for (distinct, _, typed), values in zip(coded, plains, strict=True):
            if len(rows := np.flatnonzero(values == _UNREAD)):
                odd = distinct.only(rows)
                way: int | None = 0
                if not typed and (unclear := odd.each(self._is_unclear, bool)).any():
                    way = self.mark.way_for(odd.fault(int(unclear.argmax()), _UNCLEAR))
                values[rows] = odd.each(partial(self._parse, way), np.int64)
        return [values.take(codes) for (_, codes, _), values in zip(coded, plains, strict=True)]

    def _plain(self, cells: Cells, typed: bool) -> Array:
        """Digits with at most one mark, where that can only be a decimal mark."""
        if cells.array.type == pa.float32():
            held = cells.array.fill_null(0).to_numpy()
            if (
                lost := (np.spacing(held) * 10.0**self.places > self.unit)
                & ((held % 1 != 0) | (held > 2**24))
            ).any():
                raise cells.fault(
                    int(lost.argmax()), "is too long for a 32-bit float. Export it as a decimal."
                )
        pattern = rf"^\d{{1,{_MOST_DIGITS - self.places}}}([.,](\d\d?|\d{{4,{self.places}}}))?$"
        plain = pc.match_substring_regex(cells.text, pattern)
        text = pc.if_else(plain, cells.text, "0")
        self.mark.shown |= {
            n for n in (0, 1) if not typed and pc.any(pc.match_substring(text, _MARKS[n])).as_py()
        }
        exact = pc.replace_substring(text, ",", ".").cast(pa.decimal128(38, self.places))
        whole = exact.view(pa.decimal128(38, 0)).cast(pa.int64()).to_numpy()
        return np.where(plain.to_numpy(zero_copy_only=False), whole, _UNREAD)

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

    def _is_unclear(self, text: str) -> bool:
        if _AMBIGUOUS.fullmatch(digits := text and self._digits(text)):
            return True
        self.mark.shown |= {_MARKS.index(mark) for mark in _decimal_mark(digits)}
        return False

    def _parse(self, way: int | None, text: str) -> int:
        """With no `way`, an unclear amount is left at 0, to be read again."""
        if not text:
            return BLANK
        mark = _decimal_mark(digits := self._digits(text))
        if _AMBIGUOUS.fullmatch(digits):
            if way is None:
                return 0
            mark = _MARKS[way]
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


def _is_typed(cells: Cells) -> bool:
    return is_numeric(cells.array) or bool(pa.types.is_decimal(cells.array.type))
