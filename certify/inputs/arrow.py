"""pyarrow, loaded on first use. It takes a while to import, and most commands never need it."""

import importlib
from typing import Any, TypeAlias

Arrow: TypeAlias = Any
"""An Arrow array."""


class _Lazy:
    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        found = vars(self)[name] = getattr(importlib.import_module(self._module), name)
        return found


pa, pc, pq, arrow_csv = (_Lazy(f"pyarrow{n}") for n in ("", ".compute", ".parquet", ".csv"))
arrow_json = _Lazy("pyarrow.json")
