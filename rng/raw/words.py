"""The declared shape of raw output, and how its words become a stream of bits."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from rng.arrays import Array, Bytes
from rng.battery import Piece
from rng.jit import kernel
from rng.raw.bits import swap_bytes

_MOST_BYTES_HELD = 1 << 24


@dataclass(frozen=True)
class Words:
    """`count` words of `bits` bits each.

    Words of 8, 16, 32 or 64 bits form a stream as they do in a file: as bytes in `endian` order,
    each read from its highest bit. Other widths are packed, highest bit first, with no padding.
    """

    count: int
    bits: int
    endian: Literal["little", "big"] = "little"

    def __post_init__(self) -> None:
        if self.count < 0:
            raise ValueError(f"count cannot be negative, and is {self.count}")
        if not 1 <= self.bits <= 64:
            raise ValueError(f"bits must be from 1 to 64, not {self.bits}")
        if self.endian not in ("little", "big"):
            raise ValueError(f"endian must be 'little' or 'big', not {self.endian!r}")

    @property
    def size(self) -> int:
        """The bytes that a word takes in memory."""
        return next(size for size in (1, 2, 4, 8) if 8 * size >= self.bits)

    @property
    def packed(self) -> bool:
        return self.bits != 8 * self.size

    @property
    def total_bits(self) -> int:
        return self.count * self.bits

    @property
    def most_bits_held(self) -> int:
        """How much of the stream one piece may cover."""
        return _MOST_BYTES_HELD // self.size * self.bits

    def piece(self, first_bit: int, bits: int, work: int = 0) -> Piece:
        """The words that hold this part of the stream."""
        start = first_bit // self.bits
        return Piece(start, -(-(first_bit + bits) // self.bits) - start, work)

    def stream(self, rows: Array) -> Bytes:
        """The rows' bits. Zeros fill out a last byte."""
        if self.packed:
            return _pack(rows, self.bits).view(np.uint8)[: -(-len(rows) * self.bits // 8)]
        return (rows if self.endian == "little" else rows.byteswap()).view(np.uint8)


def evenly_spaced(stretches: int, length: int, total: int) -> list[int]:
    """Where so many stretches start, if they are to reach evenly from end to end of `total`."""
    return [i * (total - length) // max(1, stretches - 1) for i in range(stretches)]


@kernel
def _pack(rows: Array, bits: int) -> Array:
    """Joins words of `bits` bits into one stream, highest bit first. It fills 64 bits at a time,
    and stores them with their highest byte first."""
    packed = np.zeros(len(rows) * bits // 64 + 1, np.int64)
    held, room, at = np.int64(0), 64, 0
    for i in range(len(rows)):
        word = np.int64(rows[i])
        room -= bits
        if room > 0:
            held |= word << room
        else:
            packed[at] = swap_bytes(held | word >> -room)
            held = word << (64 + room) if room else np.int64(0)
            room += 64
            at += 1
    packed[at] = swap_bytes(held)
    return packed
