"""Where compiled kernels and slow theory are kept between runs."""

import hashlib
import os
import secrets
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType

from platformdirs import user_cache_path


def source_files(package: ModuleType) -> list[Path]:
    """A package's code and data, or a lone module's file. The order is the same on any system."""
    if not hasattr(package, "__path__"):
        return [Path(file)] if (file := getattr(package, "__file__", None)) else []
    return [
        path
        for root in map(Path, package.__path__)
        for path in sorted(root.rglob("*"), key=lambda path: path.parts)
        if path.is_file()
        and not any(part.startswith((".", "__pycache__")) for part in path.relative_to(root).parts)
    ]


@cache
def folder_for(package: str) -> Path | None:
    """A folder that belongs to this exact source of `package`, or None if none is writable.

    Numba notices a change to a kernel's own file, but not to a kernel or constant that it takes
    from another. Naming the folder after every source file makes a stale entry impossible.
    """
    digest = hashlib.sha256()
    for name in sorted({"rng", package}):
        for source in source_files(sys.modules[name]):
            digest.update(source.read_bytes())
    # Numba leaves this setting out of its own key.
    digest.update(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    home = Path(os.environ.get("CERTIFY_CACHE") or user_cache_path("certify"))
    folder = home / f"{package}-{digest.hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def load(path: Path, label: bytes) -> bytes | None:
    """What was stored under this label, or None if the file is missing, damaged or another's."""
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, data = stored[:32], stored[32:]
    return data if checksum == hashlib.sha256(label + data).digest() else None


def store(path: Path, label: bytes, data: bytes) -> None:
    """The file is replaced in one step, so several processes can share a cache without a lock."""
    draft = path.with_suffix(f".{os.getpid()}-{secrets.token_hex(4)}")
    with suppress(OSError):  # a full or read-only cache only costs time
        try:
            draft.write_bytes(hashlib.sha256(label + data).digest() + data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
