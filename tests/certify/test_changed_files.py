"""A report's checksum is that of the bytes that were tested."""

import hashlib
import os
import tarfile
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import certify
from certify.execution import connect
from certify.inputs import Hints
from certify.inputs.checked import CheckedFile
from certify.inputs.sources import checksums_of
from tests.certify.inputs.savers import data_sets_at

BYTES = np.random.default_rng(61).bytes(300_001)


def overwrite(path, content):
    """In place, and with the file's times put back."""
    times = path.stat()
    with path.open("r+b") as file:
        file.write(content)
        file.truncate()
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


def flipped(at):
    changed = bytearray(BYTES)
    changed[at] ^= 0x80
    return bytes(changed)


def meddler(path, **contents):
    """Progress that overwrites the file at each stage that starts with one of these words."""

    def progress(stage, done, total):
        if (content := contents.pop(stage.split()[0], None)) is not None:
            overwrite(path, content)

    return progress


@pytest.fixture
def raw(tmp_path):
    (tmp_path / "raw.bin").write_bytes(BYTES)
    return tmp_path / "raw.bin"


@pytest.fixture
def checked(raw):
    file = CheckedFile(str(raw), len(BYTES))
    sums, file.hashes[:] = checksums_of(file, ())
    assert sums == {"sha256": hashlib.sha256(BYTES).hexdigest()}
    return file


@pytest.mark.parametrize(
    ("start", "count"), [(0, 0), (0, 300_001), (262_143, 2), (65_536, 196_608), (300_000, 1)]
)
def test_any_stretch_of_an_unchanged_file_is_read(checked, start, count):
    assert checked.read(start, count).tobytes() == BYTES[start : start + count]


def test_any_change_is_seen(raw, checked):
    swapped = BYTES[65_536:131_072] + BYTES[:65_536] + BYTES[131_072:]
    for content in (*map(flipped, [*range(8), 262_143, 262_144, 300_000]), swapped, BYTES[:-1]):
        overwrite(raw, content)
        with pytest.raises(certify.InputError, match="changed while"):
            checked.read(0, len(BYTES))
    raw.unlink()
    with pytest.raises(certify.InputError, match="no longer there"):
        checked.read(0, 1)


@pytest.mark.parametrize("remote", [False, True])
def test_a_raw_file_that_is_changed_and_changed_back_gets_no_verdict(raw, tmp_path, remote):
    progress = meddler(raw, Testing=flipped(-9), Judging=BYTES)
    with connect(1, None) as cluster, pytest.raises(certify.InputError, match="changed while"):
        certify.verify(
            raw,
            out=tmp_path / "out",
            progress=progress,
            scheduler=cluster._client if remote else None,
        )
    assert not (tmp_path / "out/results.json").exists()


@pytest.mark.parametrize("stages", [("Playing", "Sampling"), ("Sampling", "Judging")])
def test_a_source_that_is_changed_and_changed_back_gets_no_verdict(raw, tmp_path, stages):
    progress = meddler(raw, **dict(zip(stages, (flipped(9), BYTES), strict=True)))
    with pytest.raises(certify.InputError, match="changed while"):
        certify.run(games="roulette", source=raw, out=tmp_path / "out", progress=progress)


def test_a_file_that_grows_while_it_is_read_is_refused(tmp_path):
    (path := tmp_path / "dice.txt").write_text("1\n2\n3\n")
    lines = ["4\n"]

    def append(done, total):
        with path.open("a") as file:
            file.write(lines.pop() if lines else "")

    with pytest.raises(certify.InputError, match="changed while it was being read"):
        data_sets_at(str(path), Hints(range=(1, 6)), tmp_path, append)


def as_parquet(path, values):
    pq.write_table(pa.table({"value": values}), path)


def as_text(path, values):
    path.write_text("\n".join(map(str, values)))


def as_zip(path, values):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("dice.txt", "\n".join(map(str, values)))


def as_tar(path, values):
    (text := path.with_suffix(".txt")).write_text("\n".join(map(str, values)))
    with tarfile.open(path, "w") as archive:
        archive.add(text, "dice.txt")


def as_xlsx(path, values):
    book = openpyxl.Workbook()
    for value in values:
        book.active.append([value])
    book.save(path)


@pytest.mark.parametrize("save", [as_text, as_parquet, as_zip, as_tar, as_xlsx])
def test_a_file_that_is_swapped_between_its_reading_and_its_checksum_gets_no_verdict(
    tmp_path, monkeypatch, save
):
    save(path := tmp_path / "sent", [1, 1, 1, 2] * 9)
    save(other := tmp_path / "other", [3, 3, 3, 4] * 9)
    size, honest = max(path.stat().st_size, other.stat().st_size), path.read_bytes()
    if save is not as_parquet:  # which must end with its signature, and is of one size anyway
        overwrite(other, other.read_bytes().ljust(size, b"\0"))
        honest = honest.ljust(size, b"\0")
    overwrite(path, other.read_bytes())

    def of_the_honest_file(file, more):
        overwrite(path, honest)
        return checksums_of(file, more)

    monkeypatch.setattr("certify.inputs.sources.checksums_of", of_the_honest_file)
    with pytest.raises(certify.InputError, match="changed while"):
        data_sets_at(str(path), Hints(range=(1, 6)), tmp_path)
