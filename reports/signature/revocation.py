"""What the CRLs and OCSP responses at hand say of a certificate. Nothing is fetched."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from asn1crypto import x509
from cryptography import x509 as pyca
from pyhanko_certvalidator import ValidationContext, errors
from pyhanko_certvalidator.authority import CertTrustAnchor
from pyhanko_certvalidator.path import ValidationPath
from pyhanko_certvalidator.revinfo.validate_ocsp import verify_ocsp_response

from reports.signature.certificates import name_in
from reports.signature.validation_data import ValidationData, as_pyca

_Statement = tuple[datetime, datetime | None]
"""When it was made, and when it says that the certificate was revoked, if it was."""


@dataclass(frozen=True)
class Revocation:
    name: str
    """Of the certificate that was revoked, which may be an issuer's."""
    date: datetime


@dataclass(frozen=True)
class CertificateStatus:
    revocation: Revocation | None
    """The earliest in its chain."""
    good_on: datetime | None
    """The date of the latest CRL or response that clears the certificate itself."""


def status_of(certificate: x509.Certificate, data: ValidationData) -> CertificateStatus:
    """Each CRL and response is judged as of its own date, so that one made years after the signing
    counts too. One that the issuer did not sign, or that is about others, says nothing."""
    revocations, cleared = [], []
    for subject, issuer in data.links(certificate):
        for made, revoked in (*_by_crls(subject, issuer, data), *_by_ocsp(subject, issuer, data)):
            if revoked:
                revocations.append(Revocation(name_in(subject), revoked))
            elif subject is certificate:
                cleared.append(made)
    earliest = min(revocations, key=lambda each: each.date, default=None)
    return CertificateStatus(earliest, max(cleared, default=None))


def _by_crls(
    subject: x509.Certificate, issuer: x509.Certificate, data: ValidationData
) -> Iterator[_Statement]:
    """pyHanko reads a CRL only if the whole chain is known, up to a self-signed root."""
    key: Any = as_pyca(issuer).public_key()
    for each in data.crls:
        crl, scope = pyca.load_der_x509_crl(each.dump()), each.issuing_distribution_point_value
        if scope is not None and scope["indirect_crl"].native:
            continue  # its serial numbers may be another issuer's
        if each.issuer != subject.issuer or not crl.is_signature_valid(key):
            continue
        if entry := crl.get_revoked_certificate_by_serial_number(subject.serial_number):
            lifted = pyca.CRLReason(pyca.ReasonFlags.remove_from_crl)
            if lifted not in [extension.value for extension in entry.extensions]:
                yield crl.last_update_utc, entry.revocation_date_utc
        elif each.delta_crl_indicator_value is None and _covers(scope, subject):
            yield crl.last_update_utc, None


def _covers(scope: Any, subject: x509.Certificate) -> bool:
    """An issuer may split its list. Absence from the wrong part shows nothing."""
    if scope is None:
        return True
    limits = scope.native
    points = [each["distribution_point"].native for each in subject.crl_distribution_points]
    return limits["distribution_point"] in (None, *points) and not (
        limits["only_some_reasons"]
        or limits["only_contains_attribute_certs"]
        or limits["only_contains_user_certs" if subject.ca else "only_contains_ca_certs"]
    )


def _by_ocsp(
    subject: x509.Certificate, issuer: x509.Certificate, data: ValidationData
) -> Iterator[_Statement]:
    path = ValidationPath(CertTrustAnchor(issuer), [], subject)
    for response in data.responses:
        made = response.response_data["produced_at"].native
        context = ValidationContext(
            [issuer], other_certs=data.certificates, moment=made, ocsps=[response]
        )
        try:
            asyncio.run(verify_ocsp_response(subject, path, context))
        except errors.RevokedError as error:
            yield made, error.revocation_dt
        except (errors.ValidationError, errors.OCSPValidationError):
            continue
        else:
            yield made, None
