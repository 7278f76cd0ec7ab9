"""Opens the files that a job declares, and checks them against the checksum lists sent with them.

An archive is opened once, however many of its members are read.
"""

import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from certify.errors import InputError
from certify.inputs.archives import ArchiveContents, read_archive
from certify.inputs.checksum_lists import ListCheck, check_lists, is_checksum_list, read_list
from certify.inputs.faults import listed, plain
from certify.inputs.sources import (
    MemberSource,
    Source,
    files_in,
    is_covering_document,
    member_name,
    name_of,
)
from certify.pipeline.declaration import Declaration
from certify.scratch.files import File
from certify.scratch.workspace import Workspace
from reports.data_sets import Delivery

_FOLDERS_SEARCHED = 4
"""For a list that names a loose file: its own folder, and those above it."""


@dataclass(frozen=True)
class DeclaredFiles:
    """What one declaration names: a file, a member, or the files of a folder."""

    sources: list[Source]
    documents: list[str] = field(default_factory=list)
    """The covering documents of a folder."""


@dataclass
class Receipt:
    """What checking a job's files showed."""

    lists: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """By a file's path: the lists that give its checksum."""
    left_out: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    tested: set[str] = field(default_factory=set)
    """Names within archives and folders."""

    def add(self, place: str, check: ListCheck, tested: Collection[str]) -> None:
        """`place` is the archive or folder that `check` is of, and `tested` are files in it."""
        self.tested.update(tested)
        for name, titles in check.matched.items():
            self.lists[member_name(f"{place}/{name}")] += titles
        where = _shown([Path(place).name or place])
        for title, names in check.missing.items():
            self.gaps.append(
                f"{_shown([title])} names files that are not in {where}, so they were not tested: "
                f"{_shown(names)}."
            )
        if check.unreadable:
            self.gaps.append(f"No checksum could be read in {_shown(check.unreadable)} of {where}.")
        if check.matched and (unlisted := [name for name in tested if name not in check.matched]):
            self.gaps.append(f"No checksum list of {where} names these files: {_shown(unlisted)}.")

    def delivery(self, path: str, is_first: bool) -> Delivery | None:
        """Of the data set read from `path`. The job's first also holds what is true of them all."""
        own = member_name(path)
        paths = (own, *map(str, Path(own).parents))  # a workbook's list covers its sheets
        titles = list(dict.fromkeys(title for each in paths for title in self.lists.get(each, ())))
        left_out, gaps = (self.left_out, self.gaps) if is_first else ([], [])
        found = Delivery(checksum_lists=titles, left_out=left_out, gaps=gaps)
        return found if titles or left_out or gaps else None


def not_covered(delivery: Delivery | None) -> Iterator[str]:
    """Sentences for page one."""
    if delivery and delivery.left_out:
        yield f"These files of the vendor's were not tested: {_shown(delivery.left_out)}."
    yield from delivery.gaps if delivery else ()


def open_declared(
    sets: Sequence[Declaration], workspace: Workspace, receipt: Receipt | None = None
) -> list[DeclaredFiles]:
    """Checksum lists are checked only if there is a `receipt` to fill in."""
    members = _open_members(sets, workspace, receipt)
    found, loose, whole = [], dict[str, Source](), list[Source]()
    for declared in sets:
        if declared.member:
            found.append(DeclaredFiles([members[declared.file, declared.member]]))
            loose[declared.file] = members[declared.file, None]
            continue
        files, documents = files_in(declared.file)
        sources = [Source(file, workspace, [*declared.checksums]) for file in files]
        found.append(DeclaredFiles(sources, documents))
        whole += sources
        if files == [declared.file]:
            loose[declared.file] = sources[0]
        elif receipt:
            check_folder(declared.file, found[-1], workspace, receipt)
    if receipt:
        archives = list({source.name: source for source in whole}.values())
        none: dict[str, set[str]] = {}
        tasks = ((each.name, each.file, none, True, workspace.scratch) for each in archives)
        for source, contents in zip(archives, workspace.map(read_archive, tasks), strict=True):
            if contents:
                receipt.add(source.name, contents.check, contents.data_members)
        check_beside(loose, receipt)
    return found


def _open_members(
    sets: Sequence[Declaration], workspace: Workspace, receipt: Receipt | None
) -> dict[tuple[str, str | None], Source]:
    """By archive and member. The archive itself is under None."""
    wanted: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for declared in sets:
        if declared.member:
            wanted[declared.file][declared.member].update(declared.checksums)
    found: dict[tuple[str, str | None], Source] = {}
    for location, own in wanted.items():
        if Path(location).is_dir():
            raise InputError(
                f"{location} is a folder, so it has no members. Leave out member, and give the "
                "whole path as file."
            )
        archive = found[location, None] = Source(location, workspace)
        task = (archive.name, archive.file, dict(own), bool(receipt), workspace.scratch)
        contents: ArchiveContents | None = workspace.start(read_archive, *task)()
        if contents is None:
            raise InputError(
                f"{archive.name} is not a zip or a tar, so it has no members. Leave out member."
            )
        for member, each in contents.unpacked.items():
            name = f"{archive.name}/{member}"
            found[location, member] = MemberSource(name, each.file, each.checksums, workspace)
        if receipt:
            receipt.add(archive.name, contents.check, own)
            base = posixpath.basename(member_name(archive.name))
            receipt.left_out += [f"{base}/{e}" for e in contents.data_members if e not in own]
    return found


def check_folder(
    location: str, files: DeclaredFiles, workspace: Workspace, receipt: Receipt
) -> None:
    """Against each list in it."""
    root = name_of(location) if "://" in location else f"{Path(location)}{os.sep}"
    sources = {member_name(each.name.removeprefix(root)): each for each in files.sources}
    documents = {
        member_name(own): f"{location.rstrip('/')}/{own}"
        for own in (each.removeprefix(root) for each in files.documents)
    }

    @cache
    def source(name: str) -> Source:
        return sources.get(name) or Source(documents[name], workspace)

    if lists := {
        name: read_list(source(name).file) for name in documents if is_checksum_list(name)
    }:
        place, names = name_of(location).rstrip("/"), [*sources, *documents]
        receipt.add(place, check_lists(place, lists, names, partial(_checksum, source)), sources)


def check_beside(loose: dict[str, Source], receipt: Receipt) -> None:
    """Of files that were named one by one, against the lists near them that name them. A list may
    cover much else, so only these files are hashed."""
    folders: dict[Path, dict[str, Source]] = defaultdict(dict)
    for location, source in loose.items():
        if "://" not in location and (path := Path(location)).is_file():
            path = path.parent.resolve() / path.name
            for folder in path.parents[:_FOLDERS_SEARCHED]:
                folders[folder][member_name(str(path.relative_to(folder)))] = source
    for folder, sources in folders.items():
        lists = {}
        with suppress(OSError):
            for path in sorted(each for each in folder.iterdir() if is_checksum_list(each.name)):
                if path.is_file():
                    lists[member_name(path.name)] = read_list(File(str(path), path.stat().st_size))
        checksum_of = partial(_checksum, sources.__getitem__)
        check = check_lists(str(folder), lists, sources, checksum_of, whole=False)
        for name, titles in check.matched.items():
            receipt.lists[member_name(sources[name].name)] += titles
        others = (
            name for names in check.missing.values() for name in names if name not in receipt.tested
        )
        receipt.left_out += dict.fromkeys(e for e in others if not is_covering_document(e))


def _checksum(source: Callable[[str], Source], name: str, kind: str) -> str:
    return source(name).checksum(kind)


def _shown(names: Sequence[str]) -> str:
    return listed(plain(name, 200) for name in names)
