"""Logs whose cells hold a multiplier, such as 2.5x. A cell's values are the bytes of its digits."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Context, Decimal
from fractions import Fraction
from unicodedata import normalize

import numpy as np

from games.cards import NO_CARD
from games.log_spec import DealColumn
from games.referee import Side
from rng.arrays import Array, Bytes, Floats

WIDTH = 24
_CHARACTERS = tuple(map(chr, range(128)))
_AS_A_FLOAT_HOLDS = Context(prec=15)
_CLASSES = 8


def multiplier_in(text: str) -> Decimal:
    """
    >>> [str(multiplier_in(e)) for e in ("2.50x", "2,5", "1,250.00", "2.3499999999999996")]
    ['2.50', '2.5', '1250.00', '2.35000000000000']
    """
    text = re.sub(r"[\s']", "", normalize("NFKC", text)).strip("xX\N{MULTIPLICATION SIGN}")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError("could hold a decimal mark or a thousands separator. Write it without.")
    if grouped := re.fullmatch(r"\d{1,3}([.,])\d{3}(\1\d{3})*(?!\1)[.,]\d+", text):
        text = text.replace(grouped[1], "")
    if not re.fullmatch(r"(\d{1,12}([.,]\d*)?|\.\d+)([eE][-+]?0?\d)?", text):
        raise ValueError("is not a multiplier. Write one such as 2.5 or 2.5x.")
    return _AS_A_FLOAT_HOLDS.create_decimal(text.replace(",", "."))


def digits_of(number: Decimal | Fraction) -> bytes:
    """Equal numbers give equal bytes."""
    top, bottom = number.as_integer_ratio()
    return f"{_AS_A_FLOAT_HOLDS.divide(top, bottom).normalize():f}".encode()[: WIDTH - 1]


def multiplier_column(
    name: str,
    side: Side,
    parse: Callable[[str], bytes],
    aliases: tuple[str, ...],
    otherwise: str | None = None,
) -> DealColumn:
    return DealColumn(name, side, parse, _CHARACTERS, "", aliases, otherwise=otherwise)


def as_rows(cells: Iterable[bytes]) -> Bytes:
    joined = b"".join(cell.ljust(WIDTH, bytes([NO_CARD])) for cell in cells)
    return np.frombuffer(joined, np.uint8).reshape(-1, WIDTH)


def by_cell(rows: Bytes, value_of: Callable[[bytes], int]) -> Array:
    """By row. `value_of` is asked once for each different cell."""
    cells = np.ascontiguousarray(rows).view(f"V{WIDTH}").ravel().tolist()
    values = {cell: value_of(cell.rstrip(bytes([NO_CARD]))) for cell in set(cells)}
    return np.fromiter(map(values.__getitem__, cells), np.int64, len(cells))


def spelt(logged: Mapping[Side, bytes], side: Side) -> str:
    return f"{logged[side].decode()}x" if logged[side] else "missing"


def even_classes(
    chances: Floats, labels: Sequence[str]
) -> tuple[Bytes, tuple[float, ...], tuple[str, ...]]:
    """Joins neighbouring outcomes into a few classes of like chance, for the outcome battery. Gives
    each outcome's class, and each class's chance and name."""
    middles = np.minimum((np.cumsum(chances) - chances / 2) * _CLASSES, _CLASSES - 1).astype(int)
    _, firsts, classes = np.unique(middles, return_index=True, return_inverse=True)
    lasts = np.append(firsts[1:], len(chances)) - 1
    names = tuple(
        labels[a] if a == b else f"{labels[a]} to {labels[b]}"
        for a, b in zip(firsts.tolist(), lasts.tolist(), strict=True)
    )
    return classes.astype(np.uint8), tuple(np.bincount(classes, chances).tolist()), names
