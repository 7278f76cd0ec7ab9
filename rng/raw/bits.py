"""Fields of a packed bit stream, and the processor's bit counts, for kernels."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from rng.arrays import Bytes, Counts
from rng.jit import inline, kernel
from rng.unaligned import load

WIDEST_FIELD = 56
LANE_WORDS = 128
_LOW_BITS = 0x0101010101010101


def _instruction(emit: Any) -> Any:
    def typed(_: Any, word: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return emit(builder, context.cast(builder, args[0], word, types.int64))

        return types.int64(word), build

    return intrinsic(typed)


ones_in: Any = _instruction(lambda builder, word: builder.ctpop(word))
"""The number of ones in a word of 64 bits, by one instruction of the processor."""
swap_bytes: Any = _instruction(lambda builder, word: builder.bswap(word))
"""A word of 64 bits with its bytes in reverse order, by one instruction of the processor."""


@inline
def field(data: Bytes, at: int, width: int) -> int:
    """`width` bits from bit `at`, the first of them highest. Reads eight bytes."""
    word: int = swap_bytes(load(data, at >> 3, np.uint64))
    return (word >> (64 - width - (at & 7))) & ((1 << width) - 1)


@kernel
def count_in_lanes(words: Counts, lanes: Counts) -> None:
    """Counts the ones at each bit of LANE_WORDS words. Byte j of `lanes[i]` counts bit 8 j + i.

    One addition serves eight counts, since none can outgrow its byte.
    """
    for shift in range(8):
        total = 0
        for i in range(LANE_WORDS):
            total += words[i] >> shift & _LOW_BITS
        lanes[shift] = total


def cut(stream: Bytes, first: int, count: int) -> Bytes:
    """`count` bits from bit `first`, followed by enough zeros for `field` to read them all."""
    size, shift = -(-count // 8), first % 8
    source = stream[first // 8 : first // 8 + size + 1]
    data = np.zeros(size + 16, np.uint8)
    data[: len(source)] = source
    if shift:
        data[:-1] = (data[:-1] << shift) | (data[1:] >> (8 - shift))
    data[size:] = 0
    data[size - 1] &= 0xFF << (-count % 8) & 0xFF
    return data
