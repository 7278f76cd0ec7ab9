"""Signs a report, in memory. The caller stores it, so a fault here leaves nothing half written."""

import io
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from asn1crypto import x509
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.pdf_utils.writer import BasePdfFileWriter
from pyhanko.sign import fields, signers
from pyhanko.sign.signers.pdf_signer import PdfSigningSession
from pyhanko.sign.validation import DocumentSecurityStore
from pyhanko.stamp import NoOpStampStyle

from reports.signature import network, stamp
from reports.signature.certificates import name_in, same_person
from reports.signature.checking import signatures
from reports.signature.errors import SigningError
from reports.signature.key_file import load_signer
from reports.signature.revocation import status_of
from reports.signature.validation_data import ValidationData, ask_responder, gathered


@dataclass(frozen=True)
class SigningRequest:
    """`certify.report` says what each of these means."""

    key: str = field(repr=False)
    passphrase: str = field(repr=False)
    timestamp: str | None = None
    validation_data: Sequence[str] = ()
    ocsp: str | None = None


def sign(pdf: bytes, request: SigningRequest, signatory: str | None) -> bytes:
    """The signed file begins with the unsigned one, byte for byte."""
    with _opened(request.key, request.passphrase) as signer:
        certificate = signer.signing_cert
        # Without the line break, the update would start on the line of the end-of-file mark, which
        # PDF/A forbids.
        writer = IncrementalPdfFileWriter(io.BytesIO(pdf + b"\n"))
        if request.validation_data or request.ocsp is not None:
            # In the signed revision, so that nobody can cut it off.
            data = _validation_data(request, certificate, list(signer.cert_registry))
            DocumentSecurityStore.supply_dss_in_writer(
                writer, None, certs=data.certificates, crls=data.crls, ocsps=data.responses
            )
        pdf_signer = _StampedSigner(signer, request.timestamp)
        stamp.add_field(writer, certificate, pdf_signer.time, signatory)
        signed = bytes(pdf_signer.sign_pdf(writer, output=io.BytesIO()).getvalue())
    (made,) = signatures(signed, [])
    if not made.intact:
        raise SigningError(f"the key does not belong to the certificate of {made.name}")
    if not all(each.intact for each in made.timestamps):
        raise SigningError(
            f"--timestamp {network.shown(request.timestamp or '')} gave a timestamp that is not "
            "valid for this signature"
        )
    _warn_of_another_name(name_in(certificate), signatory)
    return signed


def _opened(key: str, passphrase: str) -> AbstractContextManager[signers.Signer]:
    if not key.lower().startswith("pkcs11:"):
        return nullcontext(load_signer(Path(key), passphrase))
    try:
        from reports.signature.token import token_signer
    except ImportError:
        raise SigningError('a token needs python-pkcs11. Install the "pkcs11" extra.') from None
    return token_signer(key, passphrase)


def _validation_data(
    request: SigningRequest, certificate: x509.Certificate, chain: list[x509.Certificate]
) -> ValidationData:
    data = gathered(request.validation_data)
    data.certificates += [certificate, *chain]
    if request.ocsp is not None:
        ask_responder(request.ocsp, certificate, data)
    status = status_of(certificate, data)
    if revoked := status.revocation:
        raise SigningError(
            f"the certificate of {revoked.name} was revoked on {revoked.date:%Y-%m-%d}. Sign with "
            "another."
        )
    if status.good_on is None:
        warnings.warn(
            f"the validation data does not show whether the certificate of {name_in(certificate)} "
            "is revoked. That takes its issuer's certificate, and the issuer's CRL or OCSP "
            "response.",
            stacklevel=2,
        )
    return data


def _warn_of_another_name(signer: str, signatory: str | None) -> None:
    if signatory is None:
        warnings.warn(f"{signer} signed, but the report names no signatory", stacklevel=2)
    elif not same_person(signer, signatory):
        warnings.warn(f"{signer} signed, but the report's signatory is {signatory}", stacklevel=2)


class _StampedSigner(signers.PdfSigner):
    """Signs the field that holds our stamp, as of the very time that the stamp shows."""

    def __init__(self, signer: signers.Signer, timestamp: str | None) -> None:
        super().__init__(
            signers.PdfSignatureMetadata(stamp.FIELD, subfilter=fields.SigSeedSubFilter.PADES),
            signer,
            timestamper=None if timestamp is None else network.TimestampAuthority(timestamp),
            stamp_style=NoOpStampStyle(),
        )
        self.time = datetime.now(UTC).replace(microsecond=0)

    def init_signing_session(
        self, pdf_out: BasePdfFileWriter, existing_fields_only: bool = False
    ) -> PdfSigningSession:
        signing = super().init_signing_session(pdf_out, existing_fields_only)
        signing.system_time = self.time
        return signing
