"""Statistical certification of casino games and random number generators.

The names in `__all__` are the public API, and so are those of `certify.plugins`. Everything else,
in all four packages, may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from certify.errors import InputError, JobError

if TYPE_CHECKING:
    from certify.api.audit import audit
    from certify.api.collect import collect
    from certify.api.engine import engine
    from certify.api.layout import layout
    from certify.api.monitor import monitor
    from certify.api.replay import replay, show_round
    from certify.api.report import report
    from certify.api.run import run
    from certify.api.selftest import selftest
    from certify.api.submission import submission
    from certify.api.theory import theory
    from certify.api.verify import verify
    from certify.jobs.job import Job

__all__ = [
    "InputError",
    "Job",
    "JobError",
    "audit",
    "collect",
    "engine",
    "layout",
    "monitor",
    "replay",
    "report",
    "run",
    "selftest",
    "show_round",
    "submission",
    "theory",
    "verify",
]

_HOMES = {"Job": "jobs.job", "show_round": "api.replay"}
"""Every other function has a module of its own name under `api`."""


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `certify --help` imports no numerical library.
    if name in __all__:
        return getattr(import_module(f"certify.{_HOMES.get(name, f'api.{name}')}"), name)
    raise AttributeError(f"module 'certify' has no attribute {name!r}")
