"""Words read from and written to any place in an array, for kernels. Numba has no such call.

All take the machine's byte order, which is little-endian wherever the package is supported.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.cgutils import ir
from numba.extending import intrinsic


def pointer_into(context: Any, builder: Any, kind: Any, data: Any, at: Any, items: int) -> Any:
    """To `data[at]`, for a use of so many items. They are checked if Numba checks subscripts."""
    array = context.make_array(kind)(context, builder, data)
    if context.enable_boundscheck:
        for offset in (0, items - 1):
            cgutils.do_boundscheck(context, builder, builder.add(at, at.type(offset)), array.nitems)
    return builder.gep(array.data, [at])


def _pointer(context: Any, builder: Any, signature: Any, args: Any, word: Any) -> Any:
    kind, at = signature.args[0], context.cast(builder, args[1], signature.args[1], types.intp)
    items = max(1, word.bitwidth // kind.dtype.bitwidth)
    start = pointer_into(context, builder, kind, args[0], at, items)
    return builder.bitcast(start, context.get_value_type(word).as_pointer())


def _load(_: Any, data: Any, at: Any, kind: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_pointer(context, builder, signature, args, kind.dtype), align=1)

    return (kind.dtype(data, at, kind), emit) if data.layout == "C" else None


def _store(_: Any, data: Any, at: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _pointer(context, builder, signature, args, word), align=1)
        return context.get_dummy_value()

    return (types.void(data, at, word), emit) if data.layout == "C" else None


def _equal_bytes(_: Any, data: Any, at: Any, byte: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wanted = context.cast(builder, args[2], byte, types.uint8)
        vector = ir.VectorType(wanted.type, 64)
        one = builder.insert_element(vector(None), wanted, ir.IntType(32)(0))
        every = builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), 64)(None))
        start = _pointer(context, builder, signature, args, types.Integer("uint512"))
        found = builder.load(builder.bitcast(start, vector.as_pointer()), align=1)
        return builder.bitcast(builder.icmp_unsigned("==", found, every), ir.IntType(64))

    return (types.uint64(data, at, byte), emit) if data.layout == "C" else None


load: Any = intrinsic(_load)
"""`load(data, at, np.uint32)` is the word of that type that starts at `data[at]`."""
store: Any = intrinsic(_store)
"""`store(data, at, np.uint32(word))` writes the word over `data`, starting at `data[at]`."""
equal_bytes: Any = intrinsic(_equal_bytes)
"""In `equal_bytes(data, at, byte)`, bit n of 64 is set if `data[at + n] == byte`."""
