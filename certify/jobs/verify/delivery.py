"""Opens the files that a job declares. An archive is opened once, however many members are read."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from certify.errors import InputError
from certify.inputs.archives import read_archive
from certify.inputs.sources import MemberSource, Source, files_in, name_of
from certify.pipeline.declaration import Declaration
from certify.scratch.workspace import Workspace


@dataclass(frozen=True)
class DeclaredFiles:
    """What one declaration names: a file, a member, or the files of a folder."""

    sources: list[Source]
    documents: list[str] = field(default_factory=list)
    """The covering documents of a folder."""


def open_declared(sets: Sequence[Declaration], workspace: Workspace) -> list[DeclaredFiles]:
    wanted: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for declared in sets:
        if declared.member:
            wanted[declared.file][declared.member].update(declared.checksums)
    members: dict[tuple[str, str], Source] = {}
    for location, own in wanted.items():
        if Path(location).is_dir():
            raise InputError(
                f"{location} is a folder, so it has no members. Leave out member, and give the "
                "whole path as file."
            )
        archive = Source(location, workspace)
        task = (read_archive, archive.name, archive.file, dict(own), workspace.scratch)
        for member, each in workspace.start(*task)().unpacked.items():
            name = f"{name_of(location)}/{member}"
            members[location, member] = MemberSource(name, each.file, each.checksums, workspace)
    found = []
    for declared in sets:
        if declared.member:
            found.append(DeclaredFiles([members[declared.file, declared.member]]))
        else:
            files, documents = files_in(declared.file)
            sources = [Source(file, workspace, [*declared.checksums]) for file in files]
            found.append(DeclaredFiles(sources, documents))
    return found
