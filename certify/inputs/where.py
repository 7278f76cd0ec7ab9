"""--where: which rows to keep."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from certify.errors import InputError
from certify.inputs.arrow import pa
from certify.inputs.cells import Cells, RowBatch
from certify.inputs.columns import Column, named
from certify.inputs.conventions import Convention
from certify.inputs.dates import DAY, UNREAD, both_readings, is_date, times_in
from certify.inputs.decimals import UNCLEAR, amount, without_currency
from certify.inputs.faults import Fault, listed, quoted
from certify.inputs.numerals import tidy
from reports.wording import plural
from rng.arrays import Array

_SIGNS = {"=": "eq", "==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


def _number(text: str, way: int | None) -> Fraction | None:
    """None for other text. `way` says which is the decimal mark, if that is known."""
    try:
        digits = without_currency((text := tidy(text)).removeprefix("-"))[0]
        value = amount(digits, way or 0)
    except ValueError:
        return None
    if way is None and UNCLEAR.fullmatch(digits):
        fix = "In an audit, pass --decimal. Otherwise, save the file without such marks."
        raise ValueError(f"could hold a decimal mark or a thousands separator. {fix}")
    return -value if text.startswith("-") else value


@dataclass(frozen=True)
class Condition:
    """Numbers are compared as numbers, and dates as dates. Text is equal in any letter case."""

    column: str
    sign: str
    value: str
    date_format: str | None
    place: int = 0

    @classmethod
    def of(cls, written: str, date_format: str | None) -> "Condition":
        if not (parts := re.fullmatch(r"\s*(.+?)\s*(==?|!=|<=?|>=?)\s*(.*?)\s*", written, re.S)):
            raise InputError(
                f"--where {quoted(written)}: write COLUMN=VALUE, or use !=, <, <=, > or >="
            )
        return cls(parts[1], _SIGNS[parts[2]], parts[3], date_format)

    def among(self, columns: list[Column]) -> "Condition":
        column, *others = named(columns, self.column, "--where")
        if others:
            raise Fault(f"--where {quoted(self.column)} matches several columns. Name one.")
        return Condition(column.label, self.sign, self.value, self.date_format, column.index)

    def met_by(self, cells: Cells, order: Convention, mark: int | None) -> Array:
        compare, is_order = getattr(operator, self.sign), self.sign not in ("eq", "ne")
        distinct, codes = cells.distinct()
        own = Cells("--where", pa.array([self.value]), cells.lines)
        # The value may be written as the file's dates are, or in any usual way.
        forms: list[str | None] = [self.date_format] if self.date_format and self.value else []
        for form in [*forms, None] if is_date(self.value) else forms:
            try:
                readings = both_readings(own, form)[0].tolist()
            except Fault:
                continue
            times, limit = self._times(distinct, readings, order)
            timed = re.search("%[HIMSX]", form) if form else ":" in self.value
            step = 1 if timed else DAY  # a date with no time stands for its whole day
            return np.asarray(compare(times // step, limit // step)[codes])
        if (number := _number(self.value, mark or 0)) is None and is_order:
            fix = "Give a number or a date."
            raise Fault(f"--where cannot compare with {quoted(self.value)}. {fix}")

        def meets(text: str) -> bool:
            if (
                number is not None
                and (found := _number(text, 0 if cells.is_typed else mark)) is not None
            ):
                return bool(compare(found, number))
            if is_order:
                raise ValueError("is not a number, so --where cannot compare it.")
            return bool(compare(text.casefold(), self.value.casefold()))

        return np.asarray(distinct.each(meets, bool, as_written=bool(self.value))[codes])

    def _times(self, cells: Cells, readings: list[int], order: Convention) -> tuple[Array, int]:
        """The cells' times, and the value's."""
        times, limits = times_in(cells, order, self.date_format), {*readings} - {UNREAD}
        if len(limits) > 1:
            cause = f"--where {quoted(self.value)} could be either of two dates"
            limits = {readings[order.way_for(Fault(f"{cause}. Write it as YYYY-MM-DD.")) or 0]}
        limit, filled = limits.pop(), times != 0
        filled[~filled] = cells.only(np.flatnonzero(~filled)).each(bool, bool)
        unlike = filled & ((times // DAY == 0) != (limit // DAY == 0))  # a time of day, and a date
        if (unlike := unlike | (~filled & (self.sign not in ("eq", "ne")))).any():
            complaint = f"cannot be compared with {quoted(self.value)}. Check --where."
            raise cells.fault(int(unlike.argmax()), complaint)
        return times, limit


def exclude_each_other(*written: str) -> bool:
    """
    >>> exclude_each_other("day<9", "day >= 9"), exclude_each_other("day<=9", "day>=9")
    (True, False)
    >>> exclude_each_other("reel=1", "reel=2"), exclude_each_other("reel=1", "reel=01")
    (True, False)
    """
    one, two = (Condition.of(each.casefold(), None) for each in written)
    numbers = {_number(each.value, 0) for each in (one, two)}
    is_same = one.value == two.value or (len(numbers) == 1 and None not in numbers)
    opposites = [{"eq", "ne"}, {"lt", "ge"}, {"le", "gt"}] if is_same else [{"eq"}]
    return one.column == two.column and {one.sign, two.sign} in opposites


def kept(
    batch: RowBatch, where: Sequence[Condition], order: Convention, mark: Convention | None = None
) -> RowBatch:
    for each in where:
        if len(batch.lines):
            met = each.met_by(
                batch.cells(each.place, each.column), order, mark.given if mark else None
            )
            batch = batch.only(np.flatnonzero(met))
    return batch


def left_out(where: Sequence[str], rows: int) -> str:
    """For page one."""
    return f"--where {listed(map(quoted, where))} left out {plural(rows, 'row')}."
