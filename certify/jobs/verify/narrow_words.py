"""Bytes that fail as raw words because they hold narrow values, and the flags that read those."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from certify.jobs.examine.sample import View
from rng.arrays import Array
from rng.battery import Flaw
from rng.raw import Words

_LAYOUTS = ("u1", "<u2", ">u2", "<u4", ">u4", "<u8", ">u8")
_WORDS_AT_ONCE = 1 << 20
_GAPS = 20
"""Values that fill a width come within so many mean gaps of each of its ends."""


def with_layout(flaws: list[Flaw], rows: View, words: Words) -> list[Flaw]:
    """For words that were cut from a stream of bytes. The hint goes with one finding."""
    kinds = ("stuck-bit", "biased-bits")
    first = next((flaw for kind in kinds for flaw in flaws if flaw.kind == kind), None)
    if first is None or words.packed or not (hint := _hint(rows, words)):
        return flaws
    return [replace(f, message=f"{f.message} {hint}") if f is first else f for f in flaws]


def _values(rows: View, words: Words, layout: str) -> Iterator[Array]:
    size = np.dtype(layout).itemsize
    for start in range(0, words.count, _WORDS_AT_ONCE):
        stream = words.stream(rows.read(start, min(_WORDS_AT_ONCE, words.count - start)))
        if len(stream) >= size:
            yield stream[: len(stream) // size * size].view(layout)


def _share_used(rows: View, words: Words, layout: str) -> float:
    """Of a word's bits, judging by the start of the file. 1 unless just the high bits are stuck."""
    values = next(_values(rows, words, layout), np.zeros(1, layout))
    ever, always = int(np.bitwise_or.reduce(values)), int(np.bitwise_and.reduce(values))
    if not ever or always or ever & (ever + 1):
        return 1
    return ever.bit_length() / (8 * values.itemsize)


def _hint(rows: View, words: Words) -> str | None:
    layout = min(_LAYOUTS, key=lambda layout: _share_used(rows, words, layout))
    if _share_used(rows, words, layout) == 1:
        return None
    ends = [(int(each.min()), int(each.max())) for each in _values(rows, words, layout)]
    low, high = min(ends)[0], max(most for _, most in ends)
    width, bits = 8 * np.dtype(layout).itemsize, high.bit_length()
    if bits == width:
        return None
    unit, flags = "byte" if width == 8 else f"{width}-bit word", f"--bits {width}"
    if layout.startswith(">"):
        unit, flags = f"big-endian {unit}", f"{flags} --endian big"
    elif width > 8 and words.endian == "big":
        unit, flags = f"little-endian {unit}", f"{flags} --endian little"
    slack = _GAPS * 2**bits // (words.total_bits // width)
    if low <= slack and high >= 2**bits - 1 - slack:
        return (
            f"If the vendor says that each {unit} holds one {bits}-bit value, pass {flags} "
            f"--range 0..{2**bits - 1}."
        )
    return (
        f"If the vendor says that each {unit} holds one outcome, pass {flags} with the game's "
        f"range. The file fits --range {low}..{high}."
    )
