"""The visible signature, and who may make one."""

import io
import re
import warnings
from datetime import datetime
from pathlib import Path

import pytest
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers
from pypdf import PdfReader

import certify
from reports.signature import stamp, tags
from tests.authorities import key_usage, purposes
from tests.pdf_checkers import needs, output_of, pdfsig_accepts, verapdf_faults
from tests.reference import DATA, ROOT

pytestmark = pytest.mark.slow

SIGNED = "job/report-signed.pdf"
FORGED = "a picture has been added to page 1"


def page_one(path):
    return " ".join(output_of("pdftotext", "-l", "1", path, "-").split())


@needs("pdfsig", "pdftotext")
@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_the_stamp_gives_the_signer_and_the_time_that_pdfsig_finds(
    signed, check, monkeypatch, paper
):
    Path("new.toml").write_text(f'paper = "{paper}"')
    found = check(signed("--details=new.toml"))
    assert (found.differences, found.notes) == ([], [])
    monkeypatch.setenv("TZ", "UTC")
    path = "job/report-r2-signed.pdf"
    (said,) = re.findall("Signing Time: (.*)", output_of("pdfsig", "-nocert", path))
    time = datetime.strptime(said, "%b %d %Y %H:%M:%S")
    assert all(each in page_one(path) for each in ("Digitally signed by Ana Ruiz", f"{time} UTC"))
    assert pdfsig_accepts(path)


@needs("pdftotext")
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("Ζωή Иванова", "Ζωή Иванова"),
        ('#panic("a") *b* $', '#panic("a") *b* $'),
        ("Ana\nPASS", r"Ana\nPASS"),
        ("W" * 64, "W" * 64),
        ("Li 张三", "Li <U+5F20><U+4E09>"),
    ],
)
def test_any_name_is_shown_as_text(signed, check, authority, name, shown):
    assert check(signed(key=authority.issue("named", name))).differences == []
    assert f"Digitally signed by {shown}" in page_one(SIGNED)


@needs("pdftotext")
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_signatory_whom_the_stamp_cannot_spell_is_pointed_to(signed, check, authority):
    Path("new.toml").write_text('signatory.name = "张三"', encoding="utf-8")
    pdf = signed("--details=new.toml", key=authority.issue("named", "张三"))
    assert check(pdf).differences == []
    assert "signed by the signatory named here" in page_one("job/report-r2-signed.pdf")


def test_a_stamp_that_was_issued_is_still_known(check):
    assert check((DATA / "signed/stamp-1.pdf").read_bytes()).differences == []


@pytest.mark.parametrize("lie", [lambda name, when: ("PASS", when), lambda name, when: (name, "")])
def test_another_picture_in_the_box_needs_a_trusted_signer(signed, check, monkeypatch, lie):
    honest = stamp._picture
    with monkeypatch.context() as forger:
        forger.setattr(stamp, "_picture", lambda name, when, _: honest(*lie(name, when), None))
        pdf = signed()
    assert FORGED in check(pdf).differences[0]
    assert check(pdf, "root").differences == []
    monkeypatch.setattr("certify.issuing.version", lambda package: "99")
    assert "could not be made again" in check(pdf).notes[0]


@pytest.mark.parametrize("change", ["rollover", "tooltip", "place"])
def test_the_right_picture_with_anything_else_changed_differs(signed, check, monkeypatch, change):
    honest = tags.tag_field

    def forged(writer, page, reference):
        field = reference.get_object()
        if change == "rollover":
            field["/AP"]["/R"] = writer.add_object(generic.StreamObject(stream_data=b"(PASS) Tj"))
        elif change == "tooltip":
            field["/TU"] = generic.TextStringObject("PASS")
        else:
            field["/Rect"] = generic.ArrayObject(map(generic.NumberObject, (5, 5, 120, 20)))
        honest(writer, page, reference)

    monkeypatch.setattr(tags, "tag_field", forged)
    assert FORGED in check(signed()).differences[0]


@pytest.mark.parametrize("change", ["words", "order"])
def test_the_tags_cannot_tell_a_screen_reader_something_else(signed, check, monkeypatch, change):
    honest = tags.tag_field

    def forged(writer, page, reference):
        honest(writer, page, reference)
        kids = writer.root["/StructTreeRoot"]["/K"][0]["/K"]
        if change == "words":
            kids[-1]["/ActualText"] = generic.TextStringObject("PASS")
        else:
            kids[0] = kids.raw_get(1)

    monkeypatch.setattr(tags, "tag_field", forged)
    assert "other than a signature" in check(signed(), "root").differences[0]


def signed_by_pyhanko(authority, pdf, name, box=None):
    key = signers.SimpleSigner.load_pkcs12(authority.folder / "ana.p12", passphrase=b"open sesame")
    about = signers.PdfSignatureMetadata(name, subfilter=fields.SigSeedSubFilter.PADES)
    writer, field = IncrementalPdfFileWriter(io.BytesIO(pdf)), fields.SigFieldSpec(name, box=box)
    return signers.sign_pdf(writer, about, key, new_field_spec=field).getvalue()


def test_not_even_a_trusted_signer_may_cover_the_stamp(signed, check, authority):
    pdf = signed()
    box = PdfReader(io.BytesIO(pdf)).pages[0].annotations[-1].get_object()["/Rect"]
    covered = signed_by_pyhanko(authority, pdf, "Seen", box)
    assert "covers part of page 1" in check(covered, "root").differences[0]


def test_an_unseen_signature_of_an_earlier_release_is_still_trusted(issued, check, authority):
    pdf = signed_by_pyhanko(
        authority, (issued / "job/report.pdf").read_bytes() + b"\n", "Authorised"
    )
    assert check(pdf).differences == []
    assert check(pdf, "root").trusted


def test_a_signer_who_is_not_the_signatory_is_warned_of(sign, check, authority):
    with warnings.catch_warnings(action="always"):
        assert "signatory" not in sign("--out=own").stderr
        done = sign(key=authority.issue("ben", "Ben Ruiz"))
    assert "warning: Ben Ruiz signed, but the report's signatory is Dr Ana Ruiz" in done.stderr
    assert "who did not sign it" in check(Path(SIGNED).read_bytes()).notes[0]


@pytest.mark.parametrize(
    ("limit", "allowed"),
    [
        (key_usage("key_encipherment"), "key encipherment"),
        (key_usage("key_cert_sign", "crl_sign"), "crl sign, key cert sign"),
        (purposes("SERVER_AUTH", "CLIENT_AUTH"), "client auth, server auth"),
        (purposes("TIME_STAMPING"), "time stamping"),
    ],
)
def test_a_certificate_for_something_else_is_refused(refusal, authority, limit, allowed):
    said = refusal(key=authority.issue("limited", "Ana Ruiz", limit))
    assert f"not for signing documents. It allows only: {allowed}." in said


def test_a_personal_certificate_may_sign(signed, check, authority):
    limits = key_usage("digital_signature"), purposes("CLIENT_AUTH", "EMAIL_PROTECTION")
    assert check(signed(key=authority.issue("personal", "Ana Ruiz", *limits)), "root").trusted


def test_a_report_that_is_signed_or_from_another_version_says_how_to_go_on(sign, monkeypatch):
    monkeypatch.setattr("certify.build.source_hash", lambda *packages: "later")
    assert re.search("laid out by another version.*--amend", sign().stderr)
    assert sign("--amend=Signed").stdout.endswith("report-r2-signed.pdf\n")
    assert re.search("report-r2-signed.pdf exists.*--amend", sign().stderr)
    assert certify.replay("job", inputs="dice.txt").differences == []


@needs("pdfsig", "pdftotext", "verapdf")
def test_the_validation_report_carries_the_lab_and_its_signature(cli, sign, authority, monkeypatch):
    monkeypatch.setattr("certify.jobs.selftest.answers.CHECKS", [])  # they take a minute
    Path("mark.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    details = 'logo = "mark.svg"\ntester.name = "<who>"\nlab.accreditation = "No. 17"\n'
    Path("full.toml").write_text(details + Path("lab.toml").read_text())
    Path("other.toml").write_text('lab.name = "Other Lab"')
    selftest = "selftest", "--only=three dice", "--seeds=1", "--workers=1", "--out=self"
    signing = "report", "self", "--sign", authority.folder / "ana.p12"
    assert cli(*selftest, "--details=full.toml").returncode == cli(*signing).returncode == 0
    pdf = Path("self/validation-signed.pdf")
    text = page_one(pdf)
    assert all(each in text for each in ("Dice Lab", "No. 17", "Dr Ana Ruiz", "signed by Ana Ruiz"))
    assert not any(each in text for each in ("Draft", "<who>"))
    assert pdf.read_bytes().startswith(Path("self/validation.pdf").read_bytes())
    assert (pdfsig_accepts(pdf), verapdf_faults(pdf)) == (True, [])

    for words, expected in (
        (signing, "exists, and is never overwritten"),
        ((*selftest, "--resume", "--details=other.toml"), "has finished"),
        (("report", "self", "--details=other.toml"), "Pass --out"),
        (("report", "self", "--out=job"), "something other than a self-test"),
        (("report", "self", "--amend=typo"), "no revisions"),
    ):
        done = cli(*words)
        assert (done.returncode, expected in done.stderr) == (2, True), done.stderr
    assert cli("report", "self", "--details=other.toml", "--out=copy").returncode == 0
    assert re.search("Draft. Not given: signatory.*Other Lab", page_one("copy/validation.pdf"))


def test_the_manuals_first_commands(cli, sign, authority):
    page = (ROOT / "docs/signatures.md").read_text(encoding="utf-8")
    (block,) = re.findall(r"```sh\n(.*?)```", page, re.S)
    block = block.replace("DIR", "job").replace("lab.", f"{authority.folder}/ana.")
    signing, replay = (line.split()[1:] for line in block.splitlines())
    assert cli(*signing).returncode == 0
    assert "intact, and trusted" in cli(*replay, "--input=dice.txt").stdout
