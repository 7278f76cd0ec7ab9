"""Statistical certification of casino games and random number generators.

The names in `__all__` are the public API. Everything else, in all four packages, may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from certify.errors import InputError, JobError

if TYPE_CHECKING:
    from certify.api.batches import run
    from certify.api.files import verify
    from certify.api.issuing import report
    from certify.api.logs import audit
    from certify.api.odds import theory
    from certify.api.replaying import replay, show_round
    from certify.api.validating import selftest
    from certify.jobs.job import Job

__all__ = [
    "InputError",
    "Job",
    "JobError",
    "audit",
    "replay",
    "report",
    "run",
    "selftest",
    "show_round",
    "theory",
    "verify",
]

_HOMES = {
    "Job": "jobs.job",
    "audit": "api.logs",
    "replay": "api.replaying",
    "report": "api.issuing",
    "run": "api.batches",
    "selftest": "api.validating",
    "show_round": "api.replaying",
    "theory": "api.odds",
    "verify": "api.files",
}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `certify --help` imports no numerical library.
    if name in _HOMES:
        return getattr(import_module(f"certify.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'certify' has no attribute {name!r}")
