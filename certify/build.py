"""Which certify this is."""

import hashlib
import platform
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from rng import outcomes, raw, stream

METHOD_VERSION = 2
"""Raised whenever a statistical test is added, or corrected in a way that changes its p-value."""
_OF_LOGS = ("account", "channel", "clock", "history", "seat", "stake", "time")
METHOD_CHANGES: dict[str, int] = {
    **outcomes.METHOD_CHANGES,
    **raw.METHOD_CHANGES,
    **{f"luck-by-{group}": 2 for group in _OF_LOGS},
    **dict.fromkeys(("jackpot-hits", "refunded-groups", "log-cards", "log-ranks"), 2),
}
"""By test id: the method version that added or last changed it, if later than the first."""
RETURNS_AS_PLAYED = 2
"""From this method version on, a log's returns are held against the players' own play. That changed
the RTP tests, and their figures, only in games with choices."""
_LIBRARIES = ("cryptography", "distributed", "numba", "numpy", "pyarrow", "scipy")


@cache
def source_hash(*packages: str) -> str:
    digest = hashlib.sha256()
    for package in packages:
        for path in sorted(Path(str(files(package))).rglob("*")):
            if path.suffix in (".py", ".typ", ".toml", ".json"):
                digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:12]


def identity() -> str:
    """Every worker's must equal the client's."""
    code = source_hash("certify", "games", "reports", "rng")
    return f"certify {_version()} (code {code}), stream {stream.VERSION}"


def versions() -> dict[str, str]:
    ours = {"certify": _version(), "python": platform.python_version()}
    return ours | {library: version(library) for library in _LIBRARIES}


@cache
def _version() -> str:
    return version("certify-gaming")
