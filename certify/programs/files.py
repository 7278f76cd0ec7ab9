"""The command that a user gave, and the hashes of the files that make up its program."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from certify.errors import InputError
from certify.programs.running import DEFAULT_TIMEOUT, Launch
from reports.data_sets import FileFacts
from reports.programs import Program

_MOST_FILES, _LONGEST_TIMEOUT = 10_000, 86_400
_CHANGING = {".git", "__pycache__"}


def launch_of(command: Sequence[str | os.PathLike[str]], timeout: float | None) -> Launch:
    if isinstance(command, str):
        raise InputError('give the command as a list of words, such as ["node", "adapter.js"]')
    if not (words := tuple(os.fspath(word) for word in command)):
        raise InputError("give the program's command after --, as in: -- node adapter.js")
    if not all(
        word.encode(errors="replace").decode() == word and "\0" not in word for word in words
    ):
        raise InputError("the command is not valid UTF-8 text")
    if not shutil.which(words[0]):
        advice = "Check its name"
        if Path(words[0]).is_file():
            advice = f"Name its interpreter first, or make it executable and write ./{words[0]}"
        elif " " in words[0]:
            advice = "No shell is used, so give each word by itself, without quotes round them all"
        raise InputError(f"{words[0]} is no program that can be started. {advice}.")
    if timeout is not None and not 0 < timeout <= _LONGEST_TIMEOUT:
        raise InputError(f"--timeout must be above 0 and at most {_LONGEST_TIMEOUT:,} seconds")
    return Launch(words, str(Path.cwd()), timeout or DEFAULT_TIMEOUT)


def program_of(launch: Launch, artifacts: Sequence[str]) -> Program:
    """Its files are the executable, each word of the command that names a file, and `artifacts`."""
    first, *others = launch.command
    named = (word for word in others if os.path.isfile(word))  # noqa: PTH113, as a word may be long
    paths = dict.fromkeys([str(shutil.which(first)), *named, *_files_in(artifacts)])
    if len(paths) > _MOST_FILES:
        raise InputError(
            f"--artifact: that is over {_MOST_FILES:,} files. Name an archive of them."
        )
    try:
        return Program(command=list(launch.command), files=[*map(facts_of, paths)])
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}") from None


def facts_of(path: str) -> FileFacts:
    with Path(path).open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
        name = path.encode(errors="replace").decode()
        return FileFacts(path=name, size=file.tell(), checksums={"sha256": checksum})


def _files_in(artifacts: Sequence[str]) -> Iterator[str]:
    for name in artifacts:
        if (path := Path(name)).is_dir():
            inside = (each for each in sorted(path.rglob("*")) if each.is_file())
            yield from (str(e) for e in inside if _CHANGING.isdisjoint(e.relative_to(path).parts))
        elif path.is_file():
            yield name
        else:
            raise InputError(f"--artifact {name}: there is no such file or folder")


def changed_file(launch: Launch, program: Program) -> str | None:
    """For a worker, or the end of a job: which file is not the one that was hashed, if any."""
    for at, file in enumerate(program.files):
        path = file.path
        if not at and not Path(launch.command[0]).parent.parts:
            path = shutil.which(launch.command[0]) or path
        try:
            if facts_of(str(Path(launch.folder, path))).checksums != file.checksums:
                return f"has another {file.path} than the one that was hashed at the start"
        except OSError as error:
            return f"cannot read {file.path} from {launch.folder}: {error.strerror}"
    return None
