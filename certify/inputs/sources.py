"""Files as sent: in a folder, at a URL, on standard input or in memory. With their checksums."""

import base64
import errno
import hashlib
import posixpath
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote, urlsplit

from certify.errors import InputError, JobError
from certify.inputs.checked import CheckedFile, seen_in
from certify.inputs.faults import Fault, blamed_on, plain
from certify.inputs.limits import MAX_MEMBERS
from certify.inputs.objects import bytes_of
from certify.scratch.files import CHUNK, File, Scratch, storage_of
from certify.scratch.workspace import Workspace
from reports.wording import plural

RECORD_SUFFIX = ".collected.json"
"""Of the record that `certify collect` leaves beside a file."""
_SILENCE = 60
"""Seconds to wait for a web server's next bytes."""
_URL = re.compile(r"[a-z][a-z0-9+.-]+(://|::)", re.I)
_SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini"}
CHECKSUM_LIST = re.compile(
    r"((.*[-_. ])?((md5|sha\d+)sums?|checksums)|checksum)(\.(txt|csv|lst))?|.*\.(md5|sha\d+)", re.I
)
_COVERING_DOCUMENTS = re.compile(
    r"(readme|licen[cs]e|(md5|sha\d+)sums?|checksums?)(\.\w+)?|.*\.(md|pdf|docx?|md5|sha\d+|toml)",
    re.I,
)


def name_of(location: str) -> str:
    """The location without a URL's credentials and query, which may be secret.

    >>> name_of("https://me:secret@example.org/a.csv?token=secret")
    'https://example.org/a.csv'
    """
    if location == "-":
        return "standard input"
    if not _URL.match(location):
        return location
    return re.split(r"[?#]", re.sub(r"(?<=://)[^/]*@", "", location))[0]


def path_of(location: str, member: str | None) -> str:
    """What the results call a file, or a member of it: vendor.zip/reels/reel3.txt."""
    return f"{name_of(location)}/{member}" if member else name_of(location)


def member_name(written: str) -> str:
    r"""One spelling for a member, whichever system packed it or named it.

    >>> member_name("./reels\\reel3.txt")
    'reels/reel3.txt'
    """
    name = written.replace("\\", "/").encode(errors="replace").decode()
    return posixpath.normpath(unicodedata.normalize("NFC", name)).lstrip("/")


def is_system_file(member: str) -> bool:
    """Whether an operating system left this in a folder or archive for its own use."""
    return any(
        part.lower() in _SYSTEM_FILES or (part.startswith((".", "~$")) and part != "..")
        for part in PurePosixPath(member).parts
    )


def is_covering_document(member: str) -> bool:
    """Whether this file's name says that it goes with the data, and is not data."""
    name = PurePosixPath(member).name
    return name.endswith(RECORD_SUFFIX) or bool(
        _COVERING_DOCUMENTS.fullmatch(name) or CHECKSUM_LIST.fullmatch(name)
    )


def files_in(location: str) -> tuple[list[str], list[str]]:
    """A folder's files, sorted, or else just this one. Then the names of its covering documents."""
    # Only a closing slash marks a remote folder: a web server calls any page with links one.
    remote = _URL.match(location) and location.endswith("/") and not _is_web(location)
    with blamed_on(name_of(location)), _reaching(location):
        if remote:
            system, root = storage_of(location)
            found = (path[len(root) :].lstrip("/") for path in system.find(root))
            # An object store marks a folder with an empty file of the folder's own name.
            files = {location + n: n for n in found if n and not n.endswith("/")}
        elif location not in ("", "-") and not _URL.match(location) and Path(location).is_dir():
            paths = (path for path in Path(location).rglob("*") if not path.is_dir())
            files = {str(path): path.relative_to(location).as_posix() for path in paths}
        else:
            return [location], []
        # By their names with forward slashes, so that Windows reads them in the same order.
        kept = sorted(
            (path for path in files if not is_system_file(files[path])), key=files.__getitem__
        )
        if len(kept) > MAX_MEMBERS:
            raise Fault(f"the folder holds over {MAX_MEMBERS:,} files. Name the ones to read.")
    documents = [name_of(path) for path in kept if is_covering_document(files[path])]
    return [path for path in kept if not is_covering_document(files[path])], documents


class Source:
    """One file. Its checksum is a task of its own, which runs while others read the file."""

    def __init__(self, location: str, workspace: Workspace, checksums: Sequence[str] = ()) -> None:
        self.name = name_of(location)
        with blamed_on(self.name), _reaching(location):
            self.file = _file_at(location, workspace)
            self.file.read(0, 1)  # so that a file which nobody can read is refused as such
            self.on_workers = workspace.reaches(self.file)
            if not self.on_workers:
                workspace.say(f"The workers cannot reach {self.name}, so this machine sends it.")
            if workspace.shared and not self.on_workers:
                self.file, self.on_workers = workspace.scratch.write(self.file.arrays()), True
        if self.on_workers and not workspace.shared:
            workspace.say(
                "The workers share no temporary folder with this machine, so rows and tallies "
                "pass through it. To spare it, name a folder or URL with --scratch."
            )
        self._sums = workspace.start(checksums_of, self.file, checksums, on_workers=self.on_workers)
        self._workspace, self._more = workspace, dict[str, str]()

    def note(self, seen: Iterable[tuple[int, int]]) -> None:
        """Takes what a task has read of this file."""
        seen_in(self.file).update(seen)

    def checksums(self) -> dict[str, str]:
        """Waits for them, and makes sure that every other task read the same bytes."""
        with blamed_on(self.name), _reaching(self.name):
            sums, hashes = self._sums()
            if isinstance(file := self.file, CheckedFile):
                file.hashes[:] = hashes
                file.confirm(file.seen)
                file.seen.clear()
                system, path = storage_of(file.url)
                if system.size(path) != file.size:
                    raise file.changed()
        return sums

    def checksum(self, kind: str) -> str:
        """Of any kind. One that was not asked for at the start takes another reading."""
        if kind not in (known := self.checksums() | self._more):
            start = partial(self._workspace.start, on_workers=self.on_workers)
            known = start(checksums_of, self.file, [kind])()[0]
            self._more |= known
        return known[kind]


class MemberSource(Source):
    """A member of an archive, in the scratch folder. It was hashed on its way there."""

    def __init__(self, name: str, file: File, sums: dict[str, str], workspace: Workspace) -> None:
        self.name, self.file, self.on_workers = name, file, workspace.shared
        self._sums, self._workspace, self._more = lambda: (sums, []), workspace, {}


def checksums_of(file: File, more: Sequence[str]) -> tuple[dict[str, str], list[int]]:
    """By name. Also, the quick hash of each section."""
    hashes = [hashlib.new(n, usedforsecurity=False) for n in dict.fromkeys(["sha256", *more])]
    file = replace(file, seen=set()) if isinstance(file, CheckedFile) else file
    for chunk in file.arrays():
        for each in hashes:
            each.update(chunk.data)
    return {e.name: e.hexdigest() for e in hashes}, [found for _, found in sorted(seen_in(file))]


def _is_web(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def _file_at(location: str, workspace: Workspace) -> File:
    """What can be read only once is copied to the scratch folder. A URL's secrets stay here."""
    scratch, public = workspace.scratch, name_of(location) == location
    if location == "-" or location in workspace.given:
        return scratch.write(
            bytes_of(workspace.given.get(location, sys.stdin and sys.stdin.buffer))
        )
    if _is_web(location):
        if public and workspace.shared and (file := workspace.start(_fetched, location, scratch)()):
            return file
        file = _download(location, scratch)
        if public:
            workspace.say(f"The workers cannot fetch {location}, so this machine sends it.")
        return file
    system, path = storage_of(location)
    if _URL.match(location) and public:
        return CheckedFile(location, system.size(path))
    # Resolved, because a name such as /dev/stdin means another file in another process.
    if not _URL.match(location) and Path(path).is_file() and Path(path).resolve().is_file():
        return CheckedFile(str(Path(path).resolve()), Path(path).stat().st_size)
    with system.open(path, "rb") if _URL.match(location) else Path(path).open("rb") as stream:
        return scratch.write(bytes_of(stream))


def _fetched(url: str, scratch: Scratch) -> File | None:
    """None if a worker fails. The client then tries, and either succeeds or finds the cause."""
    with suppress(OSError, ValueError):
        return _download(url, scratch)
    return None


def _download(url: str, scratch: Scratch) -> File:
    """The bytes as the server holds them. urllib asks for no compression, and undoes none."""
    from urllib.request import Request, urlopen

    parts = urlsplit(url)
    bare = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    request = Request(quote(bare, "%/:=&?~#+!$,;'@()*[]"), headers={"User-Agent": "certify"})
    if parts.username:
        login = unquote(f"{parts.username}:{parts.password or ''}").encode()
        request.add_unredirected_header(
            "Authorization", f"Basic {base64.b64encode(login).decode()}"
        )
    with urlopen(request, timeout=_SILENCE) as reply:
        file = scratch.write(iter(partial(reply.read, CHUNK), b""))
        if reply.length:
            raise Fault(
                f"the download broke off {plural(reply.length, 'byte')} short. Try it again."
            )
    return file


@contextmanager
def _reaching(location: str) -> Iterator[None]:
    try:
        yield
    except (Fault, InputError, JobError):
        raise
    except Exception as error:  # each storage library has errors of its own
        status = getattr(error, "status", None) if _is_web(location) else None
        if isinstance(error, FileNotFoundError) or status == 404:
            raise Fault("the file was not found. Check the name.") from None
        if getattr(error, "errno", None) == errno.ENOSPC:
            raise
        cause = getattr(error, "reason", None) or getattr(error, "strerror", None)
        # The whole message may quote the URL's secrets.
        cause = cause or (error if name_of(location) == location else type(error).__name__)
        words = f"the server answered {status} {cause}" if status else cause
        fix = "Try it again later" if (status or 0) >= 500 else "Check the name and your access"
        raise Fault(f"the file cannot be read ({plain(words, 200)}). {fix}.") from None
