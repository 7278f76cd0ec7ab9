"""Compressed files and archives, known by their first bytes and never by their names."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from certify.errors import InputError
from certify.inputs.faults import Fault, blamed_on, plain
from certify.inputs.limits import (
    FREE_EXPANSION_BYTES,
    MAX_CONTAINER_DEPTH,
    MAX_EXPANSION,
    MAX_MEMBERS,
)
from certify.inputs.sources import Source, is_covering_document, is_system_file
from certify.inputs.streams import ByteStream, chunks_of

_INDEX_BYTES_PER_MEMBER = 1000
_SIGNATURES = {
    "gzip": rb"\x1f\x8b\x08[\x00-\x1f]",
    "zstd": rb"\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18",
    "bzip2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    "xz": rb"\xfd7zXZ\x00",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "tar": rb".{257}ustar(\x0000|  \x00)",
}


def _zstd(stream: Any) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(pa.PythonFile(stream, "r"), "zstd")


_DECOMPRESSORS: dict[str, Callable[[Any], Any]] = {
    "gzip": lambda stream: gzip.GzipFile(fileobj=stream, mode="rb"),
    "zstd": _zstd,
    "bzip2": bz2.BZ2File,
    "xz": lzma.LZMAFile,
}


@dataclass(frozen=True)
class Member:
    """A file with its wrappers off. It must be read before the next is asked for."""

    name: str
    stream: ByteStream
    containers: tuple[str, ...] = ()
    workbook: Path | None = None


@contextmanager
def damage_in(form: str) -> Iterator[None]:
    """Libraries meet a corrupt file with errors of every type."""
    try:
        yield
    except (Fault, InputError):
        raise
    except BaseException as error:
        # A panic in a library written in Rust is not an Exception.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise Fault(
            f"the {form} data is cut short, corrupt or locked ({plain(error, 120)}). "
            "Ask for the file again."
        ) from None


def _index_size(path: Path) -> int:
    """What a zip's closing record says of its list of members, which zipfile loads whole."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - (1 << 17)))
        tail = file.read()
    end = tail.rfind(b"PK\x05\x06")
    if tail[end - 76 : end - 72] == b"PK\x06\x06":
        return int.from_bytes(tail[end - 36 : end - 28], "little")
    return int.from_bytes(tail[end + 12 : end + 16], "little") if end >= 0 else 0


class Unpacker:
    """Walks one source, within one allowance for all that it unpacks to."""

    def __init__(self, source: Source, scratch: Path) -> None:
        self.passed_over: list[str] = []
        self._source = source
        self._scratch = scratch
        self._unpacked = 0
        self._members = 0

    def __iter__(self) -> Iterator[Member]:
        return self._walk(Member(self._source.name, self._source.stream))

    def _walk(self, member: Member) -> Iterator[Member]:
        with blamed_on(member.name):
            head = member.stream.peek(512)
            form = next((f for f, sign in _SIGNATURES.items() if re.match(sign, head, re.S)), None)
            if form is None:
                yield member
                return
            inside = (*member.containers, form)
            if len(inside) > MAX_CONTAINER_DEPTH:
                raise Fault(
                    f"archives are nested over {MAX_CONTAINER_DEPTH} deep. Unpack it first."
                )
            if form == "zip":
                yield from self._zip(member, inside)
            elif form == "tar":
                yield from self._tar(member, inside)
            else:
                stream = self._unpack(partial(_DECOMPRESSORS[form], member.stream), form)
                yield from self._walk(Member(member.name, stream, inside))
            # A compressor's own checksum comes last.
            member.stream.drain()

    def _zip(self, member: Member, inside: tuple[str, ...]) -> Iterator[Member]:
        path = member.stream.as_file(self._scratch)
        if _index_size(path) > _INDEX_BYTES_PER_MEMBER * MAX_MEMBERS:
            self._count(MAX_MEMBERS + 1)
        with damage_in("zip"):
            archive = zipfile.ZipFile(path)
        with archive:
            # The other methods are unpacked by zipfile with no bound on memory.
            if {e.compress_type for e in archive.infolist()} - {
                zipfile.ZIP_STORED,
                zipfile.ZIP_DEFLATED,
            }:
                raise Fault("the archive uses a method other than Deflate. Unpack it first.")
            if "xl/workbook.xml" in archive.namelist():
                yield Member(member.name, member.stream, member.containers, path)
                return
            if {"[Content_Types].xml", "META-INF/manifest.xml"} & set(archive.namelist()):
                raise Fault("this office document is not an xlsx workbook. Save it as xlsx or CSV.")
            entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
            self._allow(sum(entry.file_size for entry in entries))
            self._count(len(entries))
            for entry in entries:
                name = f"{member.name}/{entry.filename}"
                if entry.filename.endswith("/") or not self._is_data(entry.filename, name):
                    continue
                if entry.flag_bits & 1:
                    raise Fault("the archive has a password. Unpack it first.")
                stream = self._unpack(partial(archive.open, entry), "zip")
                yield from self._walk(Member(name, stream, inside))

    def _tar(self, member: Member, inside: tuple[str, ...]) -> Iterator[Member]:
        path = member.stream.as_file(self._scratch)
        with path.open("rb") as file:
            with damage_in("tar"):
                archive = tarfile.TarFile(fileobj=file)
                entries = []
                for entry in archive:
                    self._count(1)
                    entries.append(entry)
            for entry in sorted(entries, key=lambda entry: entry.name):
                name = f"{member.name}/{entry.name.removeprefix('./')}"
                if entry.isfile() and self._is_data(entry.name, name):
                    stream = self._unpack(partial(archive.extractfile, entry), "tar")
                    yield from self._walk(Member(name, stream, inside))

    def _is_data(self, entry: str, name: str) -> bool:
        if is_system_file(entry):
            return False
        if is_covering_document(entry):
            self.passed_over.append(name)
        return not is_covering_document(entry)

    def _unpack(self, opener: Callable[[], Any], form: str) -> ByteStream:
        def chunks() -> Iterator[bytes]:
            with damage_in(form), opener() as file:
                for chunk in chunks_of(file):
                    self._unpacked += len(chunk)
                    self._allow(self._unpacked)
                    yield chunk

        return ByteStream(chunks())

    def _allow(self, size: int) -> None:
        if size > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * self._source.size):
            raise Fault(
                f"the file unpacks to over {MAX_EXPANSION} times its size, which random data "
                "never does. If it is genuine, unpack it first."
            )

    def _count(self, members: int) -> None:
        self._members += members
        if self._members > MAX_MEMBERS:
            raise Fault(f"the archive holds over {MAX_MEMBERS:,} files. Join them, or split it.")
