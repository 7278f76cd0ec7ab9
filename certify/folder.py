"""The output folder. Every file in it appears whole or not at all."""

import io
import os
import re
import secrets
import shutil
import threading
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, Any
from urllib.parse import urlsplit
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import fsspec
import numpy as np

from certify import locks
from certify.errors import InputError
from rng.battery import Tally

PLAN, RESULTS = "plan.json", "results.json"
_TALLIES, _WORKING_ROWS = "tallies", "work"
_LABEL = "format and name"
_LARGEST_TALLY = 1 << 28
_DAMAGE = (BadZipFile, zlib.error, ValueError, EOFError, NotImplementedError, RuntimeError)


@dataclass(frozen=True)
class Folder:
    url: str
    """An absolute path, so that workers elsewhere agree on it, or a URL that fsspec knows."""
    mark: str | None = None
    """The name of a file that only this job's own folder holds: see `marked`."""

    @classmethod
    def at(cls, location: str | os.PathLike[str] | None) -> "Folder":
        """With no location, a new name under runs/. Nothing is created yet."""
        if location is None:
            location = Path("runs", f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}")
        name = re.sub(
            r"^file://(/(?=[A-Za-z]:/))?", "", os.fspath(location)
        )  # as in file:///C:/out
        if not name:
            raise InputError("the folder's name is empty")
        if "://" not in name:
            return cls(str(Path(name).expanduser().absolute()))
        if "@" in urlsplit(name).netloc or "?" in name:
            raise InputError(
                "a folder's URL is recorded, so it cannot hold credentials or a query. Put those "
                "in the environment."
            )
        return cls(name.rstrip("/"))

    @property
    def local(self) -> Path | None:
        return None if "://" in self.url else Path(self.url)

    def path(self, name: str) -> str:
        return f"{self.url}/{name}"

    def names(self, within: str = "") -> list[str]:
        """Of what lies directly in the folder, less locks and unfinished files."""
        system, root = self._open()
        folder = f"{root}/{within}".rstrip("/")
        try:
            if system.isfile(root):
                raise InputError(f"{self.url} is a file, not a folder")
            listed = system.ls(folder or "/", detail=False)
        except (FileNotFoundError, NotADirectoryError):
            return []
        # An object store marks a folder with an empty object, whose key is the folder's own.
        inside = (path for path in listed if path != f"{folder}/")
        names = (path.rstrip("/").rpartition("/")[2] for path in inside)
        return sorted(name for name in names if name != locks.LOCK and not _is_draft(name))

    def out_of_reach(self) -> str | None:
        """For a worker, once the job has begun: why it cannot use this folder, if it cannot."""
        try:
            if self.holds(self.mark or PLAN) and (not self.local or os.access(self.local, os.W_OK)):
                return None
            cause = "it is not there, is read-only, or is another folder at the same path"
        except Exception as error:  # each storage library has errors of its own
            cause = type(error).__name__
        return f"cannot reach {self.url} ({cause}). Put --out on storage that all workers share"

    def check_unused(self) -> None:
        with self._writable():
            if self.names():
                raise InputError(
                    f"{self.url} is in use: it already holds files, and nothing is ever "
                    "overwritten. Choose another --out, or go on with its job with --resume."
                )

    def check_writable(self) -> None:
        """As far as that can be told without writing."""
        if self.local:
            nearest = _nearest_existing(self.local)
            if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
                raise InputError(
                    f"{self.url} cannot be written: {nearest} is no folder that you may write in. "
                    "Choose another --out."
                )

    @contextmanager
    def locked(self) -> Iterator[threading.Event]:
        """Creates the folder. The event is set if the lock is ever lost."""
        with ExitStack() as stack:
            with self._writable():
                if self.local:
                    self.local.mkdir(parents=True, exist_ok=True)
                lock = locks.file_lock(self.local) if self.local else locks.lease(*self._open())
                try:
                    lost = stack.enter_context(lock)
                except locks.HeldError:
                    raise InputError(f"{self.url} is in use by a job that is running now") from None
            yield lost

    @contextmanager
    def marked(self) -> Iterator["Folder"]:
        """A worker's machine may have a folder of its own at the same path, which it must leave
        alone. A URL is the same everywhere. The mark is named as a draft, so `sweep` removes it."""
        if not self.local:
            yield self
            return
        (mark := self.local / f".running.{secrets.token_hex(4)}.tmp").touch()
        try:
            yield Folder(self.url, mark.name)
        finally:
            with suppress(OSError):
                mark.unlink()

    def sweep(self) -> None:
        """Removes what a killed job left half written. Only for the holder of the lock."""
        for path in self.local.rglob(".*.tmp") if self.local else ():
            if _is_draft(path.name) and not path.is_dir():
                path.unlink(missing_ok=True)

    def withdraw(self) -> None:
        """Removes the plan and the blocks. Only for the job that wrote them all."""
        self._remove(_WORKING_ROWS, _TALLIES, PLAN)

    def remove_working_rows(self) -> None:
        self._remove(_WORKING_ROWS)

    def _remove(self, *names: str) -> None:
        system, root = self._open()
        for name in filter(self.holds, names):
            system.rm(f"{root}/{name}", recursive=True)

    def free_bytes(self) -> int | None:
        """None for an object store, which does not say."""
        if not self.local:
            return None
        return shutil.disk_usage(_nearest_existing(self.local)).free

    @contextmanager
    def writing(self, name: str, durable: bool = False) -> Iterator[IO[bytes]]:
        """A `durable` file reaches the disk before it takes its name. Blocks need not: they are
        checked before they are used again."""
        if not self.local:
            system, root = self._open()
            # An object store shows an upload only once it is committed.
            upload = system.open(f"{root}/{name}", "wb", autocommit=False)
            try:
                with upload:
                    yield upload
            except BaseException:
                upload.discard()
                raise
            upload.commit()
            return
        final = self.local / name
        draft = final.with_name(f".{final.name}.{secrets.token_hex(4)}.tmp")
        final.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                yield file
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            draft.replace(final)
        finally:
            with suppress(OSError):
                draft.unlink()

    def write(self, name: str, data: bytes, durable: bool = True) -> None:
        with self.writing(name, durable) as file:
            file.write(data)

    def reading(self, name: str) -> IO[bytes]:
        if self.local:
            return (self.local / name).open("rb")
        system, root = self._open()
        file: IO[bytes] = system.open(f"{root}/{name}", "rb")
        return file

    def read(self, name: str) -> bytes:
        with self.reading(name) as file:
            return file.read()

    def holds(self, name: str) -> bool:
        system, root = self._open()
        return bool(system.exists(f"{root}/{name}"))

    def write_tally(self, block: str, tally: Tally) -> None:
        self._write_arrays(_TALLIES, block, tally, ZIP_DEFLATED)

    def read_tally(self, block: str) -> Tally | None:
        """None if it is missing or damaged."""
        return self._read_arrays(_TALLIES, block)

    def write_working_rows(self, block: str, rows: Tally) -> None:
        self._write_arrays(_WORKING_ROWS, block, rows, ZIP_STORED)

    def read_working_rows(self, block: str) -> Tally | None:
        return self._read_arrays(_WORKING_ROWS, block)

    def _write_arrays(self, within: str, block: str, arrays: Tally, compression: int) -> None:
        """The file holds its block's name, so that it cannot stand in for another block's."""
        # As numpy.savez_compressed does, but at the quickest level.
        with (
            self.writing(f"{within}/{block}.npz") as file,
            ZipFile(file, "w", compression, compresslevel=1) as archive,
        ):
            for key, array in (arrays | {_LABEL: np.array(f"1 {block}")}).items():
                with archive.open(f"{key}.npy", "w") as entry:
                    np.save(entry, array, allow_pickle=False)

    def _read_arrays(self, within: str, block: str) -> Tally | None:
        try:
            packed = self.read(f"{within}/{block}.npz")
            with ZipFile(io.BytesIO(packed)) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > _LARGEST_TALLY:
                    return None
            arrays = dict(np.load(io.BytesIO(packed), allow_pickle=False))
        except (FileNotFoundError, *_DAMAGE):
            return None
        return arrays if str(arrays.pop(_LABEL, "")) == f"1 {block}" else None

    def _open(self) -> tuple[Any, str]:
        if self.local:
            return fsspec.filesystem("file"), self.url
        try:
            # Other machines write here too, so no listing may be remembered.
            system, root = fsspec.url_to_fs(self.url, use_listings_cache=False)
        except ImportError:
            extra = ' Install the "s3" extra.' if self.url.startswith("s3") else ""
            raise InputError(
                f"{self.url}: the package for this storage is missing.{extra}"
            ) from None
        except ValueError as error:
            raise InputError(f"{self.url}: {error}") from None
        return system, root

    @contextmanager
    def _writable(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except Exception as error:  # each storage library has errors of its own
            cause = getattr(error, "strerror", None) or error
            raise InputError(
                f"{self.url} cannot be written: {cause}. Choose another --out."
            ) from None


def _nearest_existing(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if each.exists())


def _is_draft(name: str) -> bool:
    return name.startswith(".") and name.endswith(".tmp") and name[-13:-12] == "."
