"""Long-term validation data: the certificates, CRLs and OCSP responses that a PDF carries."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from asn1crypto import cms, crl, ocsp, pem, x509
from cryptography import x509 as pyca
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.x509.ocsp import OCSPRequestBuilder
from pyhanko.pdf_utils.reader import PdfFileReader

from reports.signature import network
from reports.signature.certificates import contents, name_in
from reports.signature.errors import SigningError

_LONGEST_CHAIN = 10


@dataclass
class ValidationData:
    certificates: list[x509.Certificate] = field(default_factory=list)
    crls: list[crl.CertificateList] = field(default_factory=list)
    responses: list[ocsp.OCSPResponse] = field(default_factory=list)

    def add(self, der: bytes) -> None:
        """Raises ValueError if it is none of the three."""
        for kind, kept in (
            (x509.Certificate, self.certificates),
            (crl.CertificateList, self.crls),
            (ocsp.OCSPResponse, self.responses),
        ):
            try:
                # asn1crypto parses lazily, and finds a fault only in what is read.
                whole = kind.load(der).native
            except (ValueError, TypeError, KeyError):
                continue
            if whole.get("response_status", "successful") == "successful":
                kept.append(kind.load(der))
                return
        raise ValueError("no certificate, CRL or successful OCSP response")

    def links(self, certificate: x509.Certificate) -> Iterator[tuple[Any, Any]]:
        """Each certificate with its issuer, from this one up as far as the chain is known."""
        for _ in range(_LONGEST_CHAIN):
            issuer = next((c for c in self.certificates if _issued(c, certificate)), None)
            if issuer is None or issuer.public_key.dump() == certificate.public_key.dump():
                return
            yield certificate, issuer
            certificate = issuer


def gathered(sources: Iterable[str]) -> ValidationData:
    """From files and addresses, in PEM or DER."""
    data = ValidationData()
    for source in sources:
        if network.is_address(source):
            name, content = network.shown(source), network.ask("--validation-data", source)
        else:
            name, content = source, contents(Path(source))
        try:
            armoured = pem.unarmor(content, multiple=True) if pem.detect(content) else None
            for der in [content] if armoured is None else [each[2] for each in armoured]:
                data.add(der)
        except ValueError:
            raise SigningError(
                f"--validation-data {name} must hold only certificates, CRLs or a successful OCSP "
                "response, in PEM or DER form"
            ) from None
    return data


def ask_responder(url: str, certificate: x509.Certificate, data: ValidationData) -> None:
    """Adds an OCSP responder's answer about the certificate to `data`."""
    if (link := next(data.links(certificate), None)) is None:
        raise SigningError(
            f"--ocsp needs the certificate of the issuer of {name_in(certificate)}. Name its file "
            "with --validation-data."
        )
    # SHA-1 only names the issuer here, and is the one hash that all responders take (RFC 5019).
    request = OCSPRequestBuilder().add_certificate(
        as_pyca(link[0]), as_pyca(link[1]), hashes.SHA1()
    )
    body = request.build().public_bytes(serialization.Encoding.DER)
    reply = network.ask("--ocsp", url, body, "application/ocsp-request")
    try:
        data.add(reply)
    except ValueError:
        raise SigningError(
            f"--ocsp {network.shown(url)} refused the request, or is no OCSP responder"
        ) from None


def embedded_in(reader: PdfFileReader) -> ValidationData:
    """From the PDF's security store, and from its signatures, where Adobe's older form puts it."""
    store = reader.root["/DSS"] if "/DSS" in reader.root else {}  # noqa: SIM401
    arrays = (store[key] for key in ("/Certs", "/CRLs", "/OCSPs") if key in store)
    data = ValidationData()
    for array in arrays:
        for stream in array:
            data.add(stream.get_object().data)
    for signature in reader.embedded_signatures:
        data.certificates += signature.other_embedded_certs
        for archive in _attribute(signature.signer_info, "adobe_revocation_info_archival"):
            for each in (*(archive["crl"] or ()), *(archive["ocsp"] or ())):
                data.add(each.dump())
    return data


def _attribute(signer: cms.SignerInfo, name: str) -> list[Any]:
    found = (each for each in signer["signed_attrs"] or () if each["type"].native == name)
    return [value for each in found for value in each["values"]]


def _issued(issuer: x509.Certificate, certificate: x509.Certificate) -> bool:
    try:
        as_pyca(certificate).verify_directly_issued_by(as_pyca(issuer))
    except (ValueError, TypeError, InvalidSignature, UnsupportedAlgorithm):
        return False
    return True


def as_pyca(certificate: x509.Certificate) -> pyca.Certificate:
    return pyca.load_der_x509_certificate(certificate.dump())
