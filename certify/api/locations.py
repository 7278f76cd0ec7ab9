"""Paths, URLs and data in memory, as the public functions take them."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from stat import S_ISREG
from typing import IO, Any, Protocol, TypeAlias

from certify.errors import InputError
from certify.inputs.objects import noun_for
from rng.arrays import Array

Location: TypeAlias = str | os.PathLike[str]


class ArrowExporter(Protocol):
    """Such as a pandas or polars frame."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


Input: TypeAlias = Location | bytes | IO[bytes] | Array | ArrowExporter
Inputs: TypeAlias = Sequence[Input] | Input


def are_small(names: Iterable[str]) -> bool:
    """Whether these are all files on this machine, with a megabyte or less between them."""
    try:
        found = [Path(name).stat() for name in names]
    except (OSError, ValueError):
        return False
    return all(S_ISREG(each.st_mode) for each in found) and sum(e.st_size for e in found) <= 1 << 20


def several(values: Any) -> list[Any]:
    """A lone name is one name, not a sequence of letters."""
    return [values] if isinstance(values, str | os.PathLike) else list(values)


def named(inputs: Inputs) -> tuple[list[str], dict[str, Any]]:
    """A name for each input, and by those names, the inputs that are objects."""
    names, given = [], dict[str, Any]()
    for each in (
        several(inputs) if isinstance(inputs, Iterable) and not noun_for(inputs) else [inputs]
    ):
        if isinstance(each, str | os.PathLike):
            names.append(os.fspath(each))
        elif noun := noun_for(each):
            names.append(f"<{noun} {len(given) + 1}>" if given else f"<{noun}>")
            given[names[-1]] = each
        else:
            raise InputError(
                f"an input cannot be of type {type(each).__name__}. Give a path, a URL, bytes, a "
                "binary file, a NumPy array or a data frame."
            )
    return names, given
