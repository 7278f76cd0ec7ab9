"""Where compiled kernels and slow theory are kept between runs."""

import hashlib
import os
import secrets
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path


@cache
def folder_for(package: str) -> Path | None:
    """A folder that belongs to this exact source of `package`, or None if none is writable.

    Numba notices a change to a kernel's own file, but not to a kernel or constant that it takes
    from another. Naming the folder after every source file makes a stale entry impossible.
    """
    digest = hashlib.sha256()
    for name in sorted({"rng", package}):
        for root in getattr(sys.modules[name], "__path__", ()):
            for source in sorted(Path(root).rglob("*.py")):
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
