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
from certify.inputs import Hints, read_data, streams
from certify.inputs.checked import CheckedFile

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
    file = CheckedFile(raw)
    with raw.open("rb") as opened:
        assert b"".join(file.record(streams.chunks_of(opened))) == BYTES
    return file


@pytest.mark.parametrize(
    ("start", "count"), [(0, 0), (0, 300_001), (65_535, 2), (65_536, 65_536), (300_000, 1)]
)
def test_any_stretch_of_an_unchanged_file_is_read(checked, start, count):
    assert checked.read(start, count).tobytes() == BYTES[start : start + count]


def test_any_change_is_seen(raw, checked):
    swapped = BYTES[65_536:131_072] + BYTES[:65_536] + BYTES[131_072:]
    for content in (*map(flipped, [*range(8), 65_535, 65_536, 300_000]), swapped, BYTES[:-1]):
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
        read_data(str(path), Hints(range=(1, 6)), tmp_path, append)


def as_parquet(path, values):
    pq.write_table(pa.table({"value": values}), path)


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


@pytest.mark.parametrize("save", [as_parquet, as_zip, as_tar, as_xlsx])
def test_a_file_that_is_read_by_seeking_gives_the_values_that_were_hashed(
    tmp_path, monkeypatch, save
):
    save(path := tmp_path / "sent", [1, 1, 1, 2])
    save(other := tmp_path / "other", [3, 4, 5, 6])
    checksum, as_file = hashlib.sha256(path.read_bytes()).hexdigest(), streams.ByteStream.as_file

    def swapped_once_hashed(stream, scratch):
        found = as_file(stream, scratch)
        overwrite(path, other.read_bytes())
        return found

    monkeypatch.setattr(streams.ByteStream, "as_file", swapped_once_hashed)
    (data,) = read_data(str(path), Hints(range=(1, 6)), tmp_path / "scratch")
    assert data.checksums["sha256"] == checksum
    assert (data.rows.read(0, 4).ravel() + 1).tolist() == [1, 1, 1, 2]
