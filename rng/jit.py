"""The one home of Numba's options."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import cgutils
from numba.core.caching import FunctionCache, IndexDataCacheFile, _cache_log
from numba.core.runtime import rtsys

from rng import cache

Function = TypeVar("Function", bound=Callable[..., Any])

index = cast(Callable[[Any], int], numba.uintp)
"""Marks a subscript as never negative, which spares a kernel Python's wrap-around check."""
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile on first use, free of the GIL, and keep the result for later runs."""
    folder = cache.folder_for(function.__module__.partition(".")[0])
    theirs = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
    try:
        compiled = numba.njit(nogil=True, cache=folder is not None, **_OPTIONS)(function)
    finally:
        numba.config.CACHE_DIR = theirs
    if folder is not None and not numba.config.DISABLE_JIT:
        # Numba has no setting for how its files are read and written.
        compiled._cache.__class__ = _KernelCache
        compiled._cache._cache_file.__class__ = _CheckedCacheFile
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile into each kernel that calls it, so that its arrays are not reference-counted."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


def inline_compiled(function: Function) -> Function:
    """As `inline`, but it is compiled once and then copied, which is quicker for a long function.
    It can make no array, and does not count references to those that it is given."""
    return cast(
        Function,
        numba.njit(forceinline=True, _nrt=False, **_OPTIONS)(function),
    )


def instruction(emit: Any) -> Any:
    """A function for kernels, from and to a word of 64 bits. `emit` takes LLVM's builder too."""

    def typed(_: Any, word: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return emit(builder, context.cast(builder, args[0], word, numba.int64))

        return numba.int64(word), build

    return numba.extending.intrinsic(typed)


ones_in: Any = instruction(lambda builder, word: builder.ctpop(word))
"""The number of ones in a word of 64 bits, by one instruction of the processor."""
lowest_bit: Any = instruction(lambda builder, word: builder.cttz(word, cgutils.false_bit))
"""The place of the lowest bit that is set in a word of 64 bits."""


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba would import its whole compiler first. Machine code needs only its memory manager."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        return self._load_overload(sig, target_context)


class _CheckedCacheFile(IndexDataCacheFile):  # type: ignore[misc]
    """A kernel's index and machine code, with checksums. Numba would run damaged code, but it
    compiles again whatever seems to be missing."""

    def save(self, key: Any, data: Any) -> None:
        super().save(key, (key, data))
        _cache_log("[cache] data saved to %r", self._index_path)

    def load(self, key: Any) -> Any:
        # Two processes that compile for different types at once can choose the same file name.
        saved_key, data = super().load(key) or (None, None)
        if saved_key != key:
            return None
        _cache_log("[cache] data loaded from %r", self._index_path)
        return data

    def _load_index(self) -> Any:
        return self._load_data(self._index_name) or {}

    def _save_index(self, overloads: Any) -> None:
        self._save_data(self._index_name, overloads)

    def _load_data(self, name: str) -> Any:
        data = cache.load(Path(self._data_path(name)), self._label(name))
        return None if data is None else pickle.loads(data)

    def _save_data(self, name: str, data: Any) -> None:
        cache.store(Path(self._data_path(name)), self._label(name), self._dump(data))

    def _label(self, name: str) -> bytes:
        return f"{name} {self._version} {self._source_stamp}".encode()
