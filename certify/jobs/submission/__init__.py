"""Drafts a submission file from a vendor's archive or folder, for the lab to confirm.

The draft is all ASCII, because PowerShell's `>` spoils any other text.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from certify.errors import InputError
from certify.inputs import Data, Hints
from certify.inputs.archives import Archive
from certify.inputs.faults import listed, plain
from certify.inputs.reader import read_sources
from certify.inputs.sources import MemberSource, Source, files_in, name_of
from certify.jobs.submission.proposals import GuessedEntry, guess
from certify.jobs.verify.delivery import DeclaredFiles, Receipt, check_beside, check_folder
from certify.pipeline.progress import Progress
from certify.profiles import Minimum
from certify.scratch.workspace import Workspace
from reports.wording import plural

_LONGEST_NAME = 200


@dataclass(frozen=True)
class _Sent:
    name: str
    """Within the vendor's archive or folder."""
    file: str
    member: str | None
    source: Source | InputError


def draft_submission(
    location: str, minimum: Minimum, workspace: Workspace, progress: Progress
) -> str:
    receipt = Receipt()
    if not (sent := list(_files_sent(location, workspace, receipt))):
        raise InputError(
            f"{plain(name_of(location), 500)}: there are no data files in it. Check the name, or "
            "ask for it again."
        )
    lines = [*_heading(location, len(sent), receipt), "format = 1"]
    for done, each in enumerate(sent):
        progress("Drafting", done, len(sent))
        lines += ["", *_entry(each, minimum, workspace)]
    return "".join(f"{line}\n" for line in lines)


def _files_sent(location: str, workspace: Workspace, receipt: Receipt) -> Iterator[_Sent]:
    """Raises InputError if one does not match a checksum list."""
    files, documents = files_in(location)
    sources = [Source(file, workspace) for file in files]
    if is_alone := files == [location]:
        check_beside({location: sources[0]}, receipt)
    else:
        check_folder(location, DeclaredFiles(sources, documents), workspace, receipt)
    for source in sources:
        file = source.name if "://" in source.name else Path(source.name).as_posix()
        name = Path(file).name if is_alone else Path(file).relative_to(name_of(location)).as_posix()
        try:
            archive = Archive.at(source.name, source.file, workspace.scratch)
        except InputError as error:
            if is_alone:
                raise
            yield _Sent(name, file, None, error)
            continue
        if archive is None:
            yield _Sent(name, file, None, source)
            continue
        archive.lists(workspace.scratch)
        for member in archive.data_members:
            own = member if is_alone else f"{name}/{member}"
            yield _Sent(own, file, member, _unpacked(archive, member, workspace))
        receipt.add(source.name, archive.check_lists(workspace.scratch), archive.data_members)


def _unpacked(archive: Archive, member: str, workspace: Workspace) -> Source | InputError:
    try:
        own = archive.unpack(member, (), workspace.scratch)
    except InputError as error:
        return error
    return MemberSource(f"{archive.name}/{member}", own.file, own.checksums, workspace)


def _heading(location: str, count: int, receipt: Receipt) -> Iterator[str]:
    yield from _comment(
        f"A draft for {name_of(location)}, which holds {plural(count, 'data file')}. Hold each "
        "line marked CHECK against the vendor's declaration."
    )
    yield from _comment(
        "Each range is a comment, because it was only read off the data. Type the range that the "
        "vendor declares, or remove the # if they agree. Without it, that data set cannot pass."
    )
    if "://" in location or Path(location).is_absolute():
        yield from _comment("Save this file anywhere, under a name that ends in .toml.")
    else:
        yield from _comment("Its paths are relative, so save it as a .toml file in this folder:")
        yield f"#   {_ascii(str(Path.cwd()))}"
    if titles := [*dict.fromkeys(title for own in receipt.lists.values() for title in own)]:
        yield from _comment(f"Checked against {listed(titles)}: each file that was found matches.")
    else:
        yield from _comment("No list of checksums vouches for these files.")
    for gap in receipt.gaps:
        yield from _comment(f"CHECK: {gap}")
    if receipt.left_out:
        yield from _comment(f"CHECK: the list names other files too: {listed(receipt.left_out)}.")


def _entry(sent: _Sent, minimum: Minimum, workspace: Workspace) -> Iterator[str]:
    name = plain(sent.name, 10**4)[-_LONGEST_NAME:]
    keys = {"name": name, "file": sent.file} | ({"member": sent.member} if sent.member else {})
    lines = ["[[data]]", *(f"{key} = {_toml(value)}" for key, value in keys.items())]
    try:
        if isinstance(source := sent.source, InputError):
            raise source
        if re.search("[\ud800-\udfff]", sent.file):
            raise InputError("its name is not UTF-8, so no TOML file can hold it. Rename it.")
        lines.append(f"sha256 = {_toml(source.checksums()['sha256'])}")
        found = _guessed(source, minimum, workspace)
    except InputError as error:
        yield from _comment(f"CHECK: {name} cannot be read as it is, so it is left out. {error}")
        yield from (f"## {line}" for line in lines)
        return
    for remark in (found.summary, *found.remarks):
        yield from _comment(remark)
    yield from lines
    for each in found.keys:
        line = f"{each.key} = {_toml(each.value)}  # CHECK: {_ascii(each.why)}"
        yield line if each.is_set else f"# {line}"


def _guessed(source: Source, minimum: Minimum, workspace: Workspace) -> GuessedEntry:
    def read(hints: Hints) -> list[Data]:
        return read_sources(source.name, [source], (), hints, workspace)

    sets = read(Hints())
    first, *others = (guess(data, read, minimum) for data in sets)
    if any(other.keys != first.keys for other in others):
        raise InputError(
            f"It holds {len(sets):,} data sets that differ in range or shape, but an entry has "
            f"one shape for all: {listed(data.name for data in sets)}. Save each as a file."
        )
    if others:
        first.remarks.append(f"That is the first of {len(sets):,} data sets in this file.")
    return first


def _comment(text: str) -> Sequence[str]:
    return textwrap.TextWrapper(
        100,
        break_long_words=False,
        break_on_hyphens=False,
        initial_indent="# ",
        subsequent_indent="# ",
    ).wrap(_ascii(text))


def _ascii(text: str) -> str:
    return re.sub(r"[^ -~]", lambda found: ascii(found[0])[1:-1], text)


def _toml(value: Any) -> str:
    r"""
    >>> print(_toml(['caf\xe9 "1"', True, 6]))
    ["caf\u00e9 \u00221\u0022", true, 6]
    """
    if isinstance(value, list):
        return f"[{', '.join(map(_toml, value))}]"
    if not isinstance(value, str):
        return str(value).lower()

    def escaped(found: re.Match[str]) -> str:
        return f"\\u{code:04x}" if (code := ord(found[0])) < 1 << 16 else f"\\U{code:08x}"

    text = re.sub(r'[^ -~]|["\\]', escaped, value)
    return f'"{text}"'
