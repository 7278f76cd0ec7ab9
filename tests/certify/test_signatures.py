"""What may be added to a signed report."""

import io
import re

import pytest
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers, timestamps
from pypdf import PdfReader

import certify
from certify.jobs.replay import Comparison, pdfs
from reports import signature
from tests.certificates import self_signed

WHOLE_PAGE, CORNER = (0, 0, 595, 842), (5, 5, 120, 20)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    root = tmp_path_factory.mktemp("signatures")
    (root / "dice.txt").write_text("1\n2\n3\n4\n5\n5\n" * 500)
    assert certify.verify(root / "dice.txt", range="1..6", out=root / "job").results.findings
    certify.report(root / "job", sign=self_signed(root, "lab"), passphrase="open sesame")
    self_signed(root, "other", "rsa")
    return root


@pytest.fixture
def signed(lab):
    return (lab / "job/report-signed.pdf").read_bytes()


def other(lab):
    return signers.SimpleSigner.load_pkcs12(lab / "other.p12", passphrase=b"open sesame")


def countersigned(lab, pdf, box=None, name="Seen", page=0, change=lambda writer: None):
    change(writer := IncrementalPdfFileWriter(io.BytesIO(pdf)))
    field = fields.SigFieldSpec(name, on_page=page, box=box)
    about = signers.PdfSignatureMetadata(name)
    return signers.sign_pdf(writer, about, other(lab), new_field_spec=field).getvalue()


def differences(lab, pdf, *trusted):
    roots, findings = signature.load_trust([lab / f"{name}.pem" for name in trusted]), Comparison()
    vouched_for = pdfs.check_pdf(pdfs.opened("report.pdf", pdf), None, roots, findings)
    assert vouched_for == bool(trusted and not findings.differences)
    return " ".join(findings.differences)


def annotations_of(page):
    return [each.get_object()["/Subtype"] for each in page.annotations or ()]


def box_over(pdf, word):
    """By pypdf's account of where the word first stands on page one."""
    places = []

    def visit(text, matrix, text_matrix, *font):
        if word in text:
            x, y = text_matrix[4:]
            places.append([x * matrix[i] + y * matrix[i + 2] + matrix[i + 4] for i in (0, 1)])

    PdfReader(io.BytesIO(pdf)).pages[0].extract_text(visitor_text=visit)
    x, y = places[0]
    return round(x), round(y), round(x + 30), round(y + 12)


def test_a_signature_over_page_one_differs(cli, lab, signed, tmp_path):
    (tmp_path / "covered.pdf").write_bytes(countersigned(lab, signed, WHOLE_PAGE))
    done = cli("replay", "covered.pdf", "--trust", lab / "lab.pem", "--input", lab / "dice.txt")
    assert (done.returncode, "covers part of page 1" in done.stdout) == (1, True)
    assert "and trusted" not in done.stdout


def test_not_even_a_trusted_signer_may_hide_a_word(lab, signed):
    left, bottom, right, top = box_over(signed, "FAIL")
    for box in ((left, bottom, right, top), (right, top, left, bottom)):
        assert "page 1" in differences(lab, countersigned(lab, signed, box), "lab", "other")
    last = len(PdfReader(io.BytesIO(signed)).pages)
    covered = countersigned(lab, signed, WHOLE_PAGE, page=-1)
    assert f"page {last}" in differences(lab, covered, "lab", "other")


def test_a_stamp_on_empty_paper_needs_a_trusted_signer(lab, signed):
    stamped = countersigned(lab, signed, CORNER)
    assert differences(lab, stamped, "lab", "other") == ""
    assert "a picture has been added to page 1" in differences(lab, stamped, "lab")


def test_unseen_signatures_and_timestamps_pass(lab, signed):
    pages = PdfReader(io.BytesIO(signed)).pages
    contents = next(number for number, page in enumerate(pages) if "/Link" in annotations_of(page))
    twice = countersigned(lab, countersigned(lab, signed), name="Seen again", page=contents)
    key = other(lab)
    clock = timestamps.DummyTimeStamper(key.signing_cert, key.signing_key)
    writer = IncrementalPdfFileWriter(io.BytesIO(twice))
    dated = signers.PdfTimeStamper(clock).timestamp_pdf(writer, "sha256").getvalue()
    assert differences(lab, twice, "lab") == differences(lab, dated, "lab") == ""


def test_an_empty_field_cannot_hide_behind_an_unseen_signature(lab, signed):
    def add_field(writer):
        spec = fields.SigFieldSpec("Cover", box=WHOLE_PAGE, empty_field_appearance=True)
        fields.append_signature_field(writer, spec)

    assert "page 1" in differences(lab, countersigned(lab, signed, change=add_field), "lab")


def test_a_first_signature_cannot_bring_a_changed_page_with_it(lab):
    def turn(writer):
        page = writer.find_page_for_modification(0)[0]
        page.get_object()["/Rotate"] = generic.NumberObject(90)
        writer.mark_update(page)

    unsigned = (lab / "job/report.pdf").read_bytes() + b"\n"
    assert differences(lab, countersigned(lab, unsigned)) == ""
    assert "other than a signature" in differences(lab, countersigned(lab, unsigned, change=turn))


def test_a_page_that_no_index_lists_differs(lab, signed):
    page = PdfReader(io.BytesIO(signed)).pages[0].indirect_reference.idnum
    unlisted = b"\n%d 0 obj\n<< /Type /Page >>\nendobj\n" % page
    ending = re.findall(rb"startxref\s+\d+\s+%%EOF", signed)[-1]
    forged = countersigned(lab, signed + unlisted + ending + b"\n")
    assert "other than a signature" in differences(lab, forged, "lab")
