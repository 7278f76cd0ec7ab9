"""Which of the user's files stands for each that a job read: by content, by name, or in order."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from certify.errors import InputError
from certify.inputs.contents import DataFile, FileIndex, base_name, data_files, shared_ending
from certify.inputs.faults import listed
from certify.inputs.sources import RECORD_SUFFIX, member_name, name_of, path_of
from reports.data_sets import FileFacts

Place = tuple[str, str | None]
"""A file, and the member of it if one is meant."""


class ChangedInputError(Exception):
    """A vendor's file is not the one that was tested."""


@dataclass(frozen=True)
class _Tested:
    file: str
    member: str | None
    checksums: frozenset[str]
    """Its own. A folder has that of each of its files."""

    @property
    def path(self) -> str:
        return path_of(self.file, self.member)


class _Offered:
    """The user's files. Each is taken once, since two copies were two files to the job."""

    def __init__(self, files: Sequence[DataFile]) -> None:
        self.taken: set[DataFile] = set()
        self._index = FileIndex(files)

    def with_content(self, path: str, checksum: str) -> DataFile | None:
        """Not one whose archive or folder has another file under that name, which has changed."""
        namesakes = self._index.with_name(path)
        same = (
            each
            for each in self._index.with_content(checksum)
            if all(
                shared_ending(path, other.path) <= shared_ending(path, each.path)
                for other in namesakes
                if other.given == each.given
            )
        )
        return self._take(path, same)

    def with_name(self, path: str) -> DataFile | None:
        return self._take(path, self._index.with_name(path))

    def _take(self, path: str, files: Iterable[DataFile]) -> DataFile | None:
        free = [each for each in files if each not in self.taken]
        if best := max(free, key=lambda each: shared_ending(path, each.path), default=None):
            self.taken.add(best)
        return best


def matched_files(facts: Sequence[FileFacts], inputs: Sequence[str]) -> list[str]:
    """For a job that reads whole files, and no members."""
    places = [(each.path, None) for each in facts]
    found = matched(places, facts, inputs, members=False)
    return [found[place][0] for place in places]


def matched(
    places: Sequence[Place], facts: Sequence[FileFacts], inputs: Sequence[str], members: bool = True
) -> dict[Place, Place]:
    """Where each of a job's `places` is now. Raises ChangedInputError if one has changed."""
    # The plan has the records.
    inputs = [each for each in dict.fromkeys(inputs) if not each.endswith(RECORD_SUFFIX)]
    tested, files = _tested(places, facts), data_files(inputs, members)
    offered, found = _Offered(files), dict[_Tested, DataFile]()
    for each in tested:
        if len(each.checksums) == 1:
            same = offered.with_content(each.path, *each.checksums)
        else:
            same = _folder_with(each.checksums, files)
        found |= {each: same} if same else {}
    for each in tested:
        if each not in found and (namesake := offered.with_name(each.path)):
            found[each] = namesake
    used = {each.given for each in found.values()}
    left = [each for each in inputs if each not in used]
    if lacking := [each for each in tested if each not in found]:
        found |= _in_order(lacking, left, files)
    elif spare := [each for each in left if _is_plain(each, files)]:
        raise InputError(
            f"the job did not read {listed(map(name_of, spare))}. With --input, name each file "
            f"that the job read: {listed(each.path for each in tested)}"
        )
    for each, now in found.items():
        if now.sha256 and len(each.checksums) == 1 and now.sha256 not in each.checksums:
            raise ChangedInputError(
                f"{now.path} is not the {each.path} that was tested: its SHA-256 is {now.sha256}, "
                f"not {min(each.checksums)}"
            )
    return {(each.file, each.member): (now.file, now.member) for each, now in found.items()}


def inputs_of(
    facts: Sequence[FileFacts], inputs: Sequence[str], files: Sequence[DataFile]
) -> list[str]:
    """Of a bound report's `inputs`, which hold `files`: those that one part read."""
    offered, own = _Offered(files), list[str]()
    for path, checksum in {each.path: each.checksums["sha256"] for each in facts}.items():
        offered.taken.clear()  # the data sets of one archive or workbook share it
        if same := offered.with_content(path, checksum) or offered.with_name(path):
            own.append(same.given)
        else:
            own += [
                each for each in inputs if base_name(each) in PurePosixPath(member_name(path)).parts
            ][:1]
    return list(dict.fromkeys(own))


def _tested(places: Sequence[Place], facts: Sequence[FileFacts]) -> list[_Tested]:
    """A data set's path is that of its place, or lies below it."""
    own, below = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for each in facts:
        own[path := member_name(each.path)].add(each.checksums["sha256"])
        for parent in PurePosixPath(path).parents:
            below[str(parent)].add(each.checksums["sha256"])
    paths = {(file, member): member_name(f"{file}/{member or ''}") for file, member in places}
    return [_Tested(*place, frozenset(own[path] or below[path])) for place, path in paths.items()]


def _folder_with(checksums: frozenset[str], files: Sequence[DataFile]) -> DataFile | None:
    held = defaultdict[str, set[str | None]](set)
    for each in files:
        if each.file != each.given and not each.member:
            held[each.given].add(each.sha256)
    folder = next((given for given, own in held.items() if checksums == own), None)
    return DataFile(folder, None, None, folder) if folder else None


def _in_order(
    lacking: Sequence[_Tested], left: Sequence[str], files: Sequence[DataFile]
) -> dict[_Tested, DataFile]:
    """For folders that have changed, and for URLs and pipes, which are checked as they are read.
    One input stands for all the members of one archive."""
    names = list(dict.fromkeys(each.file for each in lacking))
    if len(names) != len(left):
        raise InputError(
            "name each file that the job read with --input, or the archive or folder that holds "
            f"it. Not found: {listed(each.path for each in lacking)}"
        )
    left, chosen = list(left), dict[str, str]()
    for by_name in (True, False):
        for name in (name for name in names if name not in chosen):
            if fitting := [
                each for each in left if base_name(each) == base_name(name) or not by_name
            ]:
                chosen[name] = left.pop(left.index(fitting[0]))
    whole, found = {each.file: each for each in files if not each.member}, {}
    for each in lacking:
        given = chosen[each.file]
        if _is_plain(given, files) or (given in whole and not each.member):
            found[each] = whole[given]
        else:
            found[each] = DataFile(given, each.member, None, given)
    return found


def _is_plain(given: str, files: Sequence[DataFile]) -> bool:
    """Whether it is one local file, and no archive."""
    return Path(given).is_file() and not any(each.member for each in files if each.given == given)
