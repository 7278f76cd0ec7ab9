"""A block's tally is a dataclass of arrays. It is stored as those arrays, by name."""

from dataclasses import Field, dataclass, fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Self, Union, cast, get_args, get_origin, get_type_hints

import numpy as np

from rng.battery import Tally

_STORED_AS, _WORKING = "stored as", "working rows"
WORKING_ROWS = {_WORKING: True}
"""The metadata of a field that holds rows for a later stage of the job. They are too bulky to be
evidence, so they are kept only until the job has finished."""


def stored_as(name: str) -> dict[str, str]:
    """The metadata of a field that is stored under another name than its own."""
    return {_STORED_AS: name}


@dataclass(frozen=True)
class BlockTally:
    """A field holds an array, a number, text or None; or a dataclass, list or dict of those."""

    def arrays(self) -> Tally:
        return self._arrays(working=False)

    def working_rows(self) -> Tally:
        return self._arrays(working=True)

    def _arrays(self, working: bool) -> Tally:
        found: Tally = {}
        for field in fields(self):
            if field.metadata.get(_WORKING, False) == working:
                found |= _flattened(getattr(self, field.name), _name(field))
        return found

    @classmethod
    def read(cls, arrays: Tally | None) -> Self | None:
        """From its arrays and its working rows together. None if any is missing."""
        try:
            return None if arrays is None else cast(Self, _rebuilt(cls, arrays, ""))
        except (KeyError, ValueError):
            return None


def _name(field: Field[Any]) -> str:
    return str(field.metadata.get(_STORED_AS, field.name))


def _flattened(value: Any, name: str) -> Tally:
    """A dataclass, list or dict stores the names of its members, and then each member.

    >>> list(_flattened({"cards": [np.zeros(2)]}, "rows"))
    ['rows', 'rows/cards', 'rows/cards/0']
    """
    if value is None:
        return {}
    if is_dataclass(value):
        members = {_name(field): getattr(value, field.name) for field in fields(value)}
    elif isinstance(value, list):
        members = {str(place): member for place, member in enumerate(value)}
    elif isinstance(value, dict):
        members = value
    else:
        return {name: np.asarray(value)}
    found = {name: np.array(list(members), str)}
    for key, member in members.items():
        found |= _flattened(member, f"{name}/{key}")
    return found


_field_types = cache(get_type_hints)


def _rebuilt(kind: Any, arrays: Tally, name: str) -> Any:
    container, inner = get_origin(kind), get_args(kind)
    if container in (Union, UnionType):
        (present,) = (each for each in inner if each is not NoneType)
        return _rebuilt(present, arrays, name) if name in arrays else None
    if container is list:
        return [_rebuilt(inner[0], arrays, f"{name}/{key}") for key in arrays[name].tolist()]
    if container is dict:
        return {key: _rebuilt(inner[1], arrays, f"{name}/{key}") for key in arrays[name].tolist()}
    if isinstance(kind, type) and is_dataclass(kind):
        types, prefix = _field_types(kind), f"{name}/" if name else ""
        return kind(
            **{f.name: _rebuilt(types[f.name], arrays, prefix + _name(f)) for f in fields(kind)}
        )
    return kind(arrays[name].item()) if isinstance(kind, type) else arrays[name]
