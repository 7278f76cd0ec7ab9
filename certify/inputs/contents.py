"""The data files under a user's paths, each with its own SHA-256, to be found by content."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path, PurePosixPath

from certify.errors import InputError
from certify.inputs.archives import Archive
from certify.inputs.sources import files_in, member_name, name_of, path_of
from certify.scratch.files import File
from certify.scratch.workspace import workspace_for


@dataclass(frozen=True)
class DataFile:
    """`file` and `member` are as a `Declaration` takes them."""

    file: str
    member: str | None
    sha256: str | None
    """None for what can be read only once or only over a network, and for what is damaged."""
    given: str
    """The user's path that holds it."""

    @property
    def path(self) -> str:
        return path_of(self.file, self.member)


class FileIndex:
    """Finds data files by name or by content. Each list keeps the order of `files`."""

    def __init__(self, files: Sequence[DataFile]) -> None:
        self._by_name = defaultdict[str, list[DataFile]](list)
        self._by_content = defaultdict[str | None, list[DataFile]](list)
        for each in files:
            self._by_name[base_name(each.path)].append(each)
            self._by_content[each.sha256].append(each)

    def with_name(self, path: str) -> list[DataFile]:
        """Those with the same name as `path`, in any folder or archive."""
        return self._by_name[base_name(path)]

    def with_content(self, sha256: str) -> list[DataFile]:
        return self._by_content[sha256]


def data_files(paths: Sequence[str], members: bool = True) -> list[DataFile]:
    """Each file, and each file in each folder. An archive is listed itself, and is followed by its
    `members`, which are hashed in place. Covering documents in either are left out."""
    found = []
    for given in dict.fromkeys(paths):
        for file in [given] if "://" in given else files_in(given)[0]:
            found.append(DataFile(file, None, checksum := _checksum_of(file), given))
            if members and checksum:
                found += [DataFile(file, name, own, given) for name, own in _members_of(file)]
    return found


def base_name(path: str) -> str:
    return PurePosixPath(member_name(name_of(path))).name


def shared_ending(one: str, other: str) -> int:
    """How many parts two paths share, from their ends.

    >>> shared_ending("old.zip/reels/3.txt", "/mail/new.zip/reels/3.txt")
    2
    """
    ends = (member_name(path).split("/")[::-1] for path in (one, other))
    return len([*takewhile(lambda pair: pair[0] == pair[1], zip(*ends, strict=False))])


def _checksum_of(path: str) -> str | None:
    if "://" not in path and Path(path).is_file():
        with suppress(OSError), Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def _members_of(path: str) -> Iterator[tuple[str, str | None]]:
    """Damage is left for the job to report, if it reads that file."""
    with workspace_for(None) as workspace, suppress(InputError):
        archive = Archive.at(path, File(path, Path(path).stat().st_size), workspace.scratch)
        if archive is None:
            return
        for member in archive.data_members:
            checksum = None
            with suppress(InputError):
                checksum = archive.checksum(member, "sha256")
            yield member, checksum
