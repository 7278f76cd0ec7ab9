"""Who placed a bet, where and in what money: seats, channels, currencies and accounts."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from certify.errors import InputError
from certify.logs.cells import Cells
from certify.logs.names import keys_of
from certify.logs.row_index import RowIndex
from rng.arrays import Array

MOST_LABELS = {"seat": 1 << 24, "channel": 1 << 24, "currency": 1 << 8, "account": 1 << 24}


def _too_many(column: str) -> str:
    most = MOST_LABELS[column]
    return f"is one of too many: an audit takes {most:,}. To leave them out, pass --map {column}="


@dataclass
class LabelNumbers:
    """One column's labels. Letter case and leading zeros do not tell two apart."""

    column: str
    _numbers: dict[str, int] = field(default_factory=dict)
    _spellings: list[str] = field(default_factory=list)

    def number(self, text: str) -> int:
        """In the order met."""
        plain = unicodedata.normalize("NFKC", text[:60]).casefold().rstrip(".")
        plain = re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", plain)
        spelling = plain if plain.isdecimal() else text[:60].rstrip(".")
        number = self._numbers.setdefault(plain, len(self._numbers))
        if number >= MOST_LABELS[self.column]:
            raise ValueError(_too_many(self.column))
        if number == len(self._spellings):
            self._spellings.append(spelling)
        self._spellings[number] = min(self._spellings[number], spelling)
        return number

    def names(self) -> list[str]:
        """In an order that the order of the rows cannot change."""
        return sorted(self._numbers, key=lambda name: (len(name), name))

    def spellings(self) -> list[str]:
        """Of `names`, as the log has them."""
        return [self._spellings[self._numbers[name]] for name in self.names()]

    def renumbering(self) -> Array:
        """By `number`, the label's place among `names`."""
        place = {name: i for i, name in enumerate(self.names())}
        return np.array([place[name] for name in self._numbers], np.int32)


class Accounts:
    """There can be millions, so memory holds only a key for each. The names stay on disk."""

    def __init__(self, path: Path) -> None:
        self._names = RowIndex(path)
        self._found = [(np.zeros(0, np.int64), np.zeros(0, np.int64))]
        """Keys, each with a row that holds it."""

    def read(self, cells: Cells) -> Array:
        """Each row's key. An empty name has key 0."""
        keys = keys_of(cells, by_width=True)[0]
        distinct, rows = np.unique(keys, return_index=True)
        self._found.append((distinct, rows + self._names.rows))
        self._names.add(cells)
        if sum(len(each) for each, _ in self._found[1:]) > len(self._found[0][0]):
            self._merge()
        return keys

    def _merge(self) -> tuple[Array, Array]:
        if len(self._found) > 1:
            keys, rows = map(np.concatenate, zip(*self._found, strict=True))
            keys, firsts = np.unique(keys, return_index=True)
            if len(keys) > MOST_LABELS["account"]:
                raise InputError(f"an account {_too_many('account')}")
            self._found = [(keys, rows[firsts])]
        return self._found[0]

    @cached_property
    def keys(self) -> Array:
        """In order, once all rows are read. An account's number is its place here."""
        return self._merge()[0]

    def first_rows(self, numbers: list[int]) -> Array:
        rows: Array = self._merge()[1][numbers]
        return rows

    def of_rows(self, rows: Array) -> Any:
        """Their names, as an Arrow array."""
        import pyarrow.compute as pc

        names = self._names.of(rows)[0]
        return pc.if_else(pc.equal(names, ""), None, names)
