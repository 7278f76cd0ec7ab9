"""Files as sent: local, remote or on standard input, with their checksums."""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path, PurePosixPath
from typing import IO, Any

from certify.inputs.faults import Fault, plain
from certify.inputs.limits import MAX_MEMBERS
from certify.inputs.streams import ByteStream, chunks_of
from certify.interrupts import stop_if_interrupted

Progress = Callable[[int, int], None]

_URL = re.compile(r"[a-z][a-z0-9+.-]+(://|::)", re.I)
_SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini"}
_COVERING_DOCUMENTS = re.compile(
    r"(readme|licen[cs]e|(md5|sha\d+)sums?|checksums?)(\.\w+)?|.*\.(md|pdf|docx?|md5|sha\d+|toml)",
    re.I,
)


def name_of(location: str) -> str:
    """The location without a URL's credentials and query, which may be secret.

    >>> name_of("https://me:secret@example.org/a.csv?token=secret")
    'https://example.org/a.csv'
    """
    if location == "-":
        return "standard input"
    if not _URL.match(location):
        return location
    return re.split(r"[?#]", re.sub(r"(?<=://)[^/]*@", "", location))[0]


def is_system_file(member: str) -> bool:
    """Whether an operating system left this in a folder or archive for its own use."""
    return any(
        part.lower() in _SYSTEM_FILES or (part.startswith((".", "~$")) and part != "..")
        for part in PurePosixPath(member).parts
    )


def is_covering_document(member: str) -> bool:
    """Whether this file's name says that it goes with the data, and is not data."""
    return bool(_COVERING_DOCUMENTS.fullmatch(PurePosixPath(member).name))


def files_in(location: str) -> list[str] | None:
    """A folder's files, sorted, or None if this is not a folder."""
    try:
        if _URL.match(location):
            return _remote_files(location)
        folder = Path(location)
        if location == "-" or not location or not folder.is_dir():
            return None
        files = []
        for path in folder.rglob("*"):
            if not path.is_dir() and not is_system_file(path.relative_to(folder).as_posix()):
                files.append(str(path))
            if len(files) > MAX_MEMBERS:
                raise Fault(f"the folder holds over {MAX_MEMBERS:,} files. Name the ones to read.")
    except (OSError, ValueError) as error:
        raise _unreachable(error, location) from None
    return sorted(files)


def _remote_files(location: str) -> list[str] | None:
    # Only a closing slash marks a remote folder: a web server calls any page with links one.
    if not location.endswith("/") or location.lower().startswith("http"):
        return None
    import fsspec

    try:
        system, root = fsspec.url_to_fs(location)
        members = [path[len(root) :].lstrip("/") for path in system.find(root)]
    except Exception as error:
        raise _unreachable(error, location) from None
    return sorted(location + member for member in members if not is_system_file(member))


class Source:
    """One file, hashed as it is read."""

    def __init__(
        self, location: str, progress: Progress | None = None, checksums: Sequence[str] = ()
    ) -> None:
        self.name = name_of(location)
        self.size = 0
        self._location = location
        self._progress = progress
        self._total = 0
        self._hashes = [
            hashlib.new(n, usedforsecurity=False) for n in dict.fromkeys(["sha256", *checksums])
        ]
        self._reader = self._chunks()
        self.stream = ByteStream(self._hashed(), self._plain_file())

    def checksums(self) -> dict[str, str]:
        self.stream.drain()
        return {hashed.name: hashed.hexdigest() for hashed in self._hashes}

    def close(self) -> None:
        self._reader.close()

    def _plain_file(self) -> Path | None:
        if self._location == "-" or _URL.match(self._location):
            return None
        # Resolved, because a name such as /dev/stdin means another file in another process.
        path = Path(self._location)
        return path.resolve() if path.is_file() and path.resolve().is_file() else None

    def _hashed(self) -> Iterator[bytes]:
        for chunk in self._reader:
            stop_if_interrupted()
            self.size += len(chunk)
            for hashed in self._hashes:
                hashed.update(chunk)
            if self._progress:
                self._progress(self.size, self._total)
            yield chunk

    def _chunks(self) -> Generator[bytes, None, None]:
        try:
            with self._open() as file:
                yield from chunks_of(file)
        except Fault:
            raise
        except Exception as error:  # Each of fsspec's back ends has errors of its own.
            raise _unreachable(error, self._location) from None

    def _open(self) -> AbstractContextManager[Any]:
        if self._location == "-":
            return nullcontext(sys.stdin.buffer)
        if not _URL.match(self._location):
            path = Path(self._location)
            self._total = path.stat().st_size
            return _unchanging(path) if path.is_file() else path.open("rb")
        import fsspec

        system, inner = fsspec.url_to_fs(self._location)
        # Streaming works with web servers that do not serve parts of a file.
        options = {"block_size": 0} if self._location.lower().startswith("http") else {}
        file: AbstractContextManager[Any] = system.open(inner, "rb", **options)
        self._total = getattr(file, "size", None) or 0
        return file


@contextmanager
def _unchanging(path: Path) -> Iterator[IO[bytes]]:
    """What is read is what is hashed in any case. But if the file is still being written, that is
    the checksum of no file that anyone could replay."""
    with path.open("rb") as file:
        before = os.fstat(file.fileno())
        yield file
        after = os.fstat(file.fileno())
    if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
        raise Fault("the file changed while it was being read. Use a copy that nothing writes to.")


def _unreachable(error: Exception, location: str) -> Fault:
    if isinstance(error, FileNotFoundError):
        return Fault("the file was not found. Check the name.")
    if isinstance(error, ImportError) or name_of(location) == location:
        cause = plain(getattr(error, "strerror", None) or error, 200)
    else:
        cause = type(error).__name__  # Its message may quote the URL's secrets.
    return Fault(f"the file cannot be read ({cause}). Check the name and your access to it.")
