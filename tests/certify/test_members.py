"""A submission that names members of an archive."""

import gzip
import hashlib
import io
import tarfile
import threading
import zipfile

import pytest

import certify
from certify.errors import InputError
from certify.inputs.containers import Unpacker
from tests.seeds import unguessed_rng


def lines(seed, size, count=3000):
    return "".join(f"{n}\n" for n in unguessed_rng(seed).integers(0, size, count)).encode()


FILES = {"wheel.txt": lines(1, 37), "reels/reel3.txt": lines(2, 64), "README.txt": b"Our data."}


def pack(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def submit(folder, *entries):
    blocks = ["[[data]]\n" + "".join(f"{k} = '{v}'\n" for k, v in e.items()) for e in entries]
    (folder / "s.toml").write_text("\n".join(blocks))
    return folder / "s.toml"


def verified(files, out, **more):
    return certify.verify(files, out=out, report=False, workers=1, **more)


def previewed(files, **more):
    return certify.verify(files, dry_run=True, workers=1, **more)


REEL = {"file": "vendor.zip", "member": "reels/reel3.txt", "range": "0..63"}
WHEEL = {"file": "vendor.zip", "member": "wheel.txt", "range": "0..36"}


def test_a_member_has_its_own_size_and_checksums_and_the_digest_of_the_loose_file(tmp_path):
    content = FILES["reels/reel3.txt"]
    pack(tmp_path / "vendor.zip", FILES)
    (tmp_path / "loose.txt").write_bytes(content)
    sums = {"sha256": hashlib.sha256(content).hexdigest(), "md5": hashlib.md5(content).hexdigest()}
    results = verified(submit(tmp_path, REEL | sums), tmp_path / "a").results
    (file,) = results.files
    assert file.path == f"{tmp_path / 'vendor.zip'}/reels/reel3.txt"
    assert (file.size, file.checksums) == (len(content), sums)
    loose = verified(tmp_path / "loose.txt", tmp_path / "b", range="0..63").results
    assert results.digest == loose.digest
    assert "member" not in loose.plan["data"][0]


def test_the_archives_checksum_is_not_the_members(tmp_path):
    whole = hashlib.sha256(pack(tmp_path / "vendor.zip", FILES).read_bytes()).hexdigest()
    with pytest.raises(InputError, match=r"vendor.zip/reels/reel3.txt: its sha256 is"):
        previewed(submit(tmp_path, REEL | {"sha256": whole}))


def test_an_archive_is_listed_once_and_only_the_named_members_are_unpacked(tmp_path, monkeypatch):
    calls = []
    for name in ("entries", "unpack"):
        real = getattr(Unpacker, name)
        spy = lambda *given, name=name, real=real: calls.append(name) or real(*given)  # noqa: E731
        monkeypatch.setattr(Unpacker, name, spy)
    pack(tmp_path / "vendor.zip", {f"{n}.txt": lines(n, 37, 200) for n in range(30)})
    previewed(submit(tmp_path, *(WHEEL | {"member": f"{n}.txt"} for n in range(20))))
    assert (calls.count("entries"), calls.count("unpack")) == (1, 20)


@pytest.mark.parametrize(
    ("member", "fix"),
    [
        ("reels/reel4.txt", "The nearest names are: reels/reel3.txt"),
        ("REEL3.TXT", "The nearest names are: reels/reel3.txt"),
        ("cards.json", "It holds reels/reel3.txt, wheel.txt"),
    ],
)
def test_a_missing_member_is_refused_with_the_near_names(tmp_path, member, fix):
    pack(tmp_path / "vendor.zip", FILES)
    with pytest.raises(InputError, match=f"vendor.zip: it has no member {member}. {fix}"):
        previewed(submit(tmp_path, REEL | {"member": member}))


def test_only_an_archive_has_members(tmp_path):
    (tmp_path / "vendor.zip").write_bytes(gzip.compress(FILES["wheel.txt"]))
    with pytest.raises(InputError, match="not a zip or a tar"):
        previewed(submit(tmp_path, WHEEL))
    with pytest.raises(InputError, match="is a folder"):
        previewed(submit(tmp_path, WHEEL | {"file": "."}))


def test_a_name_that_the_archive_holds_twice_is_refused(tmp_path):
    pack(tmp_path / "vendor.zip", FILES | {"./wheel.txt": lines(3, 37)})
    with pytest.raises(InputError, match="several files of this name"):
        previewed(submit(tmp_path, WHEEL))


def test_a_compressed_member_of_a_compressed_tar_is_found_however_its_path_is_written(tmp_path):
    content = gzip.compress(FILES["wheel.txt"])
    with tarfile.open(tmp_path / "vendor.tgz", "w:gz") as archive:
        (entry := tarfile.TarInfo("./out/wheel.gz")).size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    own = {"file": "vendor.tgz", "member": "out\\wheel.gz", "md5": hashlib.md5(content).hexdigest()}
    (item,) = previewed(submit(tmp_path, WHEEL | own)).items
    assert item.name.endswith("vendor.tgz/out/wheel.gz")


def test_workers_unpack_the_members(tmp_path, monkeypatch):
    threads, unpack = [], Unpacker.unpack

    def watched(*given):
        threads.append(threading.current_thread().name)
        return unpack(*given)

    monkeypatch.setattr(Unpacker, "unpack", watched)
    pack(tmp_path / "vendor.zip", FILES)
    certify.verify(submit(tmp_path, REEL, WHEEL), out=tmp_path / "job", report=False, workers=2)
    assert ["Dask" in name for name in threads] == [True, True]
