"""Lists of checksums that come with a vendor's files."""

import hashlib

import pytest

import certify
from certify.errors import InputError
from tests.certify.test_members import FILES, REEL, WHEEL, lines, pack, previewed, submit, verified

CHANGED = FILES | {"reels/reel3.txt": lines(9, 64)}


def listing(line, kind="sha256", head="", files=FILES):
    rows = []
    for name, content in files.items():
        checksum, path = hashlib.new(kind, content).hexdigest(), name.replace("/", "\\")
        spaced = bytes.fromhex(checksum).hex(" ")
        rows.append(line.format(n=name, h=checksum, H=checksum.upper(), w=path, s=spaced))
    return head + "".join(f"{row}\n" for row in rows)


def by_powershell(text):
    return text.replace("\n", "\r\n").encode("utf-16")


TABLE = "\nAlgorithm       Hash              Path\n---------       ----              ----\n"
DONE = "CertUtil: -hashfile command completed successfully."
GNU = listing("{h}  {n}")
LISTS = {
    "gnu": ("SHA256SUMS", GNU),
    "gnu, binary": ("MD5SUMS", listing("{h} *./{n}", "md5")),
    "gnu, from above": ("vendor.sha512", listing("{h}  vendor/{n}", "sha512")),
    "gnu, of itself": ("SHA256SUMS", f"{GNU}{hashlib.sha256().hexdigest()}  SHA256SUMS\n"),
    "notepad": ("checksums.txt", f"\ufeffOur files\n\n{GNU}".replace("\n", "\r\n")),
    "bsd": ("checksums.txt", listing("SHA1 ({n}) = {h}", "sha1")),
    "openssl": ("v2-SHA256SUMS.txt", listing("SHA2-256({n})= {h}")),
    "certutil": ("checksums.txt", listing("SHA256 hash of {w}:\n{h}\n" + DONE)),
    "old certutil": ("checksums.txt", listing("MD5 hash of file {w}:\n{s}\n" + DONE, "md5")),
    "german certutil": ("checksums.txt", listing("SHA256-Hash von C:\\Aus\\{w}:\n{h}")),
    "table": ("a.sha256", by_powershell(listing("SHA256    {H}    C:\\My files\\{w}", head=TABLE))),
    "list": (
        "a.sha256",
        by_powershell(
            listing("Algorithm : SHA256\nHash      : {H}\nPath      : C:\\o\n    ut\\{w}\n")
        ),
    ),
    "csv": (
        "checksums.csv",
        listing('"SHA256","{H}","C:\\{w}"', head='"Algorithm","Hash","Path"\n'),
    ),
    "by hand": ("checksums.txt", listing("{n}: {h}")),
    "with sizes": ("checksums.txt", listing("{n}\t8000\t{h}")),
}


def unpack(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


@pytest.mark.parametrize("form", LISTS)
def test_a_list_vouches_for_the_files_and_shows_the_one_that_changed(tmp_path, form):
    title, text = LISTS[form]
    draft = certify.submission(pack(tmp_path / "a.zip", FILES | {title: text}))
    assert f"Checked against {title}" in draft
    assert "# CHECK" not in draft.split("format = 1")[0]
    with pytest.raises(
        InputError, match=rf"b.zip/reels/reel3.txt: its \w+ is \w+, but {title} gives"
    ):
        certify.submission(pack(tmp_path / "b.zip", CHANGED | {title: text}))


def test_names_that_powershell_cut_short_are_found_by_checksum(tmp_path):
    own = {"a.sha256": listing("SHA256    {H}    C:\\Users\\ven...", head=TABLE)}
    assert "Checked against" in certify.submission(pack(tmp_path / "a.zip", FILES | own))
    lost = hashlib.sha256(FILES["reels/reel3.txt"]).hexdigest()
    with pytest.raises(InputError, match=f"no file has the checksum {lost}"):
        certify.submission(pack(tmp_path / "b.zip", CHANGED | own))


WAYS = {
    "zip": lambda at, files: pack(at / "vendor.zip", files),
    "folder": lambda at, files: unpack(at / "vendor", files),
    "members": lambda at, files: pack(at / "vendor.zip", files) and submit(at, REEL, WHEEL),
    "loose": lambda at, files: (
        unpack(at, files) and submit(at, {"file": "wheel.txt"}, {"file": "reels/reel3.txt"})
    ),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("form", ["gnu", "gnu, binary", "table"])
def test_verify_checks_the_list(tmp_path, way, form):
    title, text = LISTS[form]
    for item in previewed(WAYS[way](tmp_path, FILES | {title: text})).items:
        assert ("Checksum list", f"it matches {title}") in item.facts
    with pytest.raises(InputError, match=f"reel3.txt: its .* but {title} gives"):
        previewed(WAYS[way](tmp_path, CHANGED | {title: text}))


@pytest.mark.parametrize("way", WAYS)
def test_a_listed_file_that_is_missing_is_named(tmp_path, way):
    text = listing("{h}  {n}", files=FILES | {"old/wheel.txt": b"1\n2\n"})
    notes = previewed(WAYS[way](tmp_path, FILES | {"SHA256SUMS": text})).notes
    assert [note for note in notes if "not tested: old/wheel.txt." in note]


def test_a_list_that_says_nothing_of_a_file_is_no_comfort(tmp_path):
    files = FILES | {"SHA256SUMS": GNU.replace("  wheel", "0  wheel"), "MD5SUMS": "To follow.\n"}
    notes = previewed(pack(tmp_path / "v.zip", files)).notes
    assert "No checksum could be read in MD5SUMS of v.zip." in notes
    assert "No checksum list of v.zip names these files: wheel.txt." in notes


def test_a_checksum_beside_the_archive_is_checked_and_a_list_of_other_files_is_not(tmp_path):
    path = pack(tmp_path / "v.zip", FILES)
    unpack(tmp_path, {"v.zip.md5": hashlib.md5(path.read_bytes()).hexdigest(), "SHA256SUMS": GNU})
    preview = previewed(path)
    assert ("Checksum list", "it matches v.zip.md5") in preview.items[0].facts
    assert not [note for note in preview.notes if "not tested" in note]
    with pytest.raises(InputError, match=r"but v\.zip\.md5 gives"):
        previewed(pack(path, CHANGED))


def test_page_one_names_a_member_that_was_left_out_and_the_replay_agrees(tmp_path):
    pack(tmp_path / "vendor.zip", FILES | {"SHA256SUMS": GNU})
    job = verified(submit(tmp_path, REEL), tmp_path / "job")
    sentence = "These files of the vendor's were not tested: vendor.zip/wheel.txt."
    assert sentence in job.results.not_covered
    alone = unpack(tmp_path, {"only.txt": FILES["reels/reel3.txt"]}) / "only.txt"
    assert certify.replay(job.folder, inputs=alone, workers=1).differences == []
