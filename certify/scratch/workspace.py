"""Where work on files is done: on the workers if they can reach the files, and else here."""

import logging
import secrets
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import starmap
from pathlib import Path
from typing import Any

from certify.errors import InputError
from certify.execution import Executor
from certify.scratch.files import File, Scratch, Value, storage_of

_COMPARED = 4096


@dataclass(frozen=True)
class Workspace:
    scratch: Scratch
    executor: Executor | None = None
    shared: bool = False
    """Whether the workers can use `scratch`."""
    given: Mapping[str, Any] = field(default_factory=dict)
    """By name: the inputs that a program handed over as objects."""
    _said: set[str] = field(default_factory=set)

    @property
    def threads(self) -> int:
        return max(1, self.executor.threads) if self.executor else 1

    def map(
        self,
        function: Callable[..., Value],
        tasks: Iterable[tuple[Any, ...]],
        on_workers: bool | None = None,
    ) -> Iterator[Value]:
        """Results in order. By default, the tasks go to the workers if those can use `scratch`."""
        if self.executor and (self.shared if on_workers is None else on_workers):
            return self.executor.map(function, tasks)
        return starmap(function, tasks)

    def start(
        self, function: Callable[..., Value], *arguments: Any, on_workers: bool | None = None
    ) -> Callable[[], Value]:
        """One task, which runs beside any others. Call what this returns to wait for its result."""
        if self.executor and (self.shared if on_workers is None else on_workers):
            return cache(self.executor.start(function, arguments))
        return cache(partial(function, *arguments))

    def reaches(self, file: File) -> bool:
        """Whether every worker finds this file under the same name."""
        if self.executor is None or file.url.startswith(f"{self.scratch.url}/"):
            return self.shared
        look = partial(_size_and_start, file.url)
        return set(self.executor.ask_all(look)) == {look()} - {None}

    def say(self, words: str) -> None:
        """Tells the user, once, of work that falls to the client."""
        if self.executor and words not in self._said:
            self._said.add(words)
            logging.getLogger("certify").warning(words)


def _size_and_start(url: str) -> tuple[int, bytes] | None:
    with suppress(Exception):  # each storage library has errors of its own
        system, path = storage_of(url)
        return (size := system.size(path)), File(url, size).bytes_at(0, _COMPARED)
    return None


def _cannot_use(probe: File) -> str | None:
    scratch = Scratch(probe.url.rpartition("/")[0])
    try:
        scratch.write([probe.bytes_at(0, 1)])
    except Exception as error:
        return f"cannot use the temporary folder {scratch.url} ({type(error).__name__})"
    return None


@contextmanager
def _temporary(within: str) -> Iterator[Scratch]:
    """The name is that of an unfinished file, which an output folder may hold and still be new."""
    system, path = storage_of(url := f"{within}/.certify.{secrets.token_hex(4)}.tmp")
    if "://" not in url:
        Path(path).mkdir(0o700)
    elif "file" in system.protocol:
        system.mkdir(path)
    try:
        yield Scratch(url)
    finally:
        with suppress(Exception):
            system.rm(path, recursive=True)


@contextmanager
def workspace_for(
    executor: Executor | None,
    scratch: str | None = None,
    out: str | None = None,
    given: Mapping[str, Any] | None = None,
) -> Iterator[Workspace]:
    """In the folder `scratch`. By default, in this machine's temporary folder or else at the output
    folder, whichever the workers can reach."""
    places = [scratch or tempfile.gettempdir()]
    if out and not scratch:
        near = (str(each) for each in (Path(out), *Path(out).parents) if each.is_dir())
        places.append(out if "://" in out else next(near))
    for place in places:
        with ExitStack() as stack:
            try:
                folder = stack.enter_context(_temporary(place.rstrip("/")))
                need = partial(_cannot_use, folder.write([b"probe"]))
            except Exception as error:
                if scratch:
                    cause = getattr(error, "strerror", None) or error
                    raise InputError(f"--scratch {scratch} cannot be written: {cause}") from None
                continue
            if executor and (scratch or not any(executor.ask_all(need))):
                executor.require(need)
            elif executor:
                continue
            yield Workspace(folder, executor, executor is not None, given or {})
            return
    with _temporary(places[0]) as folder:
        yield Workspace(folder, executor, False, given or {})
