"""Lemire's scaling of a group of words at once, for kernels.

It is written as vectors, which the compiler fits to whatever registers the processor has. From a
plain loop, it would make lanes of 64 bits, and could not say which word was rejected.
"""

from typing import Any

from numba import types
from numba.core.cgutils import ir
from numba.extending import intrinsic

from rng.unaligned import pointer_into

GROUP = 64


def _vector(bits: int) -> Any:
    return ir.VectorType(ir.IntType(bits), GROUP)


def _scale_group(_: Any, words: Any, limits: Any, floors: Any, out: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def group_of(array: int) -> Any:
            kind = signature.args[array]
            start = pointer_into(context, builder, kind, args[array], args[4], GROUP)
            return builder.bitcast(start, _vector(kind.dtype.bitwidth).as_pointer())

        def resized(values: Any, width: int) -> Any:
            change = builder.zext if values.type.element.width < width else builder.trunc
            return change(values, _vector(width))

        bits = words.dtype.bitwidth
        word, limit, floor = (builder.load(group_of(array), align=1) for array in range(3))
        product = builder.mul(resized(word, 2 * bits), resized(limit, 2 * bits))
        high = builder.lshr(product, _vector(2 * bits)([bits] * GROUP))
        builder.store(resized(high, out.dtype.bitwidth), group_of(3), align=1)
        rejected = builder.icmp_unsigned("<", resized(product, bits), floor)
        return builder.bitcast(rejected, ir.IntType(GROUP))

    is_plain = all(each.layout == "C" for each in (words, limits, floors, out))
    return (types.uint64(words, limits, floors, out, types.intp), emit) if is_plain else None


scale_group: Any = intrinsic(_scale_group)
"""`scale_group(words, limits, floors, out, at)` writes the high word of each word times its limit,
for GROUP words from `at`. It returns a bit for each, set if the low word is under its floor."""
