"""PAdES signatures. Nothing here goes to the network."""

import io
import logging
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from asn1crypto import keys, x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12
from pyhanko.keys import load_certs_from_pemder_data
from pyhanko.pdf_utils.generic import Reference
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign import fields, signers
from pyhanko.sign.diff_analysis import ModificationLevel
from pyhanko.sign.validation import SignatureCoverageLevel, validate_pdf_signature
from pyhanko.sign.validation.settings import KeyUsageConstraints
from pyhanko_certvalidator import ValidationContext
from pyhanko_certvalidator.registry import SimpleCertificateStore

_DER = serialization.Encoding.DER


class KeyFileError(ValueError):
    """A key or certificate that cannot be used. The message says why."""


def _contents(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise KeyFileError(f"{path} cannot be read: {error.strerror}") from None


def load_signer(path: Path, passphrase: str) -> signers.SimpleSigner:
    data = _contents(path)
    try:
        key, certificate, chain = pkcs12.load_key_and_certificates(
            data, passphrase.encode() or None
        )
    except ValueError:
        raise KeyFileError(f"{path}: the passphrase is wrong, or this is no PKCS#12 file") from None
    if key is None or certificate is None:
        raise KeyFileError(f"{path} must hold both a private key and its certificate")
    starts, ends = certificate.not_valid_before_utc, certificate.not_valid_after_utc
    if datetime.now(UTC) > ends:
        raise KeyFileError(f"{path}: its certificate expired on {ends:%Y-%m-%d}")
    if datetime.now(UTC) < starts:
        raise KeyFileError(f"{path}: its certificate is not valid until {starts:%Y-%m-%d}")
    plain = key.private_bytes(_DER, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    own, *others = (
        x509.Certificate.load(each.public_bytes(_DER)) for each in (certificate, *chain)
    )
    store = SimpleCertificateStore.from_certs(others)
    return signers.SimpleSigner(own, keys.PrivateKeyInfo.load(plain), store)


def sign(pdf: bytes, signer: signers.SimpleSigner) -> bytes:
    """The signed file begins with the unsigned one, byte for byte."""
    # Without the line break, the update would start on the line of the end-of-file mark, which
    # PDF/A forbids.
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf + b"\n"))
    about = signers.PdfSignatureMetadata("Authorised", subfilter=fields.SigSeedSubFilter.PADES)
    field = fields.SigFieldSpec("Authorised", readable_field_name="The lab's signature")
    signed = signers.sign_pdf(writer, about, signer, new_field_spec=field, output=io.BytesIO())
    return bytes(signed.getvalue())


@dataclass(frozen=True)
class Signature:
    signer: str
    intact: bool
    """It covers the whole file, or nothing but other signatures has been added since."""
    trusted: bool
    """It is intact, and its certificate leads to one of those given."""
    field: Reference


def load_trust(paths: list[Path]) -> list[x509.Certificate]:
    roots: list[x509.Certificate] = []
    for path in paths:
        data = _contents(path)
        try:
            found = list(load_certs_from_pemder_data(data))
            roots += [each for each in found if each.subject.native]
        except ValueError:
            found = []
        if not found:
            raise KeyFileError(f"{path} holds no certificate in PEM or DER form")
    return roots


def signatures(pdf: bytes, roots: list[x509.Certificate]) -> list[Signature]:
    for library in ("pyhanko", "pyhanko_certvalidator"):  # they log each untrusted signer at length
        logging.getLogger(library).setLevel(logging.CRITICAL)
    reader, found = PdfFileReader(io.BytesIO(pdf)), []
    # A later signature may also be a timestamp, which vouches for nothing here.
    ends_signed = any(
        each.evaluate_signature_coverage() is SignatureCoverageLevel.ENTIRE_FILE
        for each in reader.embedded_signatures
    )
    for embedded in reader.embedded_regular_signatures:
        # As of the signing, so that a report outlives its certificate.
        context = ValidationContext(
            roots, moment=embedded.self_reported_timestamp, allow_fetching=False
        )
        status = validate_pdf_signature(
            embedded, context, key_usage_settings=KeyUsageConstraints(key_usage=set())
        )
        countersigned = (
            status.coverage is SignatureCoverageLevel.ENTIRE_REVISION
            and status.modification_level is not None
            and status.modification_level <= ModificationLevel.FORM_FILLING
            and ends_signed
        )
        whole = countersigned or status.coverage is SignatureCoverageLevel.ENTIRE_FILE
        intact = status.intact and status.valid and whole
        name = str(status.signing_cert.subject.human_friendly)
        trusted = intact and status.bottom_line
        found.append(Signature(name, intact, trusted, embedded.sig_field.container_ref))
    return found


def attachments(pdf: bytes) -> dict[str, bytes]:
    names = list(PdfFileReader(io.BytesIO(pdf)).root["/Names"]["/EmbeddedFiles"]["/Names"])
    pairs = zip(names[::2], names[1::2], strict=True)
    return {str(name): bytes(spec.get_object()["/EF"]["/F"].data) for name, spec in pairs}
