"""Timestamps and validation data, from certify and from others."""

import io
import re
import socket
import time
import warnings
from datetime import datetime
from pathlib import Path

import pytest
from asn1crypto import cms, crl, tsp
from cryptography import x509
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers
from pyhanko.sign.validation import DocumentSecurityStore
from pyhanko_certvalidator import ValidationContext
from pypdf import PdfReader

from reports.signature import load_trust, network, signatures
from tests.authorities import TSA_CONFIG, serving
from tests.pdf_checkers import needs, pdfsig_accepts, verapdf_faults

pytestmark = [pytest.mark.slow, needs("openssl")]


@pytest.fixture
def server(authority, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (authority.folder / "strict.cnf").write_text(TSA_CONFIG.replace("s = sha256", "s = sha512"))

    def of_something_else(request):
        query = tsp.TimeStampReq.load(request)
        query["message_imprint"]["hashed_message"] = bytes(32)
        return authority.timestamp(query.dump(force=True))

    def stale(request):
        query = tsp.TimeStampReq.load(request)
        query["nonce"] = 1
        return authority.timestamp(query.dump(force=True))

    routes = {
        "/tsa": authority.timestamp,
        "/refuses": lambda request: authority.timestamp(request, "strict.cnf"),
        "/other": of_something_else,
        "/stale": stale,
        "/ocsp": lambda request: authority.ocsp(request, "ana"),
        "/revoked": lambda request: authority.ocsp(request, "ana", revoked=True),
        "/crl": lambda _: authority.crl(),
        "/page": lambda _: b"<html>Welcome</html>",
        "/moved": lambda _: "/tsa",
        "/hangs-up": lambda _: None,
        "/slow": lambda _: time.sleep(0.3),
    }
    with serving(routes) as both:
        yield both


def has(lines, words):
    return any(words in line for line in lines)


def with_crl(pdf, der):
    """As another program adds it, after the signature."""
    DocumentSecurityStore.add_dss(
        file := io.BytesIO(pdf), None, crls=[crl.CertificateList.load(der)]
    )
    return file.getvalue()


def with_timestamp(pdf, url):
    stamper = signers.PdfTimeStamper(network.TimestampAuthority(url))
    return stamper.timestamp_pdf(IncrementalPdfFileWriter(io.BytesIO(pdf)), "sha256").getvalue()


def test_openssl_accepts_the_timestamp_and_replay_gives_its_time(signed, check, server, authority):
    pdf = signed("--timestamp", f"{server[0]}/tsa")
    contents = PdfReader(io.BytesIO(pdf)).get_fields()["Authorised"]["/V"]["/Contents"]
    (signer,) = cms.ContentInfo.load(contents.original_bytes)["content"]["signer_infos"]
    (authority.folder / "token").write_bytes(signer["unsigned_attrs"][0]["values"][0].dump())
    verify = "ts -verify -data request -in token -token_in -CAfile clock-root.pem"
    assert b"Verification: OK" in authority.openssl(verify, signer["signature"].native)
    text = authority.openssl("ts -reply -in token -token_in -text").decode()
    when = datetime.strptime(re.findall("Time stamp: (.*) GMT", text)[0], "%b %d %H:%M:%S %Y")

    found = check(pdf, "root", "clock-root")
    assert has(found.checked, f"Clock is trusted, and shows that Ana Ruiz had signed by {when}")
    assert has(check(pdf, "ana", "clock").checked, "had signed by")
    found = check(pdf, "root")
    assert (found.trusted, found.differences) == (True, [])
    assert has(found.notes, f"Clock says {when} UTC, but is NOT trusted")
    assert check(pdf).differences == []


@needs("pdfsig", "verapdf")
def test_pdfsig_and_verapdf_accept_it_all_together(cli, signed, server, authority):
    url, folder = server[0], authority.folder
    data = f"--validation-data={url}/crl", f"--validation-data={folder}/root.pem"
    pdf = signed(f"--timestamp={url}/tsa", f"--ocsp={url}/ocsp", *data)
    store = PdfReader(io.BytesIO(pdf)).root_object["/DSS"]
    assert [len(store[key]) for key in ("/Certs", "/CRLs", "/OCSPs")] == [4, 1, 1]
    path = "job/report-signed.pdf"
    assert (pdfsig_accepts(path), verapdf_faults(path)) == (True, [])
    trust = f"--trust={folder}/root.pem", f"--trust={folder}/clock-root.pem"
    done = cli("replay", "job", "--input=dice.txt", *trust)
    said = " ".join(done.stdout.split())
    assert (done.returncode, "had signed by" in said, "was not revoked" in said) == (0, True, True)


@pytest.mark.parametrize(
    ("flag", "path", "expected"),
    [
        ("--timestamp", "/hangs-up", "does not answer"),
        ("--timestamp", "/slow", "does not answer"),
        ("--timestamp", "/absent", "HTTP 404"),
        ("--timestamp", "/page", "gave no timestamp"),
        ("--timestamp", "/refuses", "gave no timestamp"),
        ("--timestamp", "/stale", "gave no timestamp"),
        ("--timestamp", "/other", "not valid for this signature"),
        ("--timestamp", "/moved", "redirects to /tsa"),
        ("--ocsp", "/page", "is no OCSP responder"),
        ("--ocsp", "/revoked", "Ana Ruiz was revoked on 2020-01-01"),
        ("--validation-data", "/page", "must hold only certificates"),
    ],
)
def test_a_bad_answer_gets_one_message(refusal, server, monkeypatch, flag, path, expected):
    if path == "/slow":
        monkeypatch.setattr(network, "PATIENCE", 0.05)
    said = refusal(flag, server[0].replace("//", "//lab:secret@") + path)
    assert (expected in said, "secret" in said) == (True, False), said
    assert set(server[1]) == {path}


def test_other_bad_input_gets_one_message(cli, refusal, authority):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        assert "does not answer" in refusal("--timestamp", url)
        alone = authority.issue("alone", "Ana Ruiz", issuer="alone")
        assert "needs the certificate of the issuer" in refusal("--ocsp", url, key=alone)
        assert "need --sign" in cli("report", "job", "--timestamp", url).stderr
    assert "must begin with http" in refusal("--timestamp=")
    assert "cannot be read" in refusal("--validation-data=absent.crl")
    assert "must hold only" in refusal("--validation-data", authority.folder / "ana.key")
    Path("issuer.crl").write_bytes(authority.crl("ca", days=-1, issuer="root"))
    chain = "--validation-data=issuer.crl", f"--validation-data={authority.folder}/root.der"
    assert "Issuer was revoked" in refusal(*chain)


def test_no_address_in_a_certificate_is_visited(sign, check, server, authority):
    key = authority.issue("mentions", "Ana Ruiz", mentions=f"{server[0]}/crl")
    with warnings.catch_warnings(action="always"):
        done = sign("--validation-data", authority.folder / "root.pem", key=key)
    assert "does not show whether the certificate of Ana Ruiz is revoked" in done.stderr
    pdf = Path("job/report-signed.pdf").read_bytes()
    assert (check(pdf, "root").trusted, check(pdf, "clock-root").trusted) == (True, False)
    assert server[1] == []


def test_others_may_add_validation_data_and_timestamps(signed, check, server, authority):
    pdf = with_crl(signed(), authority.crl(days=20))
    dated = with_timestamp(pdf, f"{server[0]}/tsa")
    for each in (pdf, dated, with_crl(dated, authority.crl(issuer="clock-root"))):
        found = check(each, "root", "clock-root")
        assert (found.trusted, found.differences, check(each).differences) == (True, [], [])
        assert has(found.checked, "was not revoked")
        assert has(found.checked, "had signed by") == (each != pdf)
    assert check(pdf + b"PASS", "root").differences
    assert has(check(with_timestamp(pdf, f"{server[0]}/other")).differences, "of something else")


def test_a_changed_page_cannot_come_with_validation_data(signed, check, authority):
    writer = IncrementalPdfFileWriter(io.BytesIO(with_crl(signed(), authority.crl())))
    fields.append_signature_field(writer, fields.SigFieldSpec("Later", box=(5, 5, 120, 20)))
    writer.write(changed := io.BytesIO())
    assert not signatures(changed.getvalue(), [])[0].intact
    assert not check(changed.getvalue(), "root").trusted


def test_a_revoked_signer_needs_a_trusted_timestamp_from_before(signed, check, server, authority):
    pdf = signed("--timestamp", f"{server[0]}/tsa")
    later, earlier = (with_crl(pdf, authority.crl("ana", days)) for days in (10, -10))
    found = check(later, "root", "clock-root")
    assert (found.trusted, found.differences) == (True, [])
    assert has(found.notes, "after Ana Ruiz had signed")
    stolen_clock = with_crl(later, authority.crl("clock", issuer="clock-root"))
    for found in (
        check(later, "root"),
        check(earlier, "root", "clock-root"),
        check(earlier),
        check(stolen_clock, "root", "clock-root"),
    ):
        assert (found.trusted, has(found.differences, "Ana Ruiz was revoked")) == (False, True)


def test_a_crl_that_the_issuer_did_not_sign_says_nothing(signed, check, authority):
    found = check(with_crl(signed(), authority.crl("ana", -1, signed_by="clock-root")), "root")
    assert (found.trusted, has(found.checked + found.notes, "revoked")) == (True, False)


@pytest.mark.parametrize(("part", "clears"), [("1", True), ("2", False), ("delta", False)])
def test_only_the_right_part_of_a_split_crl_clears_a_signer(
    signed, check, authority, server, part, clears
):
    address = [x509.UniformResourceIdentifier(f"{server[0]}/{part}")]
    scope = x509.IssuingDistributionPoint(address, None, True, False, None, False, False)
    crl = authority.crl(extension=x509.DeltaCRLIndicator(1) if part == "delta" else scope)
    pdf = signed(key=authority.issue("split", "Ana Ruiz", mentions=f"{server[0]}/1"))
    assert has(check(with_crl(pdf, crl)).checked, "was not revoked") == clears


def test_data_inside_a_signature_of_adobes_form_is_read(issued, check, authority, server):
    path = authority.issue("adobe", "Ana Ruiz", mentions=f"{server[0]}/crl")
    context = ValidationContext(load_trust([authority.folder / "root.pem"]), crls=[authority.crl()])
    about = signers.PdfSignatureMetadata(
        "Seen", embed_validation_info=True, validation_context=context, signer_key_usage=set()
    )
    writer = IncrementalPdfFileWriter(io.BytesIO((issued / "job/report.pdf").read_bytes() + b"\n"))
    key = signers.SimpleSigner.load_pkcs12(path, passphrase=b"open sesame")
    assert has(check(signers.sign_pdf(writer, about, key).getvalue()).checked, "was not revoked")
