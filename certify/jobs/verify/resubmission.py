"""The declarations of a retest, from those of the attempt before and the files sent again.

This only finds the files. Whether each one's data is new or unchanged is checked once it is read.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from certify.errors import InputError
from certify.inputs.contents import DataFile, FileIndex, data_files, shared_ending
from certify.inputs.faults import listed, plain
from certify.inputs.sources import member_name
from certify.pipeline.declaration import Declaration
from certify.pipeline.plans import VerifyPlan, read_plan
from certify.pipeline.retest import unsettled
from reports.results import Results

_NO_CHECKSUMS = {"sha256": None, "sha1": None, "md5": None}


@dataclass(frozen=True)
class _EarlierFile:
    path: str
    sha256: str
    failed: bool


def resubmitted(paths: Sequence[str], plan: VerifyPlan, earlier: Results) -> list[Declaration]:
    """A file takes the place of the earlier one of its name, and the last one named wins. The
    others are looked for where they were."""
    declared = list(_one_for_each_file(plan, earlier))
    wanted = list(dict.fromkeys(file for _, file in declared))
    local = [e.file for e in plan.data if "://" not in e.file and Path(e.file).exists()]
    in_place = {member_name(each.path): each for each in data_files(local)}
    found = {each: in_place[each.path] for each in wanted if each.path in in_place}
    spare: list[DataFile] = []
    for given in paths:
        matches = _matches(wanted, sent := _without_archives(data_files([given])))
        found |= {
            before: now
            for before, now in matches.items()
            if not (before.failed and before in found and now.sha256 == before.sha256)
        }
        spare += [each for each in sent if each not in matches.values()]
    unfixed = [e for e in wanted if e.failed and (e not in found or _is_old(found[e], e))]
    old = {each.sha256 for each in in_place.values()}
    if len(new := [each for each in spare if each.sha256 not in old]) == len(unfixed) == 1:
        found[unfixed[0]] = spare.pop(spare.index(new[0]))
    read = {each.file for each in found.values()}  # page one names what is left of these archives
    if spare := [each for each in spare if each.file not in read]:
        raise InputError(
            f"--carry-over: attempt {earlier.id} has no file like {listed(e.path for e in spare)}. "
            "Give each new file the name of the one that it replaces, or write a submission file."
        )
    if missing := [each.path for each in wanted if each not in found]:
        raise InputError(
            f"--carry-over: these files of attempt {earlier.id} were not found: {listed(missing)}. "
            "Name them too, or the archive or folder that holds them."
        )
    return [_moved(each, file, found[file]) for each, file in declared]


def files_that_failed(earlier: Results) -> list[str]:
    failed = unsettled(earlier, read_plan(earlier.kind, earlier.plan))
    return [each.file.path for each in earlier.data_sets if each.file and each.name in failed]


def _one_for_each_file(
    plan: VerifyPlan, earlier: Results
) -> Iterator[tuple[Declaration, _EarlierFile]]:
    """A whole folder or archive is declared again file by file, so that one file can change."""
    failed, files = unsettled(earlier, plan), dict[str, _EarlierFile]()
    for data in earlier.data_sets:
        if data.file:
            path = member_name(_without_sheet(data.file.path, dict(data.details).get("Sheet")))
            fails = data.name in failed or (path in files and files[path].failed)
            files[path] = _EarlierFile(path, data.file.checksums["sha256"], fails)
    for declared in plan.data:
        path = member_name(declared.path)
        if path in files:
            yield declared, files[path]
            continue
        inside = [e for name, e in files.items() if path == "." or name.startswith(f"{path}/")]
        if declared.member:  # an archive within the archive
            yield declared, _EarlierFile(path, inside[0].sha256, any(e.failed for e in inside))
        else:
            bare = declared.model_copy(update={"name": None, **_NO_CHECKSUMS})
            yield from ((bare, each) for each in inside)


def _without_sheet(path: str, sheet: str | None) -> str:
    """One of several sheets has a path below its workbook's. An only sheet has its workbook's own.

    >>> _without_sheet("v/reels.xlsx/reel 3", "reel 3"), _without_sheet("v/a.xlsx", "a.xlsx")
    ('v/reels.xlsx', 'v/a.xlsx')
    """
    book, _, last = path.rpartition("/")
    return book if book and plain(last) == sheet and not last.lower().endswith(".xlsx") else path


def _without_archives(files: Sequence[DataFile]) -> list[DataFile]:
    """Their members stand for them."""
    archives = {each.file for each in files if each.member}
    return [each for each in files if each.member or each.file not in archives]


def _is_old(now: DataFile, before: _EarlierFile) -> bool:
    return now.sha256 == before.sha256 or member_name(now.path) == before.path


def _matches(
    wanted: Sequence[_EarlierFile], sent: Sequence[DataFile]
) -> dict[_EarlierFile, DataFile]:
    """By name, and then by content. Of two namesakes, a new file goes to the one that failed."""
    index = FileIndex(sent)
    pairs = [
        (shared_ending(before.path, now.path), before.failed, before, now)
        for before in wanted
        for now in (*index.with_name(before.path), *index.with_content(before.sha256))
    ]
    found: dict[_EarlierFile, DataFile] = {}
    taken: set[DataFile] = set()
    for *_, before, now in sorted(pairs, key=lambda pair: pair[:2], reverse=True):
        if before not in found and now not in taken:
            found[before] = now
            taken.add(now)
    return found


def _moved(declared: Declaration, before: _EarlierFile, now: DataFile) -> Declaration:
    stale = {} if now.sha256 == before.sha256 else _NO_CHECKSUMS
    return declared.model_copy(update={"file": now.file, "member": now.member, **stale})
