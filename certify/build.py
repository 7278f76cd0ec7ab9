"""Which certify this is."""

import hashlib
import platform
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from certify.catalogue import method_version
from rng import stream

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
    return (
        f"certify {_version()} (code {code}), stream {stream.VERSION}, methods {method_version()}"
    )


def versions() -> dict[str, str]:
    ours = {"certify": _version(), "python": platform.python_version()}
    return ours | {library: version(library) for library in _LIBRARIES}


@cache
def _version() -> str:
    return version("certify-gaming")
