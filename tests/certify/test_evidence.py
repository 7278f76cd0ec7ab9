"""Reports, signatures, retests and replays."""

import hashlib
import io
import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from pypdf import PdfReader, PdfWriter

import certify
from certify.catalogue import method_version, own_records
from reports.replay import check_sheet
from tests import dealers, labs
from tests.certificates import self_signed
from tests.pdfs import text_of
from tests.reference import DATA, ROOT, THEORY

PART = "outcomes/game=blackjack/part-000000.parquet"


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    root = tmp_path_factory.mktemp("evidence")
    games, settings = ["blackjack", "three-card-poker"], {"blackjack.seats": 2}
    certify.run(games=games, settings=settings, rounds=300, seed="evidence", out=root / "batch")
    np.savetxt(root / "spins.txt", np.random.default_rng(41).integers(256, size=40_000) % 37, "%d")
    labs.set_up(root)
    certify.verify(root / "spins.txt", range="0..36", out=root / "files", details=root / "lab.toml")
    return root


@pytest.fixture
def here(originals, tmp_path):
    """Every folder has been moved, as when a regulator receives it."""
    shutil.copytree(originals, tmp_path, dirs_exist_ok=True)
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def flip(path, at):
    data = bytearray(path.read_bytes())
    data[at(data)] ^= 1
    path.write_bytes(data)


def edit_results(folder, change):
    results = json.loads((folder / "results.json").read_text())
    change(results)
    (folder / "results.json").write_text(json.dumps(results))
    for report in folder.glob("report*"):
        report.unlink()


def test_an_untouched_folder_checks_out_and_is_left_as_it_was(cli, here):
    before = contents(here)
    for words in (
        ["batch"],
        ["batch/report.pdf"],
        ["batch", "--sample=1"],
        ["files", "--input=spins.txt"],
    ):
        done = cli("replay", *words)
        assert (done.returncode, done.stdout[:7]) == (0, "MATCHES"), done
    assert contents(here) == before


def swap_parts(batch):
    other = batch / "outcomes/game=three-card-poker/part-000000.parquet"
    ours = (batch / PART).read_bytes()
    (batch / PART).write_bytes(other.read_bytes())
    other.write_bytes(ours)


def rewrite_an_outcome(batch):
    rows = pq.read_table(batch / PART, partitioning=None)
    outcomes = rows["outcome"].to_numpy().copy()
    outcomes[7] ^= 8
    pq.write_table(rows.set_column(3, "outcome", [outcomes]), batch / PART)


def resave_the_pdf(batch):
    writer = PdfWriter(clone_from=batch / "report.pdf")
    writer.pages[0].rotate(90)
    writer.write(batch / "report.pdf")


def resave_the_pdf_and_its_record(batch):
    resave_the_pdf(batch)
    record = json.loads((batch / "report.json").read_text())
    record["sha256"] = hashlib.sha256((batch / "report.pdf").read_bytes()).hexdigest()
    (batch / "report.json").write_text(json.dumps(record))


@pytest.mark.parametrize(
    ("tamper", "words"),
    [
        (lambda b: flip(b / PART, lambda data: len(data) // 2), "part-000000.parquet is damaged"),
        (lambda b: flip(b / PART, lambda data: data.rindex(b"parquet-cpp")), "part-000000.parquet"),
        (lambda b: (b / PART).unlink(), "part-000000.parquet is missing"),
        (lambda b: shutil.copy(b / PART, b / PART.replace("00.", "01.")), "does not belong"),
        (swap_parts, "part-000000.parquet"),
        (rewrite_an_outcome, "holds other rounds"),
        (lambda b: flip(b / "pays.parquet", lambda data: 200), "pays.parquet"),
        (lambda b: flip(b / "tallies/blackjack/000000.npz", lambda data: 300), "000000.npz"),
        (lambda b: (b / "plan.json").write_text("{}"), "plan.json"),
        (lambda b: edit_results(b, lambda r: r.update(verdict="pass")), "verdict is pass"),
        (
            lambda b: edit_results(b, lambda r: r["tests"][2].update(p_value=0.123)),
            "p_value is 0.123",
        ),
        (lambda b: edit_results(b, lambda r: r["tests"].pop(3)), "absent"),
        (lambda b: edit_results(b, lambda r: r["batch"].update(seed="other")), "seed"),
        (
            lambda b: (b / "results.json").write_text((b / "results.json").read_text() + " "),
            "attached",
        ),
        (lambda b: flip(b / "report.pdf", lambda data: len(data) // 2), "report.pdf"),
        (lambda b: (b / "report.pdf").unlink(), "report.pdf is missing"),
        (lambda b: shutil.copy(b / "report.json", b / "report-r2.json"), "replaces another report"),
        (resave_the_pdf, "report.pdf has been changed"),
        (resave_the_pdf_and_its_record, "report.pdf has been changed"),
    ],
)
def test_replay_says_what_was_tampered_with(cli, here, tamper, words):
    tamper(here / "batch")
    done = cli("replay", "batch")
    assert done.returncode == 1
    assert words in "".join(line for line in done.stdout.splitlines() if line.startswith("differs"))


def test_a_changed_vendors_file_differs_and_no_stored_path_is_followed(cli, here):
    done = cli("replay", "files")
    assert (done.returncode, "--input" in done.stderr) == (2, True)
    flip(here / "spins.txt", lambda data: 0)
    done = cli("replay", "files", "--input=spins.txt")
    assert (done.returncode, "is not the" in done.stdout) == (1, True)
    (here / "batch" / PART).unlink()
    (here / "batch" / PART).symlink_to(here / "spins.txt")
    done = cli("replay", "batch")
    assert (done.returncode, "leads out of the folder" in done.stderr) == (2, True)


def test_a_later_correction_of_ours_is_no_tampering(here, monkeypatch):
    edit_results(
        here / "batch", lambda r: [t.update(p_value=0.5) for t in r["tests"] if t["id"] == "runs"]
    )
    corrected = replace(own_records()["runs"], version=method_version() + 1)
    monkeypatch.setitem(own_records(), "runs", corrected)
    replay = certify.replay(here / "batch")
    assert replay.differences == []
    assert any("corrected these tests: runs" in note for note in replay.notes)
    edit_results(here / "batch", lambda r: r.update(verdict="fail"))
    assert certify.replay(here / "batch").differences


def test_an_earlier_method_version_hides_no_broken_rule_and_no_new_verdict(cli):
    rows = [f"{n},2,red,5,0" for n in range(60)]
    Path("log.csv").write_text("\n".join(["round,result,bet,stake,payout", *rows, "60,1,red,5,0"]))
    certify.audit("log.csv", game="roulette", out="out", report=False)

    def backdate(results):
        results.update(method_version=1, verdict="inconclusive", findings=[])
        results["plan"].update(method_version=1)
        Path("out/plan.json").write_text(json.dumps(results["plan"]))

    edit_results(Path("out"), backdate)
    assert cli("replay", "out", "--input", "log.csv").returncode == 1
    replay = certify.replay("out", inputs="log.csv").model_copy(update={"differences": []})
    assert "INCONCLUSIVE. But today's methods give FAIL." in check_sheet(replay)


@pytest.mark.parametrize("folder", sorted(DATA.glob("stored/*/")), ids=lambda path: path.name)
def test_every_stored_format_still_opens_and_replays(folder, tmp_path):
    inputs = sorted(folder.parent.glob(f"{folder.name}.*"))
    program = {"command": [sys.executable, *inputs]} if "engine" in folder.name else {}
    assert certify.replay(folder, inputs=inputs, **program).differences == []
    assert "End of report" in text_of(certify.report(folder, out=tmp_path))


def test_the_printed_command_replays_a_folder_of_files(cli):
    Path("vendor").mkdir()
    for name in "ab":
        Path("vendor", name).write_bytes(cli("generate", "--seed", name, "--bytes", 2000).raw)
    report = certify.verify("vendor", out="out").report
    assert re.findall(r"--input (\S+)", text_of(report)) == ["vendor"]
    assert cli("replay", "out", "--input", "vendor").returncode == 0


def test_a_round_is_shown_as_a_plain_dealer_would_call_it(cli, here):
    from games.loading import shipped_table
    from rng.stream import open_stream

    table, chart = shipped_table("blackjack", {"seats": 2}), THEORY["blackjack"]["main"]["chart"]
    shoes = open_stream("aes-256-ctr", "evidence", "blackjack", 0).draws(table.shape, 9).tolist()
    rounds = [
        dealers.blackjack_hands(cards, 2, chart)
        for cards in (map(dealers.card_name, shoe) for shoe in shoes)
        for _ in range(table.opening_rounds)
    ]
    for action in "PDH":
        number = next(n for n, (seats, _) in enumerate(rounds, 1) if action in seats[1][2])
        (_, (cards, hands, actions)), dealer = rounds[number - 1]
        seat = certify.show_round(here / "batch", "blackjack", number).seats[1]
        assert (
            seat.deal
            == f"player {' | '.join(' '.join(h) for h, _ in hands)}, dealer {' '.join(dealer)}"
        )
        told = [word[0].upper() for word in re.findall("split|double|hit", seat.decisions)]
        assert told == [each.replace("P", "S") for each in actions if each != "S"]
        assert (
            float(seat.payouts["main"].partition(",")[0])
            == dealers.blackjack_bets(cards, hands, dealer)["main"][1]
        )
    assert "Decisions" in cli("replay", "batch", "--game=three-card-poker", "--round=300").stdout
    assert cli("replay", "batch", "--game=blackjack", "--round=301").returncode == 2


def test_rendering_again_gives_the_same_bytes(cli, here):
    before = contents(here / "files")
    assert cli("report", "files").returncode == cli("report", "files", "--out=copy").returncode == 0
    assert contents(here / "files") == before
    assert (here / "copy/report.pdf").read_bytes() == (here / "files/report.pdf").read_bytes()
    assert "DRAFT" not in text_of(here / "files/report.pdf")


def test_an_amendment_stands_beside_what_it_replaces(cli, here):
    before = contents(here / "files")
    (here / "new.toml").write_text(labs.DETAILS.replace("Client", "Other client"))
    assert cli("report", "files", "--details=new.toml").returncode == 2
    assert cli("report", "files", "--details=new.toml", "--amend=Wrong *client*").returncode == 0
    assert before.items() < contents(here / "files").items()
    text = text_of(here / "files/report-r2.pdf")
    assert all(words in text for words in ("revision 2", "Wrong *client*", "Other client"))
    assert hashlib.sha256(before[here / "files/report.pdf"]).hexdigest() in text.replace(" ", "")
    assert cli("replay", "files", "--input=spins.txt").returncode == 0


def test_several_folders_bind_into_one_report(cli, here):
    assert cli("report", "batch", "files", "--out=bound").returncode == 0
    reader = PdfReader(here / "bound/report.pdf")
    first = " ".join(reader.pages[0].extract_text().split())
    assert all(
        words in first for words in ("FAIL", "Part 2 of 2 failed", "inconclusive", "modulo 37")
    )
    assert reader.attachments["results-2.json"] == [(here / "files/results.json").read_bytes()]
    assert cli("replay", "bound", "--input=spins.txt").returncode == 0


@pytest.fixture
def signed(cli, here, monkeypatch):
    def sign(kind="ec"):
        monkeypatch.setenv("CERTIFY_PASSPHRASE", "open sesame")
        assert cli("report", "batch", "--sign", self_signed(here, "lab", kind)).returncode == 0
        return here / "batch/report-signed.pdf"

    return sign


@pytest.mark.parametrize("kind", ["ec", "rsa"])
def test_an_intact_signature_is_told_from_a_trusted_one(cli, here, signed, kind):
    pdf = signed(kind)
    self_signed(here, "stranger")
    assert not any(b"open sesame" in data for data in contents(here / "batch").values())
    done = cli("replay", "batch")
    assert (done.returncode, "intact, but NOT trusted" in done.stdout) == (0, True)
    done = cli("replay", pdf, "--trust=lab.pem")
    assert (done.returncode, "intact, and trusted" in done.stdout) == (0, True)
    assert cli("replay", pdf, "--trust=stranger.pem").returncode == 1
    assert cli("replay", "batch/report.pdf", "--trust=lab.pem").returncode == 1
    writer = PdfWriter(io.BytesIO(pdf.read_bytes()), incremental=True)
    writer.pages[0].rotate(90)
    writer.write(pdf)
    assert cli("replay", pdf, "--trust=lab.pem").returncode == 1


@pytest.mark.skipif(not shutil.which("pdfsig"), reason="needs Poppler's pdfsig")
def test_pdfsig_accepts_the_signature(signed):
    said = subprocess.run(["pdfsig", "-nocert", signed()], capture_output=True, text=True).stdout
    assert "Signature is Valid" in said
    assert "Total document signed" in said


@pytest.mark.skipif(not shutil.which("verapdf"), reason="needs veraPDF")
@pytest.mark.parametrize("flavour", ["3b", "ua1"])
def test_verapdf_accepts_the_reports(here, signed, flavour):
    reports = [signed(), here / "batch/report.pdf", here / "files/report.pdf"]
    said = subprocess.run(
        ["verapdf", "-f", flavour, "--format", "text", *reports], capture_output=True, text=True
    )
    assert [line.split()[0] for line in said.stdout.splitlines()] == ["PASS"] * 3


def test_bad_input_leaves_the_report_as_it_was(cli, here, monkeypatch):
    key, expired = self_signed(here, "lab"), self_signed(here, "old", days=-1)
    (here / "no-logo.toml").write_text('logo = "absent.png"')
    (here / "bad-logo.toml").write_text('logo = "spins.txt"')
    before = contents(here / "batch")
    for passphrase, words, expected in (
        ("wrong", ["--sign", key], "passphrase is wrong"),
        ("open sesame", ["--sign", expired], "expired"),
        ("", ["--details=no-logo.toml"], "absent.png cannot be read"),
        ("", ["--details=bad-logo.toml"], "cannot be used"),
    ):
        monkeypatch.setenv("CERTIFY_PASSPHRASE", passphrase)
        done = cli("report", "batch", *words)
        assert (done.returncode, expected in done.stderr) == (2, True), done.stderr
    assert contents(here / "batch") == before
    for text, expected in (
        ('{"schema": 2}', "newer version"),
        ('{"schema": 1', "damaged"),
        ('{"schema": 1}', "damaged"),
    ):
        (here / "batch/results.json").write_text(text)
        for command in ("report", "replay"):
            done = cli(command, "batch")
            assert (done.returncode, expected in done.stderr) == (2, True)
    assert (here / "batch/report.pdf").read_bytes() == before[here / "batch/report.pdf"]


def test_a_logo_is_kept_with_the_report(cli, here):
    svg = '<svg xmlns="http://www.w3.org/2000/svg"><rect width="9" height="3"/></svg>'
    (here / "logo.svg").write_text(svg)
    (here / "with-logo.toml").write_text('logo = "logo.svg"')
    assert (
        cli("report", "batch", "--details=with-logo.toml").stdout.strip().endswith("report-r2.pdf")
    )
    (here / "logo.svg").unlink()
    assert cli("replay", "batch").returncode == 0


def test_a_retest_needs_new_data_and_shows_every_attempt(cli, here):
    spins = np.loadtxt(here / "spins.txt", int)
    fresh = np.random.default_rng(42).integers(256, size=(2, 40_000)) % 37
    np.savetxt(here / "partly.txt", np.r_[fresh[0], spins[5000:6500], fresh[1]], "%d")
    flags = ["--range=0..36", "--retest-of=files"]
    done = cli("verify", "partly.txt", *flags, "--out=refused")
    assert (done.returncode, "overlaps" in done.stderr, (here / "refused").exists()) == (
        2,
        True,
        False,
    )
    for number, values in enumerate(fresh):
        np.savetxt(here / f"{number}.txt", values, "%d")
    assert cli("verify", "0.txt", *flags, "--profile=nigc").returncode == 2
    assert cli("verify", "0.txt", *flags, "--out=second").returncode == 1
    assert re.search("This is attempt 2.*Attempt 1, .*: FAIL", text_of(here / "second/report.pdf"))
    assert cli("replay", "second", "--input=0.txt").returncode == 0
    done = cli("verify", "1.txt", "--range=0..36", "--retest-of=second")
    assert (done.returncode, "allows no more" in done.stderr) == (2, True)
    done = cli("run", "--game=roulette", "--seed=evidence", "--retest-of=batch")
    assert (done.returncode, "same seed" in done.stderr) == (2, True)


def test_an_audit_replays_on_a_moved_log_and_its_list_of_faults_is_checked(cli, tmp_path):
    log = ROOT / "examples/baccarat-log.csv"
    results = certify.audit(log, game="baccarat", profile="ukgc", out="audit").results
    assert {clause.id: clause.status for clause in results.clauses}["RTS 7B"] == "not-met"
    shutil.copy(log, "moved.csv")
    assert certify.replay("audit", inputs="moved.csv").differences == []
    (tmp_path / "audit/findings.csv").write_text("kind\n")
    assert certify.replay("audit", inputs=log).differences == ["findings.csv is missing or changed"]
    assert (
        cli(
            "audit", "moved.csv", "--game=baccarat", "--profile=ukgc", "--retest-of=audit"
        ).returncode
        == 2
    )


def test_edited_results_are_never_issued_and_revisions_neither_fork_nor_vanish(cli, here):
    assert cli("report", "files", "--amend=typo", "--out=fork").returncode == 2
    assert cli("report", "files", "--amend=typo").returncode == 0
    for first in here.glob("files/report.*"):
        first.unlink()
    assert "earlier revision" in cli("replay", "files", "--input=spins.txt").stdout
    results = here / "files/results.json"
    results.write_text(results.read_text().replace('"verdict": "fail"', '"verdict": "pass"'))
    done = cli("report", "files", "--amend=another")
    assert (done.returncode, "has been changed" in done.stderr) == (2, True)


def test_a_countersignature_is_no_tampering(here, signed):
    from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
    from pyhanko.sign import signers

    pdf = signed()
    second = signers.SimpleSigner.load_pkcs12(
        self_signed(here, "regulator"), passphrase=b"open sesame"
    )
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf.read_bytes()))
    pdf.write_bytes(
        signers.sign_pdf(writer, signers.PdfSignatureMetadata("Seen"), second).getvalue()
    )
    assert certify.replay(pdf, trust=here / "lab.pem").differences == []


def test_a_job_that_an_earlier_release_began_says_how_to_go_on(tmp_path):
    shutil.copy(DATA / "stored/verify-1/plan.json", tmp_path)
    with pytest.raises(certify.InputError, match="Finish it with that version"):
        certify.verify(DATA / "stored/verify-1.txt", range="0..36", out=tmp_path, resume=True)
