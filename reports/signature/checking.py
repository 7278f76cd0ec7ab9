"""Who signed a PDF, and whether their signatures hold. Nothing here goes to the network."""

import io
import logging
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from asn1crypto import x509
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.diff_analysis import DiffResult, ModificationLevel
from pyhanko.sign.validation import (
    EmbeddedPdfSignature,
    SignatureCoverageLevel,
    generic_cms,
    validate_pdf_signature,
)
from pyhanko.sign.validation.settings import KeyUsageConstraints
from pyhanko_certvalidator import ValidationContext

from reports.signature import timestamps
from reports.signature.certificates import name_in
from reports.signature.revocation import CertificateStatus, status_of
from reports.signature.timestamps import Timestamp
from reports.signature.validation_data import ValidationData, embedded_in


@dataclass(frozen=True)
class Signature:
    certificate: x509.Certificate
    field: Any
    time: datetime | None
    """By the signer's own word."""
    intact: bool
    """Nothing has been added since but signatures, timestamps and validation data."""
    leads_to_root: bool
    timestamps: list[Timestamp]
    """Its own, and those on the whole document that came after it."""
    status: CertificateStatus

    @property
    def name(self) -> str:
        return name_in(self.certificate)

    @property
    def signer(self) -> str:
        return str(self.certificate.subject.human_friendly)

    @property
    def revoked(self) -> bool:
        """Not if a trusted timestamp shows that it came first. A thief can claim any time."""
        revocation = self.status.revocation
        return revocation is not None and not any(
            each.trusted and each.time < revocation.date for each in self.timestamps
        )

    @property
    def trusted(self) -> bool:
        return self.intact and self.leads_to_root and not self.revoked


def signatures(pdf: bytes, roots: list[x509.Certificate]) -> list[Signature]:
    """In the order in which they were made."""
    for library in ("pyhanko", "pyhanko_certvalidator"):  # they log each untrusted signer at length
        logging.getLogger(library).setLevel(logging.CRITICAL)
    reader = PdfFileReader(io.BytesIO(pdf))
    if not reader.embedded_regular_signatures:
        return []
    data = embedded_in(reader)
    data.certificates += roots
    ends_well = _ends_well(pdf, reader)
    on_document = [
        (each, timestamps.checked(each.signed_data, each.compute_digest, roots, data))
        for each in reader.embedded_timestamp_signatures
        if each.evaluate_signature_coverage() >= SignatureCoverageLevel.ENTIRE_REVISION
    ]
    found = []
    for embedded in reader.embedded_regular_signatures:
        later = [t for each, t in on_document if each.signed_revision > embedded.signed_revision]
        found.append(_checked(embedded, roots, data, later, ends_well))
    return found


def _checked(
    embedded: EmbeddedPdfSignature,
    roots: list[x509.Certificate],
    data: ValidationData,
    later: list[Timestamp],
    ends_well: bool,
) -> Signature:
    digest = generic_cms.message_imprint_checker(embedded.signer_info)
    tokens = generic_cms.extract_tst_data_iter(embedded.signer_info, signed=False)
    own = [timestamps.checked(token, digest, roots, data) for token in tokens]
    claimed = embedded.self_reported_timestamp
    # As of the signing, so that a report outlives its certificate.
    moment = min((each.time for each in own if each.trusted), default=claimed)
    status = validate_pdf_signature(
        embedded,
        ValidationContext(roots, other_certs=data.certificates, moment=moment),
        key_usage_settings=KeyUsageConstraints(key_usage=set()),
    )
    whole = ends_well and _changed_at_most(embedded, ModificationLevel.FORM_FILLING)
    return Signature(
        status.signing_cert,
        embedded.sig_field,
        claimed,
        intact=status.intact and status.valid and whole,
        # As `bottom_line`, which would also hold an unknown timestamp authority against the signer.
        leads_to_root=status.trusted and status.seed_value_ok and status.docmdp_ok is not False,
        timestamps=own + later,
        status=status_of(status.signing_cert, data),
    )


def _ends_well(pdf: bytes, reader: PdfFileReader) -> bool:
    """Whether nothing follows the last signature or timestamp, other than validation data."""
    last = reader.embedded_signatures[-1]
    last.compute_integrity_info()
    return last.coverage is SignatureCoverageLevel.ENTIRE_FILE or (
        "/DSS" in reader.root
        and last.signed_revision < reader.xrefs.total_revisions - 1
        and pdf.rstrip().endswith(b"%%EOF")
        and _changed_at_most(last, ModificationLevel.LTA_UPDATES)
    )


def _changed_at_most(embedded: EmbeddedPdfSignature, level: ModificationLevel) -> bool:
    changes = embedded.diff_result
    return isinstance(changes, DiffResult) and changes.modification_level <= level


def attachments(pdf: bytes) -> dict[str, bytes]:
    names = list(PdfFileReader(io.BytesIO(pdf)).root["/Names"]["/EmbeddedFiles"]["/Names"])
    pairs = zip(names[::2], names[1::2], strict=True)
    return {str(name): bytes(spec.get_object()["/EF"]["/F"].data) for name, spec in pairs}
