"""Checks RFC 3161 timestamps, whether inside a signature or on the whole document."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from asn1crypto import cms, x509
from pyhanko.sign.validation import generic_cms
from pyhanko.sign.validation.status import TimestampSignatureStatus
from pyhanko_certvalidator import ValidationContext

from reports.signature.certificates import name_in
from reports.signature.revocation import status_of
from reports.signature.validation_data import ValidationData


@dataclass(frozen=True)
class Timestamp:
    authority: str
    time: datetime
    intact: bool
    trusted: bool
    """It is intact, and its authority leads to a given certificate and is not shown as revoked."""


def checked(
    token: cms.SignedData,
    digest: Callable[[str], bytes],
    roots: list[x509.Certificate],
    data: ValidationData,
) -> Timestamp:
    """`digest` hashes what the token should be about, by the algorithm that it is given."""
    time = token["encap_content_info"]["content"].parsed["gen_time"].native
    # As of its own time, so that it outlives the authority's certificate.
    context = ValidationContext(roots, other_certs=data.certificates, moment=time)
    found = asyncio.run(generic_cms.validate_tst_signed_data(token, context, digest))
    status = TimestampSignatureStatus(**found)
    authority, intact = status.signing_cert, status.intact and status.valid
    # pyHanko takes a certificate that is itself trusted to be good for any purpose.
    purposes = authority.extended_key_usage_value
    for_time = purposes is not None and "time_stamping" in purposes.native
    chain = [each.chosen for each in token["certificates"]]
    known = ValidationData([*data.certificates, *chain], data.crls, data.responses)
    trusted = intact and status.trusted and for_time and not status_of(authority, known).revocation
    return Timestamp(name_in(authority), time, intact, trusted)
