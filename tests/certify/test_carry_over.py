"""A retest needs new data only for what failed, and cannot be repeated until it passes."""

import hashlib
import io
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

import certify
from certify.folder import Folder
from tests import labs
from tests.certificates import self_signed
from tests.certify.inputs.savers import xlsx
from tests.pdfs import text_of
from tests.reference import DATA
from tests.seeds import unguessed_rng

pytestmark = pytest.mark.slow

WORD = "Only the scaling of reel 3 was changed."
SMALL = {"profile": "small.toml", "report": False}


def text(values):
    np.savetxt(file := io.BytesIO(), values, "%d", ",")
    return file.getvalue()


def spins(seed, size=37, words=None):
    """Biased, if so many words are taken modulo the size."""
    return text(unguessed_rng(seed).integers(words or size, size=20_000) % size)


def shuffles(seed, size, count):
    return unguessed_rng(seed).permuted(np.tile(np.arange(size), (count, 1)), axis=1)


def pack(name, members):
    with zipfile.ZipFile(name, "w") as archive:
        for member, content in members.items():
            archive.writestr(member, content)
        sums = (
            f"{hashlib.sha256(data).hexdigest()}  {member}\n" for member, data in members.items()
        )
        archive.writestr("SHA256SUMS", "".join(sums))


@pytest.fixture(autouse=True)
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labs.set_up(tmp_path)


def test_five_commands_go_from_a_zip_to_a_signed_pass_that_replays(cli, tmp_path, monkeypatch):
    members = {f"reels/{n}.txt": spins(n, size) for n, size in enumerate((64, 72, 87, 80, 91), 1)}
    members |= {
        "reels/3.txt": spins(3, 87, words=256),
        "raw.bin": unguessed_rng(6).bytes(40_000),
        "roulette.txt": spins(7),
        "wheel.txt": spins(8, 54),
        "dice.csv": text(unguessed_rng(9).integers(1, 7, (8000, 3))),
        "keno.csv": text(1 + shuffles(10, 80, 2000)[:, :20]),
        "lotto.csv": text(1 + shuffles(11, 49, 4000)[:, :6]),
        "deck.csv": text(shuffles(12, 52, 1000)),
        "shoe.csv": text(shuffles(13, 312, 400)),
    }
    pack("vendor.zip", members)
    draft = cli("submission", "vendor.zip").stdout
    Path("submission.toml").write_text(draft.replace("# range =", "range ="))
    first = cli("verify", "submission.toml", "--profile=small.toml", "--out=first")
    assert (first.returncode, "in 1 of 13 items" in first.stdout) == (1, True)
    page = text_of("first/report.pdf", 1)
    # 82 stops have three of the 256 bytes: 3 * 87 / 256 is 1.0195.
    assert "Values 0-81 come up 2% too often" in page
    assert "and resubmit reels/3.txt." in page

    Path("fixed.txt").write_bytes(spins(14, 87))
    retest = "--retest-of=first", "--carry-over", WORD, "--details=lab.toml"
    assert cli("verify", "fixed.txt", *retest, "--out=final").returncode == 0
    monkeypatch.setenv("CERTIFY_PASSPHRASE", "open sesame")
    assert cli("report", "final", "--sign", self_signed(tmp_path, "Signer")).returncode == 0
    inputs = "--input=vendor.zip", "--input=fixed.txt"
    replay = cli("replay", "final/report-signed.pdf", *inputs, "--trust=Signer.pem")
    assert (replay.returncode, "Verdict: PASS" in replay.stdout) == (0, True)

    page, whole = text_of("final/report-signed.pdf", 1), text_of("final/report-signed.pdf")
    for words in (
        "PASS",
        "This is attempt 2",
        "reels/3.txt (from fixed.txt)",
        "12 other items",
        WORD,
        "Body no. 1234",
    ):
        assert words in page
    assert "Attempt 1: failed (biased scaling). Attempt 2: new data, passed." in whole
    assert whole.count("Attempt 2: carried over, passed.") == 12
    for words in ("DRAFT", "second-hand", "Not checked against", "were not tested"):
        assert words.casefold() not in whole.casefold()


@pytest.fixture
def failed():
    """Of three files in a folder, b.txt fails."""
    Path("v").mkdir()
    for name, content in {"a": spins(1), "b": spins(2, words=64), "c": spins(3)}.items():
        Path(f"v/{name}.txt").write_bytes(content)
    return certify.verify("v", range="0..36", out="first", **SMALL)


def retest(files, of="first", out="second", **more):
    return certify.verify(files, retest_of=of, out=out, **{"carry_over": WORD, **SMALL, **more})


def carried(job):
    return {Path(s[-1].name).name: s[-1].carried_over for s in job.results.history}


def test_a_new_archive_is_judged_exactly_as_a_first_attempt_at_it(failed):
    pack("v2.zip", {"a.txt": spins(1), "b.txt": spins(4), "c.txt": spins(5)})
    shutil.rmtree("v")
    job, alone = retest("v2.zip"), certify.verify("v2.zip", range="0..36", out="alone", **SMALL)
    assert carried(job) == {"a.txt": True, "b.txt": False, "c.txt": False}
    assert [len(steps) for steps in job.results.history] == [2, 2, 2]
    assert (job.results.verdict, job.results.tests) == ("pass", alone.results.tests)


@pytest.mark.parametrize("given", ["book.xlsx", "v"])
def test_a_workbook_of_several_sheets_is_replaced_whole(given):
    def save(path, seed, words):
        a = unguessed_rng(1).integers(37, size=(3000, 1))
        b = unguessed_rng(seed).integers(words, size=(3000, 1)) % 37
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_bytes(xlsx(a=a.tolist(), b=b.tolist()))

    save("book.xlsx" if given == "book.xlsx" else "v/book.xlsx", 2, 64)
    assert certify.verify(given, range="0..36", out="first", **SMALL).results.verdict == "fail"
    save("new/book.xlsx", 4, 37)
    assert carried(retest("new/book.xlsx")) == {"a": True, "b": False}


def test_old_data_stays_only_if_it_passed_unchanged_and_is_declared_untouched(failed):
    whole = {"a.txt": spins(1), "b.txt": spins(4), "c.txt": spins(3)}
    for changes, flags, words in (
        ({}, {"carry_over": None, "range": "0..36"}, "a.txt is unchanged.*--carry-over"),
        ({}, {"range": "0..36", "weights": [2] + [1] * 36}, "not declared as it was"),
        ({"b.txt": spins(2, words=64)}, {}, "needs new data"),
        ({"b.txt": spins(3)}, {}, r"b\.txt holds the data that was v/c\.txt"),
        ({"a.txt": spins(4), "b.txt": spins(1)}, {}, r"b\.txt holds the data that was v/a\.txt"),
        ({"a.txt": spins(1) + b"5\n"}, {}, "needs new data"),
    ):
        pack("v2.zip", whole | changes)
        for dry_run in (True, False):
            with pytest.raises(certify.InputError, match=words):
                retest("v2.zip", dry_run=dry_run, **flags)
    assert not Path("second").exists()


def test_data_that_passed_cannot_stand_for_the_item_that_failed(failed):
    with pytest.raises(certify.InputError, match=r"b\.txt failed.*Nothing is left"):
        retest(["v/a.txt", "v/c.txt"], range="0..36")


def test_new_data_for_a_sound_item_does_not_clear_the_one_that_failed(failed):
    Path("a.txt").write_bytes(spins(4))
    with pytest.raises(certify.InputError, match="it has another item's name"):
        retest(["a.txt", "v/c.txt"], range="0..36")


def test_a_further_file_is_never_passed_over_in_silence(failed):
    sent = {"b.txt": spins(4), "d.txt": spins(5, words=64)}
    Path("new").mkdir()
    for name, content in sent.items():
        Path("new", name).write_bytes(content)
    with pytest.raises(certify.InputError, match=r"no file like new/d\.txt"):
        retest("new")
    pack("new.zip", sent)
    assert "not tested: new.zip/d.txt" in text_of(retest("new.zip", report=True).report, 1)


def test_the_new_data_is_compared_with_what_is_carried_over(failed):
    values = np.loadtxt("v/a.txt", int)
    Path("b.txt").write_bytes(text((values + 5) % 37))
    assert "dependence" in {each.kind for each in retest("b.txt").results.findings}


def test_files_that_have_moved_or_are_unknown_are_named(failed):
    for name, seed in ("x.txt", 4), ("y.txt", 5):
        Path(name).write_bytes(spins(seed))
    with pytest.raises(certify.InputError, match=r"no file like x\.txt.*y\.txt"):
        retest(["x.txt", "y.txt"])
    Path("v").rename("moved")
    with pytest.raises(certify.InputError, match=r"not found: v/a\.txt"):
        retest("x.txt")
    assert carried(retest(["x.txt", "moved"])) == {"a.txt": True, "x.txt": False, "c.txt": True}


def test_page_one_names_the_items_that_a_retest_leaves_out(failed):
    Path("b.txt").write_bytes(spins(4))
    job = retest("b.txt", range="0..36", carry_over=None, report=True)
    assert "only in earlier attempts: v/a.txt and v/c.txt" in text_of(job.report, 1)


def test_the_limit_cannot_be_dodged_by_naming_the_first_attempt_again(failed):
    Path("b.txt").write_bytes(spins(4, words=64))
    second = retest("b.txt", report=True).results
    assert "allows no further retest" in text_of("second/report.pdf", 1)
    shutil.move("second", "hidden")
    Path("b.txt").write_bytes(spins(5))
    for more in ({}, {"resume": True}, {"dry_run": True}, {"out": "third"}):
        with pytest.raises(certify.InputError, match=f"retested already, by {second.id}.*FAIL"):
            retest("b.txt", **more)
    with pytest.raises(certify.InputError, match="allows no more"):
        retest("b.txt", of="hidden")
    assert certify.replay("first", inputs="v").differences == []


def test_page_one_says_if_the_first_attempt_could_not_record_its_retest(failed, monkeypatch):
    write = Folder.write

    def read_only(folder, name, *more):
        if folder.url == failed.folder:
            raise PermissionError(13, "Permission denied")
        write(folder, name, *more)

    monkeypatch.setattr(Folder, "write", read_only)
    Path("b.txt").write_bytes(spins(4))
    with pytest.warns(UserWarning, match="cannot record this retest"):
        job = retest("b.txt", report=True)
    assert "other retests of it are not ruled out" in text_of(job.report, 1)


def test_a_fault_in_the_generator_casts_doubt_on_what_is_carried_over():
    Path("a.txt").write_bytes(spins(1))
    Path("b.txt").write_bytes(text(np.random.default_rng(42).integers(37, size=20_000)))
    certify.verify(["a.txt", "b.txt"], range="0..36", out="first", **SMALL)
    Path("b.txt").write_bytes(spins(2))
    assert "lay in the generator or its seed" in text_of(retest("b.txt", report=True).report, 1)


def test_a_stored_attempt_still_remembers_its_retest():
    with pytest.raises(certify.InputError, match=r"retested already.*PASS"):
        retest(
            DATA / "stored/verify-6.txt", of=DATA / "stored/verify-5", dry_run=True, profile=None
        )
