"""The output folder. Every file in it appears whole or not at all."""

import io
import os
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import fsspec
import numpy as np

from certify.errors import InputError
from rng.battery import Tally

PLAN, RESULTS, REPORT = "plan.json", "results.json", "report.pdf"
_LABEL = "format and name"
_LARGEST_TALLY = 1 << 28


@dataclass(frozen=True)
class Folder:
    url: str
    """An absolute path, so that workers elsewhere agree on it, or a URL that fsspec knows."""

    @classmethod
    def unused(cls, out: str | os.PathLike[str] | None) -> "Folder":
        """A folder that a job may claim. Nothing is created yet."""
        if out is None:
            out = Path("runs", f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}")
        name = os.fspath(out)
        if not name:
            raise InputError("--out is empty. Name a folder, or leave the flag out.")
        folder = cls(name.rstrip("/") if "://" in name else str(Path(name).expanduser().absolute()))
        try:
            system, root = folder._open()
            if system.isfile(root):
                raise InputError(f"{name} is a file. --out takes a new or empty folder.")
            if system.exists(root) and system.ls(root, detail=False):
                raise folder._in_use()
        except (OSError, ImportError, ValueError) as error:
            raise error if isinstance(error, InputError) else folder._unwritable(error) from None
        return folder

    def claim(self, plan: str) -> None:
        """Write the plan. Of two jobs that race for a folder, only one can create that file."""
        system, root = self._open()
        try:
            system.makedirs(root, exist_ok=True)
            with system.open(f"{root}/{PLAN}", "xb") as file:
                file.write(plan.encode())
        except FileExistsError:
            raise self._in_use() from None
        except OSError as error:
            raise self._unwritable(error) from None

    def path(self, name: str) -> str:
        return f"{self.url}/{name}"

    @contextmanager
    def writing(self, name: str) -> Iterator[IO[bytes]]:
        system, root = self._open()
        if "file" not in system.protocol:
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
        final = Path(root, name)
        draft = final.with_name(f".{final.name}.{secrets.token_hex(4)}.tmp")
        final.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                yield file
            draft.replace(final)
        finally:
            with suppress(OSError):
                draft.unlink()

    def write(self, name: str, data: bytes) -> None:
        with self.writing(name) as file:
            file.write(data)

    def reading(self, name: str) -> IO[bytes]:
        system, root = self._open()
        file: IO[bytes] = system.open(f"{root}/{name}", "rb")
        return file

    def read(self, name: str) -> bytes:
        system, root = self._open()
        return bytes(system.cat_file(f"{root}/{name}"))

    def write_tally(self, name: str, tally: Tally) -> None:
        """It holds its own name, so that it cannot stand in for another block's."""
        packed = io.BytesIO()
        label = np.array(f"1 {name}")
        np.savez_compressed(packed, allow_pickle=False, **tally, **{_LABEL: label})
        self.write(f"tallies/{name}.npz", packed.getvalue())

    def read_tally(self, name: str) -> Tally | None:
        """None if it is missing or damaged."""
        try:
            packed = io.BytesIO(self.read(f"tallies/{name}.npz"))
            if sum(entry.file_size for entry in ZipFile(packed).infolist()) > _LARGEST_TALLY:
                return None
            packed.seek(0)
            tally = dict(np.load(packed, allow_pickle=False))
        except (
            FileNotFoundError,
            BadZipFile,
            zlib.error,
            ValueError,
            EOFError,
            NotImplementedError,
        ):
            return None
        return tally if str(tally.pop(_LABEL, "")) == f"1 {name}" else None

    def holds_plan(self) -> bool:
        system, root = self._open()
        return bool(system.exists(f"{root}/{PLAN}"))

    def _open(self) -> tuple[Any, str]:
        if "://" not in self.url:
            return fsspec.filesystem("file"), self.url
        system, root = fsspec.url_to_fs(self.url)
        return system, root

    def _in_use(self) -> InputError:
        return InputError(
            f"{self.url} is in use: it already holds files, and nothing is ever overwritten. "
            "Choose another --out."
        )

    def _unwritable(self, error: Exception) -> InputError:
        cause = getattr(error, "strerror", None) or error
        return InputError(f"{self.url} cannot be written: {cause}. Choose another --out.")
