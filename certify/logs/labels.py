"""Who placed a bet, where and in what money: seats, channels, currencies and accounts."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from certify.errors import InputError
from certify.inputs.arrow import Arrow, pc
from certify.logs.row_index import RowIndex
from certify.scratch.files import Scratch, Stored
from rng.arrays import Array

MOST_LABELS = {"seat": 1 << 24, "channel": 1 << 24, "currency": 1 << 8, "account": 1 << 24}


def too_many(column: str) -> str:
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
            raise ValueError(too_many(self.column))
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

    def met(self) -> list[str]:
        """A spelling of each label, by `number`."""
        return self._spellings

    def renumbering(self) -> Array:
        """By `number`, the label's place among `names`."""
        place = {name: i for i, name in enumerate(self.names())}
        return np.array([place[name] for name in self._numbers], np.int32)


@dataclass(frozen=True)
class Accounts:
    """There can be millions, so memory holds only a key for each. The names stay on disk."""

    names: RowIndex
    stored: Stored[tuple[Array, Array]] | None = None

    @property
    def keys(self) -> Array:
        """In order. An account's number is its place here. An empty name has key 0."""
        return _loaded(self.stored)[0] if self.stored else np.zeros(0, np.int64)

    def first_rows(self, numbers: list[int]) -> Array:
        assert self.stored
        return np.asarray(_loaded(self.stored)[1][numbers])

    def of_rows(self, rows: Array) -> Arrow:
        names = self.names.of(rows)[0]
        return pc.if_else(pc.equal(names, ""), None, names)


_loaded = lru_cache(1)(Stored.load)


def merged_accounts(
    pieces: Sequence[tuple[int, Stored[tuple[Array, Array]]]], scratch: Scratch
) -> Stored[tuple[Array, Array]]:
    """Each piece has its first row, and its keys with a row that holds each."""
    found = [(np.zeros(0, np.int64), np.zeros(0, np.int64))]
    for at, (first, piece) in enumerate(pieces, 1):
        keys, rows = piece.load()
        found.append((keys, rows + first))
        if at == len(pieces) or sum(len(each) for each, _ in found[1:]) > len(found[0][0]):
            keys, rows = map(np.concatenate, zip(*found, strict=True))
            keys, firsts = np.unique(keys, return_index=True)
            if len(keys) > MOST_LABELS["account"]:
                raise InputError(f"an account {too_many('account')}")
            found = [(keys, rows[firsts])]
    return scratch.put(found[0])
