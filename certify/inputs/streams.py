"""Bytes that pass once, in chunks, with a look ahead."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol

from certify.inputs.data import new_file

CHUNK = 1 << 18
"""Small enough that a chunk and its values stay in the processor's cache."""


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


def chunks_of(file: Readable) -> Iterator[bytes]:
    while chunk := file.read(CHUNK):
        yield chunk


class ByteStream:
    """`path` names the local file that these bytes come from, if there is one."""

    closed = False

    def __init__(self, chunks: Iterable[bytes], path: Path | None = None) -> None:
        self.path = path
        self._chunks = iter(chunks)
        self._ahead = b""

    def peek(self, size: int) -> bytes:
        parts, held = [self._ahead] if self._ahead else [], len(self._ahead)
        while held < size and (chunk := next(self._chunks, None)) is not None:
            parts.append(chunk)
            held += len(chunk)
        self._ahead = b"".join(parts)
        return self._ahead[:size]

    def read(self, size: int, /) -> bytes:
        taken = self.peek(size)
        self._ahead = self._ahead[size:]
        return taken

    def close(self) -> None:
        """Decompressors close what they read from, but the stream's owner still needs it."""

    def __iter__(self) -> Iterator[bytes]:
        return chunks_of(self)

    def drain(self) -> int:
        return sum(map(len, self))

    def as_file(self, scratch: Path) -> Path:
        """For formats that keep their index at the end. It is always a copy, because the file at
        `path` may no longer hold the bytes that were hashed."""
        path = new_file(scratch)
        with path.open("wb") as file:
            file.writelines(self)
        return path
