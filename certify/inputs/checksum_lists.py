"""Lists of checksums that come with a vendor's files, as the usual tools write them.

A name in a list is only looked up among the files that came. It is never opened.
"""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field

from certify.errors import InputError
from certify.inputs.faults import listed, plain
from certify.inputs.limits import MAX_LINE_BYTES
from certify.inputs.sources import CHECKSUM_LIST, is_system_file, member_name
from certify.inputs.text import encoding_of
from certify.scratch.files import File
from reports.wording import plural

_KINDS = {32: "md5", 40: "sha1", 56: "sha224", 64: "sha256", 96: "sha384", 128: "sha512"}
_HEX = "|".join(f"[0-9a-f]{{{digits}}}" for digits in _KINDS)
_LABEL = r"(?:md5|sha-?[12]?-?(?:1|224|256|384|512))"
_BETWEEN = r'[ \t,;:=|"]+'
_FORMS = [
    re.compile(form, re.I | re.M)
    for form in (
        # BSD's tools, and OpenSSL
        rf"^\\?{_LABEL} ?\((?P<name>.+)\) ?= ?(?P<hex>{_HEX})$",
        # certutil, in any language. Before Windows 10 it put a space after each byte.
        rf"^(?=.*{_LABEL}).*? (?:of(?: file)?|von|der Datei|de|di|van|för) (?P<name>.+?) ?:\n"
        r"(?P<hex>(?:[0-9a-f]{2} ?){16,64})$",
        # PowerShell's Format-List, which wraps a long path
        rf"^Hash *: (?P<hex>{_HEX})\nPath *: (?P<name>.+(?:\n +\S.*)*)",
        # GNU's tools, and PowerShell's table or CSV
        rf'^ *\\?(?:"?{_LABEL}{_BETWEEN})?"?(?P<hex>{_HEX})(?:{_BETWEEN}\*?(?P<name>.*?)"?)?$',
        # By hand
        rf'^(?!#|sha3-|blake|ripemd) *"?(?P<name>.+?){_BETWEEN}(?P<hex>{_HEX})"?$',
    )
]

ChecksumOf = Callable[[str, str], str]
"""Takes a file's name and the kind of checksum."""


@dataclass(frozen=True)
class ListedFile:
    name: str | None
    """None if the list gives none, or PowerShell cut it short."""
    kind: str
    checksum: str


@dataclass
class ListCheck:
    """What the lists of one archive or folder showed, short of a mismatch."""

    matched: dict[str, list[str]] = field(default_factory=dict)
    """By file: the lists that give its checksum."""
    missing: dict[str, list[str]] = field(default_factory=dict)
    """By list: the names in it that no file has."""
    unreadable: list[str] = field(default_factory=list)
    """The lists in which no checksum was found."""


def is_checksum_list(name: str) -> bool:
    return bool(CHECKSUM_LIST.fullmatch(posixpath.basename(name)))


def read_list(file: File) -> list[ListedFile]:
    text = file.bytes_at(0, MAX_LINE_BYTES).decode(encoding_of(file) or "utf-8", "replace")
    return list(listed_in(text))


def listed_in(text: str) -> Iterator[ListedFile]:
    """
    >>> [(each.name, each.kind) for each in listed_in(f"{'0' * 32} *a b.txt")]
    [('a b.txt', 'md5')]
    """
    lines = (line.rstrip() for line in text.removeprefix("\ufeff").splitlines())
    text = "\n".join(line for line in lines if len(line) < 2000)
    for form in _FORMS:
        for found in form.finditer(text):
            checksum = found["hex"].replace(" ", "").lower()
            name = re.sub(r"\n +", "", found["name"] or "").strip()
            is_cut = name in ("", "-") or name.endswith(("...", "\u2026"))
            if kind := _KINDS.get(len(checksum)):
                yield ListedFile(None if is_cut else member_name(name), kind, checksum)
        text = form.sub("", text)


def check_lists(
    place: str,
    lists: dict[str, list[ListedFile]],
    names: Collection[str],
    checksum_of: ChecksumOf,
    whole: bool = True,
) -> ListCheck:
    """Raises InputError on a mismatch. `names` are those of the files in the archive or folder
    `place`. Unless they are the `whole` of it, a list that names none of them is of other files."""
    check, wrong, index = ListCheck(), list[tuple[str, str, ListedFile]](), _Names(names, whole)
    for title, entries in lists.items():
        placed, unplaced = index.place(title, entries)
        if whole and unplaced:
            named = {name for name, _ in placed} | lists.keys()
            others = [name for name in names if name not in named]
            placed, unplaced = _placed_by_content(placed, unplaced, others, checksum_of)
            if cut := [each for each in unplaced if each.name is None]:
                raise InputError(
                    f"{plain(place, 500)}: no file has the checksum {cut[0].checksum}, which "
                    f"{plain(title, 200)} gives without a whole name. A file has changed or is "
                    "missing; ask for the files again."
                )
        if not (placed or whole):
            continue
        check.unreadable += [] if entries else [title]
        for name, entry in placed:
            if checksum_of(name, entry.kind) != entry.checksum:
                wrong.append((name, title, entry))
            elif title not in check.matched.setdefault(name, []):
                check.matched[name].append(title)
        if missing := [each.name for each in unplaced if each.name]:
            check.missing[title] = list(dict.fromkeys(missing))
    if wrong:
        raise _mismatch(place, wrong, checksum_of)
    return check


class _Names:
    """Finds the file that a line means. A list may have been made in another folder, or on a
    system that ignores letter case."""

    def __init__(self, names: Collection[str], whole: bool) -> None:
        self._names = set(names)
        self._loosely: dict[str, list[str]] = defaultdict(list)
        self._by_base: dict[str, list[str]] = defaultdict(list)
        for name in names:
            self._loosely[name.casefold()].append(name)
            if whole:
                self._by_base[_base(name)].append(name)

    def place(
        self, title: str, entries: Sequence[ListedFile]
    ) -> tuple[list[tuple[str, ListedFile]], list[ListedFile]]:
        """The entries that name a file, each with it, and then the others."""
        folder, stem = posixpath.dirname(title), posixpath.splitext(title)[0]
        # A list that names itself was hashed while it was being written.
        others = (e for e in entries if _base(e.name) != _base(title))
        entries = [each for each in others if not is_system_file(_base(each.name))]
        meant: dict[str | None, str] = {}
        for written in {each.name for each in entries if each.name}:
            if (own := member_name(f"{folder}/{written}")) in self._names:
                meant[written] = own
        # Of C:/out/a.txt and C:/out/old/a.txt, only the shorter can be a.txt.
        taken = set(meant.values())
        inexact = dict.fromkeys(e.name for e in entries if e.name and e.name not in meant)
        for written in sorted(inexact, key=len):
            if near := next((e for e in self._near(folder, written) if e not in taken), None):
                taken.add(meant.setdefault(written, near))
        if len(entries) == 1 and not meant and stem in self._names:  # as with a.txt.sha256
            meant[entries[0].name] = stem
        placed = [(meant[each.name], each) for each in entries if each.name in meant]
        return placed, [each for each in entries if each.name not in meant]

    def _near(self, folder: str, written: str) -> Iterator[str]:
        # Many tools store a zip's names in UTF-8 without saying so, and they read as code page 437.
        forms = (unicodedata.normalize(form, written) for form in ("NFC", "NFD"))
        spellings = [written, *(each.encode().decode("cp437") for each in forms)]
        for spelling in dict.fromkeys([*spellings, *re.split(_BETWEEN, written)]):
            parts = spelling.casefold().split("/")
            ends = ["/".join(parts[start:]) for start in range(len(parts))]
            beside = [self._loosely.get(member_name(f"{folder}/{e}").casefold(), []) for e in ends]
            for found in (*beside, self._by_base.get(parts[-1], [])):
                yield from found if len(found) == 1 else ()


def _base(name: str | None) -> str:
    return posixpath.basename(name or "").casefold()


def _placed_by_content(
    placed: Sequence[tuple[str, ListedFile]],
    unplaced: Sequence[ListedFile],
    others: Sequence[str],
    checksum_of: ChecksumOf,
) -> tuple[list[tuple[str, ListedFile]], list[ListedFile]]:
    """For a file that was renamed, or whose name the list does not give."""
    kinds = {each.kind for each in unplaced}
    known = {checksum_of(name, kind): name for name in others for kind in kinds}
    found = [(known[each.checksum], each) for each in unplaced if each.checksum in known]
    return [*placed, *found], [each for each in unplaced if each.checksum not in known]


def _mismatch(
    place: str, wrong: Sequence[tuple[str, str, ListedFile]], checksum_of: ChecksumOf
) -> InputError:
    name, title, entry = wrong[0]
    words = (
        f"{plain(posixpath.join(place, name), 500)}: its {entry.kind} is "
        f"{checksum_of(name, entry.kind)}, but {plain(title, 200)} gives {entry.checksum}."
    )
    if others := [*dict.fromkeys(plain(other, 200) for other, *_ in wrong if other != name)]:
        words += f" So it is with {plural(len(others), 'more file')}: {listed(others)}."
    return InputError(f"{words} This is not what the vendor described; ask for it again.")
