"""Files that any machine can name, by a path or a URL, and read by byte range."""

import errno
import io
import os
import pickle
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Generic, TypeVar, cast

import fsspec
import numpy as np

from certify.errors import JobError
from certify.interrupts import stop_if_interrupted
from rng.arrays import Bytes

CHUNK = 1 << 22
Value = TypeVar("Value")


def storage_of(url: str) -> tuple[Any, str]:
    """The file system, and the path in it. Other machines write there, so no listing is kept."""
    if "://" not in url:
        return fsspec.filesystem("file"), url
    return cast(tuple[Any, str], fsspec.url_to_fs(url, use_listings_cache=False))


@dataclass(frozen=True)
class File:
    url: str
    size: int

    def read(self, start: int, count: int) -> Bytes:
        """A fresh array of `count` bytes, or of as many as are left."""
        found = np.empty(max(0, min(count, self.size - start)), np.uint8)
        if len(found) and self._read_into(found, start) != len(found):
            raise OSError(f"the temporary file {self.url} was cut short")
        return found

    def _read_into(self, buffer: Bytes, start: int) -> int:
        if "://" not in self.url:
            with Path(self.url).open("rb") as file:
                file.seek(start)
                return file.readinto(buffer.data)
        system, path = storage_of(self.url)
        content = system.cat_file(path, start=start, end=start + len(buffer))
        buffer[: len(content)] = np.frombuffer(content, np.uint8)
        return len(content)

    def bytes_at(self, start: int, count: int) -> bytes:
        return self.read(start, count).tobytes()

    def arrays(self, start: int = 0) -> Iterator[Bytes]:
        for at in range(start, self.size, CHUNK):
            stop_if_interrupted()
            yield self.read(at, CHUNK)

    def open(self) -> IO[bytes]:
        """For libraries that want a file object."""
        return io.BufferedReader(_Seekable(self), 1 << 20)


class _Seekable(io.RawIOBase):
    def __init__(self, file: File) -> None:
        self._file, self._at = file, 0

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if (place := offset + (0, self._at, self._file.size)[whence]) < 0:
            raise OSError("a place before the start of the file")
        self._at = place
        return place

    def readinto(self, buffer: Any) -> int:
        stop_if_interrupted()
        found = self._file.read(self._at, len(buffer))
        buffer[: len(found)] = found.data
        self._at += len(found)
        return len(found)


@dataclass(frozen=True)
class Stored(Generic[Value]):
    """Stands for a value that is too bulky to pass through the client."""

    file: File

    def load(self) -> Value:
        return cast(Value, pickle.loads(self.file.read(0, self.file.size).data))


@dataclass(frozen=True)
class Scratch:
    """A job's temporary folder. Each file gets a new name, so a task that is done twice, or that
    dies half way, spoils nothing."""

    url: str

    def write(self, chunks: Iterable[Any]) -> File:
        """Takes bytes, or the memory of arrays."""
        system, path = storage_of(url := f"{self.url}/{uuid.uuid4().hex}")
        with self._named_if_full(), system.open(path, "wb") as file:
            size = 0
            for chunk in (memoryview(each) for each in chunks):
                stop_if_interrupted()
                size += file.write(chunk.cast("B")) if chunk.nbytes else 0
        return File(url, size)

    @contextmanager
    def _named_if_full(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                raise
            raise JobError(
                f"the temporary folder {self.url.rpartition('/')[0]} is full. Free some space, or "
                "choose another with --scratch or the variable TMPDIR"
            ) from error

    def put(self, value: Value) -> Stored[Value]:
        return Stored(self.write([pickle.dumps(value, pickle.HIGHEST_PROTOCOL)]))
