"""Paths and URLs, as the public functions take them."""

import os
from typing import Any, TypeAlias

Location: TypeAlias = str | os.PathLike[str]


def several(values: Any) -> list[Any]:
    """A lone name is one name, not a sequence of letters."""
    return [values] if isinstance(values, str | os.PathLike) else list(values)
