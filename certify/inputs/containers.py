"""Compressed files and archives, known by their first bytes and never by their names."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

from certify.inputs.arrow import pa
from certify.inputs.faults import Fault, blamed_on, damage_in
from certify.inputs.limits import MAX_CONTAINER_DEPTH, MAX_MEMBERS, check_unpacked
from certify.inputs.sources import is_covering_document, is_system_file
from certify.scratch.files import CHUNK, File, Scratch

_INDEX_BYTES_PER_MEMBER = 1000
_SIGNATURES = {
    "gzip": rb"\x1f\x8b\x08[\x00-\x1f]",
    "zstd": rb"\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18",
    "bzip2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    "xz": rb"\xfd7zXZ\x00",
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "tar": rb".{257}ustar(\x0000|  \x00)",
}
_DECOMPRESSORS: dict[str, Callable[[Any], Any]] = {
    "gzip": gzip.open,
    "zstd": lambda file: pa.CompressedInputStream(pa.PythonFile(file, "r"), "zstd"),
    "bzip2": bz2.open,
    "xz": lzma.open,
}


def form_of(head: bytes) -> str | None:
    """The container that starts with these 512 bytes, if any does."""
    return next((form for form, sign in _SIGNATURES.items() if re.match(sign, head, re.S)), None)


def is_office_document(entries: Collection[str]) -> bool:
    signs = ("xl/workbook.xml", "[Content_Types].xml", "META-INF/manifest.xml")
    return any(sign in entries for sign in signs)


@dataclass(frozen=True)
class Member:
    """A file with its wrappers off."""

    name: str
    file: File
    containers: tuple[str, ...] = ()
    is_workbook: bool = False


class Unpacker:
    """Unpacks one source to the scratch folder, within one allowance for all that it holds."""

    def __init__(self, source: File, scratch: Scratch) -> None:
        self.passed_over: list[str] = []
        self._packed, self._scratch = source.size, scratch
        self._unpacked = self._members = 0

    def walk(self, member: Member) -> Iterator[Member]:
        if (form := form_of(member.file.bytes_at(0, 512))) is None:
            yield member
            return
        with blamed_on(member.name):
            if len(inside := (*member.containers, form)) > MAX_CONTAINER_DEPTH:
                raise Fault(
                    f"archives are nested over {MAX_CONTAINER_DEPTH} deep. Unpack it first."
                )
            with damage_in(form):
                entries = self.entries(member.file, form)
            if form == "zip" and "xl/workbook.xml" in dict(entries):
                yield Member(member.name, member.file, member.containers, is_workbook=True)
                return
            if is_office_document(dict(entries)):
                raise Fault("this office document is not an xlsx workbook. Save it as xlsx or CSV.")
            for entry, opener in sorted(entries, key=lambda each: each[0]):
                name = f"{member.name}/{entry.removeprefix('./')}" if entry else member.name
                if is_covering_document(entry) and not is_system_file(entry):
                    self.passed_over.append(name)
                elif not is_system_file(entry):
                    file = self._scratch.write(self.unpack(opener, form))
                    yield from self.walk(Member(name, file, inside))

    def entries(self, file: File, form: str) -> list[tuple[str, Callable[[], Any]]]:
        """Each file's name, and how to open it. A compressor holds one, which has no name."""
        if form == "tar":
            tar = tarfile.TarFile(fileobj=file.open())
            self._count(len(found := list(islice(tar, MAX_MEMBERS + 1))))
            return [(e.name, partial(tar.extractfile, e)) for e in found if e.isfile()]
        if form != "zip":
            return [("", partial(_DECOMPRESSORS[form], file.open()))]
        if _index_size(file) > _INDEX_BYTES_PER_MEMBER * MAX_MEMBERS:
            self._count(MAX_MEMBERS + 1)
        self._count(len(listed := (archive := zipfile.ZipFile(file.open())).infolist()))
        # The other methods are unpacked by zipfile with no bound on memory.
        if {e.compress_type for e in listed} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise Fault("the archive uses a method other than Deflate. Unpack it first.")
        if any(entry.flag_bits & 1 for entry in listed):
            raise Fault("the archive has a password. Unpack it first.")
        return [(e.filename, partial(archive.open, e)) for e in listed if e.filename[-1:] != "/"]

    def unpack(self, opener: Callable[[], Any], form: str) -> Iterator[bytes]:
        with damage_in(form), opener() as file:
            while chunk := file.read(CHUNK):
                self._unpacked += len(chunk)
                check_unpacked(self._unpacked, self._packed)
                yield chunk

    def _count(self, members: int) -> None:
        self._members += members
        if self._members > MAX_MEMBERS:
            raise Fault(f"the archive holds over {MAX_MEMBERS:,} files. Join them, or split it.")


def _index_size(file: File) -> int:
    """What a zip's closing record says of its list of members, which zipfile loads whole."""
    tail = file.bytes_at(max(0, file.size - (1 << 17)), 1 << 17)
    end = tail.rfind(b"PK\x05\x06")
    if tail[end - 76 : end - 72] == b"PK\x06\x06":
        return int.from_bytes(tail[end - 36 : end - 28], "little")
    return int.from_bytes(tail[end + 12 : end + 16], "little") if end >= 0 else 0
