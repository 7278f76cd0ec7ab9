"""The draft of a submission file."""

import hashlib
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

import certify
from certify.errors import InputError
from tests.certify.test_checksum_lists import unpack
from tests.certify.test_members import FILES, lines, pack, previewed
from tests.seeds import unguessed_rng

RNG = unguessed_rng(21)


def text(rows, between=" ", head=""):
    return (head + "".join(between.join(map(str, row)) + "\n" for row in rows.tolist())).encode()


def dealt(pool, count, kept=None):
    return RNG.permuted(np.tile(pool, (count, 1)), axis=1)[:, :kept]


def misdealt(rows):
    rows[7, 1] = rows[7, 0]
    return rows


SPINS = "".join(
    f"{n + 1},2026-01-01 10:{n // 60:02}:{n % 60:02},{value}\n"
    for n, value in enumerate(RNG.integers(0, 38, 3000))
)
CARDS = np.array([rank + suit for rank in "A23456789TJQK" for suit in "cdhs"])
WITHOUT = {"no_replacement": True}
SENT = {
    "raw.bin": (RNG.bytes(40_000), {"bits": 32}),
    "wheel.txt": (lines(1, 37), {"range": "0..36"}),
    "wheel.bin": (RNG.integers(0, 37, 4000, "u1").tobytes(), {"range": "0..36", "bits": 8}),
    "wide.bin": (
        RNG.integers(1, 7, 4000).astype(">u4").tobytes(),
        {"range": "1..6", "bits": 32, "endian": "big"},
    ),
    "dice.txt": (
        text(RNG.integers(1, 7, (3000, 3))),
        {"range": "1..6", "per_draw": 3, "with_replacement": True},
    ),
    "reels/all.csv": (
        text(RNG.integers(0, [64, 72, 87], (3000, 3)), ",", "reel1,reel2,reel3\n"),
        {"range": ["0..63", "0..71", "0..86"], "columns": ["reel1", "reel2", "reel3"]},
    ),
    "keno.txt": (
        text(misdealt(dealt(np.arange(1, 81), 500, 20))),
        {"range": "1..80", "per_draw": 20} | WITHOUT,
    ),
    "sorted.csv": (
        text(np.sort(dealt(np.arange(1, 50), 500, 6)), ";"),
        {"range": "1..49", "per_draw": 6} | WITHOUT,
    ),
    "deck.txt": (text(dealt(CARDS, 200)), {"per_draw": 52} | WITHOUT),
    "long.txt": (
        text(dealt(np.arange(52), 50), "\n"),
        {"range": "0..51", "per_draw": 52} | WITHOUT,
    ),
    "six.txt": (
        text(dealt(np.arange(312) % 52, 100, 234)),
        {"range": "0..51", "per_draw": 234, "decks": 6},
    ),
    "shoe.txt": (
        text(dealt(np.arange(312), 100)),
        {"range": "0..311", "per_draw": 312, "fold": "deck-after-deck"} | WITHOUT,
    ),
    "floats.txt": (text(RNG.random((3000, 1))), {"per_draw": 1}),
    "spins.csv": (f"id,time,result\n{SPINS}".encode(), {"range": "0..37", "columns": ["result"]}),
}
CONTENTS = {name: content for name, (content, _) in SENT.items()}


def confirmed(draft):
    return re.sub(r"(?m)^# (range = )", r"\1", draft)


@pytest.fixture(scope="module")
def draft(tmp_path_factory):
    files = CONTENTS | {"README.txt": "Our data.", "empty.txt": ""}
    return certify.submission(pack(tmp_path_factory.mktemp("sent") / "vendor.zip", files))


@pytest.mark.parametrize("member", SENT)
def test_the_draft_gives_each_members_shape_and_checksum(draft, member):
    content, keys = SENT[member]
    (entry,) = (e for e in tomllib.loads(confirmed(draft))["data"] if e["member"] == member)
    known = {"name": member, "member": member, "sha256": hashlib.sha256(content).hexdigest()}
    assert entry == known | keys | {"file": entry["file"]}


def test_no_range_is_declared_until_the_lab_confirms_it(draft):
    assert not [entry for entry in tomllib.loads(draft)["data"] if "range" in entry]


def test_the_confirmed_draft_is_read_and_leaves_out_only_what_it_could_not_read(draft, tmp_path):
    assert re.search(
        r"CHECK: empty.txt cannot be read.*the file is empty", draft.replace("\n#", "")
    )
    (tmp_path / "s.toml").write_text(confirmed(draft))
    preview = previewed(tmp_path / "s.toml")
    assert len(preview.items) == len(SENT) + 2
    assert not [note for note in preview.notes if "read off the data" in note]
    assert preview.notes[-1].endswith("not tested: vendor.zip/empty.txt.")


def test_odd_names_survive_powershells_redirection(tmp_path):
    names = ['a "b" #1.txt', "wälzen/ルーレット 🎲.txt", "line\nbreak\x7f\x1b.txt", "n" * 240]
    pack(tmp_path / "é.zip", {name: lines(n, 6) for n, name in enumerate(names)})
    command = [sys.executable, "-m", "certify", "submission", "é.zip"]
    printed = subprocess.check_output(command, cwd=tmp_path)
    assert f"#   {tmp_path}\n".encode() in printed
    saved = printed.decode("cp850").replace("\n", "\r\n")
    assert {entry["member"] for entry in tomllib.loads(saved)["data"]} == set(names)
    (tmp_path / "s.toml").write_text(saved, "utf-16", newline="")
    assert len(previewed(tmp_path / "s.toml").items) == len(names)


def test_a_folder_gives_its_files_and_the_members_of_its_archives(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pack(unpack(tmp_path / "vendor", FILES) / "more.zip", {"die.txt": lines(3, 6)})
    Path("s.toml").write_text(confirmed(certify.submission("./vendor/")))
    names = [item.name for item in previewed("s.toml").items]
    assert names == ["more.zip/die.txt", "reels/reel3.txt", "wheel.txt"]


def test_a_damaged_member_does_not_stop_the_draft(tmp_path):
    path = pack(tmp_path / "v.zip", FILES)
    packed = bytearray(path.read_bytes())
    packed[500] ^= 1
    path.write_bytes(packed)
    draft = certify.submission(path)
    assert [entry["member"] for entry in tomllib.loads(draft)["data"]] == ["reels/reel3.txt"]
    assert "corrupt" in draft


def test_an_archive_without_data_is_refused(tmp_path):
    with pytest.raises(InputError, match="no data files"):
        certify.submission(pack(tmp_path / "v.zip", {"README.md": "To follow."}))


def test_the_draft_says_of_every_kind_of_data_when_there_is_too_little(tmp_path, cli):
    rng = unguessed_rng(22)
    files = {
        "enough.bin": rng.bytes(12_000_000),
        "short.bin": rng.bytes(11_999_996),
        "wheel.bin": rng.integers(0, 37, 4000, "u1").tobytes(),
        "floats.txt": text(rng.random((500, 2))),
    }
    draft = cli("submission", pack(tmp_path / "v.zip", files)).stdout
    assert sorted(re.findall("Too few: a pass needs (.*)", draft)) == [
        "1,000,000 floats.",
        "1,000,000 values.",
        "3,000,000 such words.",
    ]
