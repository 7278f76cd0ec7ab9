"""Statistical certification of casino games and random number generators.

The names in `__all__` are the public API. Everything else, in all four packages, may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from certify.errors import InputError, JobError

if TYPE_CHECKING:
    from certify.api import Job, run, theory

__all__ = ["InputError", "Job", "JobError", "run", "theory"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `certify --help` imports no numerical library.
    if name in __all__:
        return getattr(import_module("certify.api"), name)
    raise AttributeError(f"module 'certify' has no attribute {name!r}")
