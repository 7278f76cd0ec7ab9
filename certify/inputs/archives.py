"""The members of a zip or tar, by name. Only those that are asked for are unpacked."""

import difflib
import hashlib
import posixpath
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Self

from certify.inputs.checksum_lists import (
    ListCheck,
    ListedFile,
    check_lists,
    is_checksum_list,
    read_list,
)
from certify.inputs.containers import Unpacker, form_of, is_office_document
from certify.inputs.faults import Fault, blamed_on, damage_in, listed, plain
from certify.inputs.limits import MAX_CONTAINER_DEPTH
from certify.inputs.sources import is_covering_document, is_system_file, member_name
from certify.scratch.files import File, Scratch


@dataclass(frozen=True)
class UnpackedMember:
    file: File
    checksums: dict[str, str]


class Archive:
    """An open archive. It lives within one task."""

    def __init__(self, name: str, file: File, form: str, unpacker: Unpacker) -> None:
        self.name, self._form, self._unpacker = name, form, unpacker
        with damage_in(form):
            entries = [(member_name(e), opener) for e, opener in unpacker.entries(file, form)]
        self._openers, self._copies = dict(entries), Counter(entry for entry, _ in entries)
        self._checksums: dict[str, dict[str, str]] = {}
        self._kinds = {"sha256"}
        self._lists: dict[str, list[ListedFile]] | None = None
        self.members = sorted(entry for entry in self._openers if not is_system_file(entry))

    @classmethod
    def at(cls, name: str, file: File, scratch: Scratch) -> Self | None:
        """None for any other file, such as a workbook or one compressed file."""
        unpacker = Unpacker(file, scratch)
        with blamed_on(name):
            for _ in range(MAX_CONTAINER_DEPTH):
                if (form := form_of(file.bytes_at(0, 512))) is None:
                    return None
                if form in ("zip", "tar"):
                    archive = cls(name, file, form, unpacker)
                    return None if is_office_document(archive.members) else archive
                with damage_in(form), unpacker.entries(file, form)[0][1]() as stream:
                    if form_of(stream.read(512)) is None:
                        return None
                file = scratch.write(unpacker.unpack(unpacker.entries(file, form)[0][1], form))
        return None

    @property
    def data_members(self) -> list[str]:
        return [member for member in self.members if not is_covering_document(member)]

    def require(self, member: str) -> None:
        if member in self._openers:
            return
        base = posixpath.basename(member).casefold()
        near = [each for each in self.members if posixpath.basename(each).casefold() == base]
        near = near or difflib.get_close_matches(member, self.members)
        names = listed(plain(each, 200) for each in near or self.data_members) or "no data files"
        fix = f"The nearest names are: {names}" if near else f"It holds {names}"
        with blamed_on(self.name):
            raise Fault(f"it has no member {plain(member, 200)}. {fix}.")

    def unpack(self, member: str, kinds: Collection[str], scratch: Scratch) -> UnpackedMember:
        """`kinds` are the checksums to take beside SHA-256."""
        file = scratch.write(self.chunks(member, kinds))
        return UnpackedMember(file, self._checksums[member])

    def lists(self, scratch: Scratch) -> dict[str, list[ListedFile]]:
        """Its checksum lists. Once they are read, each member is hashed as they need."""
        if self._lists is None:
            names = filter(is_checksum_list, self.members)
            self._lists = {name: read_list(self.unpack(name, (), scratch).file) for name in names}
            self._kinds |= {each.kind for own in self._lists.values() for each in own}
        return self._lists

    def check_lists(self, scratch: Scratch) -> ListCheck:
        """Raises InputError on a mismatch."""
        return check_lists(self.name, self.lists(scratch), self.members, self.checksum)

    def checksum(self, member: str, kind: str) -> str:
        """The member is read if need be, but is not written anywhere."""
        if kind not in self._checksums.get(member, ()):
            for _ in self.chunks(member, [kind]):
                pass
        return self._checksums[member][kind]

    def chunks(self, member: str, kinds: Collection[str] = ()) -> Iterator[bytes]:
        hashes = {kind: hashlib.new(kind, usedforsecurity=False) for kind in {*self._kinds, *kinds}}
        with blamed_on(f"{self.name}/{member}"):
            if self._copies[member] > 1:
                raise Fault("the archive holds several files of this name. Ask for it again.")
            for chunk in self._unpacker.unpack(self._openers[member], self._form):
                for each in hashes.values():
                    each.update(chunk)
                yield chunk
        found = {kind: each.hexdigest() for kind, each in hashes.items()}
        self._checksums[member] = self._checksums.get(member, {}) | found


@dataclass(frozen=True)
class ArchiveContents:
    data_members: list[str]
    unpacked: dict[str, UnpackedMember]
    check: ListCheck


def read_archive(
    name: str, file: File, wanted: Mapping[str, Collection[str]], checked: bool, scratch: Scratch
) -> ArchiveContents | None:
    """What a worker runs, once for each archive. `wanted` gives the members to unpack, each with
    the checksums to take. If `checked`, its checksum lists must hold. None if it is no archive."""
    if (archive := Archive.at(name, file, scratch)) is None:
        return None
    for member in wanted:
        archive.require(member)
    if checked:
        archive.lists(scratch)
    unpacked = {member: archive.unpack(member, kinds, scratch) for member, kinds in wanted.items()}
    check = archive.check_lists(scratch) if checked else ListCheck()
    return ArchiveContents(archive.data_members, unpacked, check)
