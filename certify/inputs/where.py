"""--where: which rows to keep."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from certify.errors import InputError
from certify.inputs.arrow import pa
from certify.inputs.cells import Cells, RowBatch
from certify.inputs.columns import Column, named
from certify.inputs.conventions import Convention
from certify.inputs.dates import DAY, UNREAD, both_readings, is_date, times_in
from certify.inputs.faults import Fault, counted, listed, plain, quoted
from certify.inputs.numerals import NUMBER, tidy
from rng.arrays import Array

_SIGNS = {"=": "eq", "==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}


def _number(text: str) -> Decimal | None:
    text = re.sub(r"^(-?\d+),(\d\d?|\d{4,})$", r"\1.\2", tidy(text))
    return Decimal(text) if NUMBER.fullmatch(text) else None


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

    def _cell(self) -> Cells:
        return Cells("--where", pa.array([self.value]), np.zeros(1, int))

    def _format(self) -> str | None:
        """The value may be written as the file's dates are, or as 2024-02-01."""
        return None if re.match(r"\d{4}-\d\d-\d\d", self.value) else self.date_format

    def _moments(self) -> Array | None:
        if not self.value or not (self._format() or is_date(self.value)):
            return None
        try:
            return np.asarray(both_readings(self._cell(), self._format())[0])
        except Fault:
            return None

    def met_by(self, cells: Cells, order: Convention) -> Array:
        compare = getattr(operator, self.sign)
        if (moments := self._moments()) is not None:
            times, (one, other) = times_in(cells, order, self.date_format), moments
            if UNREAD not in moments and one != other:
                fix = "Write it as YYYY-MM-DD."
                unclear = Fault(f"--where {quoted(self.value)} could be either of two dates. {fix}")
                one = moments[order.way_for(unclear) or 0]
            if not times.all() and self.sign not in ("eq", "ne"):
                raise cells.fault(
                    int(np.flatnonzero(times == 0)[0]), "is no date, so --where cannot place it."
                )
            step = 1 if ":" in self.value else DAY  # a date with no time stands for its whole day
            return np.asarray(compare(times // step, (other if one == UNREAD else one) // step))
        if (limit := _number(self.value)) is None and self.sign not in ("eq", "ne"):
            raise Fault(
                f"--where cannot compare with {quoted(self.value)}. Give a number or a date."
            )

        def meets(text: str) -> bool:
            if limit is not None and (number := _number(text)) is not None:
                return bool(compare(number, limit))
            if self.sign not in ("eq", "ne"):
                raise ValueError("is not a number, so --where cannot compare it.")
            return bool(compare(text.casefold(), wanted))

        wanted = self._cell().each(str.casefold, object)[0]
        return cells.each(meets, bool)


def exclude_each_other(*written: str) -> bool:
    """
    >>> exclude_each_other("day<9", "day >= 9"), exclude_each_other("day<=9", "day>=9")
    (True, False)
    """
    one, two = (Condition.of(each.casefold(), None) for each in written)
    opposites = [{"eq", "ne"}, {"lt", "ge"}, {"le", "gt"}] if one.value == two.value else [{"eq"}]
    return one.column == two.column and {one.sign, two.sign} in opposites


def kept(batch: RowBatch, conditions: Sequence[Condition], order: Convention) -> RowBatch:
    for each in conditions:
        if len(batch.lines):
            batch = batch.only(
                np.flatnonzero(each.met_by(batch.cells(each.place, each.column), order))
            )
    return batch


def left_out(name: str, where: Sequence[str], rows: int) -> str:
    """For page one."""
    return (
        f"{plain(name, 200)}: --where {listed(map(quoted, where))} left out {counted(rows, 'row')}."
    )
