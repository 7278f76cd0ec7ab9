"""The one home of Numba's options."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from rng.cache import folder_for

Function = TypeVar("Function", bound=Callable[..., Any])

index = cast(Callable[[Any], int], numba.uintp)
"""Marks a subscript as never negative, which spares a kernel Python's wrap-around check."""


def kernel(function: Function) -> Function:
    """Compile on first use, free of the GIL, and keep the result for later runs."""
    folder = folder_for(function.__module__.partition(".")[0])
    theirs = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
    try:
        compiled = numba.njit(nogil=True, error_model="numpy", cache=folder is not None)(function)
    finally:
        numba.config.CACHE_DIR = theirs
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """Compile into each kernel that calls it, so that its arrays are not reference-counted."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
