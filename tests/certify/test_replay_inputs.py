"""A replay takes the vendor's archive or folder as it came."""

import hashlib

import pytest

import certify
from certify.errors import InputError
from certify.inputs.contents import data_files
from tests.certify.test_checksum_lists import CHANGED, GNU, unpack
from tests.certify.test_members import FILES, REEL, WHEEL, lines, pack, submit, verified

pytestmark = pytest.mark.slow

LOOSE = {"die.txt": lines(5, 6)}


def differences(job, *inputs):
    return certify.replay(job, inputs=inputs, workers=1).differences


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """Two members and a loose file."""
    folder = unpack(tmp_path_factory.mktemp("sent"), LOOSE)
    pack(folder / "vendor.zip", FILES)
    entries = submit(folder, REEL, WHEEL, {"file": "die.txt", "range": "0..5"})
    return verified(entries, folder / "job").folder


def test_each_file_and_member_is_listed_with_its_own_checksum(tmp_path):
    packed = pack(unpack(tmp_path, LOOSE) / "v.zip", FILES).read_bytes()
    expected = [
        ("die.txt", None, LOOSE["die.txt"]),
        ("v.zip", None, packed),
        *(("v.zip", name, FILES[name]) for name in ("reels/reel3.txt", "wheel.txt")),
    ]
    assert [(each.file, each.member, each.sha256) for each in data_files([str(tmp_path)])] == [
        (str(tmp_path / file), member, hashlib.sha256(content).hexdigest())
        for file, member, content in expected
    ]


def test_the_files_may_be_renamed_unpacked_or_packed(job, tmp_path):
    loose = unpack(tmp_path, {"x": LOOSE["die.txt"]}) / "x"
    assert differences(job, loose, pack(tmp_path / "renamed.zip", FILES)) == []
    assert differences(job, unpack(tmp_path / "folder", FILES | LOOSE)) == []
    assert differences(job, pack(tmp_path / "all.zip", FILES | LOOSE)) == []


def test_each_member_is_taken_from_the_archive_that_has_it_unchanged(job, tmp_path):
    fix = pack(tmp_path / "fix.zip", {"reels/reel3.txt": FILES["reels/reel3.txt"]})
    assert differences(job, pack(tmp_path / "vendor.zip", CHANGED | LOOSE), fix) == []


SWAPPED = {"wheel.txt": FILES["reels/reel3.txt"], "reels/reel3.txt": FILES["wheel.txt"]}


@pytest.mark.parametrize("files", [CHANGED, SWAPPED], ids=["changed", "swapped"])
def test_a_changed_member_is_a_difference(job, tmp_path, files):
    (difference,) = differences(job, pack(tmp_path / "new.zip", files | LOOSE))
    assert "new.zip/reels/reel3.txt is not the" in difference


def test_a_file_that_no_input_holds_is_asked_for(job, tmp_path):
    with pytest.raises(InputError, match=r"Not found: \S+die.txt$"):
        differences(job, pack(tmp_path / "vendor.zip", FILES))


@pytest.mark.parametrize("save", [pack, unpack])
def test_a_whole_archive_or_folder_may_move(tmp_path, save):
    sent = save(tmp_path / "sent", FILES | {"SHA256SUMS": GNU})
    job = verified(sent, tmp_path / "job", range="0..63").folder
    moved = sent.rename(tmp_path / "moved")
    assert differences(job, moved) == []
    assert differences(job, save(moved, CHANGED)) != []


def test_the_parts_of_a_bound_report_find_their_own_files(job, tmp_path):
    other = unpack(tmp_path / "other", {"a.txt": lines(6, 10), "b.txt": lines(7, 10)})
    second = verified(other, tmp_path / "second", range="0..9").folder
    certify.report([job, second], out=tmp_path / "bound")
    moved, archive = other.rename(tmp_path / "moved"), pack(tmp_path / "v.zip", FILES | LOOSE)
    assert differences(tmp_path / "bound", moved, archive) == []
    (difference,) = differences(tmp_path / "bound", moved, pack(archive, CHANGED | LOOSE))
    assert "v.zip/reels/reel3.txt is not the" in difference
