"""Certificates: whom they name, and whether they may sign a report."""

import re
import unicodedata
from datetime import UTC, datetime
from pathlib import Path

from asn1crypto import x509
from pyhanko.keys import load_certs_from_pemder_data

from reports.signature.errors import KeyFileError

_SIGNING_USAGES = {"digital_signature", "non_repudiation"}
_SIGNING_PURPOSES = {
    "2.5.29.37.0",  # any purpose
    "1.3.6.1.5.5.7.3.4",  # e-mail protection, which most personal certificates have
    "1.3.6.1.5.5.7.3.36",  # document signing, RFC 9336
    "1.3.6.1.4.1.311.10.3.12",  # Microsoft's document signing
    "1.2.840.113583.1.1.5",  # Adobe's authentic documents
}


def contents(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise KeyFileError(f"{path} cannot be read: {error.strerror}") from None


def load_trust(paths: list[Path]) -> list[x509.Certificate]:
    roots: list[x509.Certificate] = []
    for path in paths:
        data = contents(path)
        try:
            found = list(load_certs_from_pemder_data(data))
            roots += [each for each in found if each.subject.native]
        except ValueError:
            found = []
        if not found:
            raise KeyFileError(f"{path} holds no certificate in PEM or DER form")
    return roots


def name_in(certificate: x509.Certificate) -> str:
    """Its common name, or else its whole subject."""
    name = certificate.subject.native.get("common_name") or certificate.subject.human_friendly
    return ", ".join(name) if isinstance(name, list) else str(name)


def same_person(one: str, other: str) -> bool:
    """Case and order do not matter. Nor does a title or a middle name, beside two words in common.

    >>> same_person("Dr Ana Ruiz", "RUIZ, Ana"), same_person("Ana Ruiz", "Ana")
    (True, False)
    """
    plain = (unicodedata.normalize("NFKC", name).casefold() for name in (one, other))
    fewer, more = sorted((set(re.findall(r"[^\s,.()]+", name)) for name in plain), key=len)
    return fewer == more or (len(fewer) > 1 and fewer < more)


def other_purpose(certificate: x509.Certificate) -> str | None:
    """What it is limited to, if that rules out signing a document."""
    usages, purposes = certificate.key_usage_value, certificate.extended_key_usage_value
    if usages is not None and not usages.native & _SIGNING_USAGES:
        allowed = usages.native
    elif purposes is not None and not {each.dotted for each in purposes} & _SIGNING_PURPOSES:
        allowed = purposes.native
    else:
        return None
    return ", ".join(sorted(allowed)).replace("_", " ") or "nothing"


def check_can_sign(certificate: x509.Certificate, origin: str) -> None:
    starts, ends = certificate.not_valid_before, certificate.not_valid_after
    if datetime.now(UTC) > ends:
        raise KeyFileError(f"{origin}: its certificate expired on {ends:%Y-%m-%d}")
    if datetime.now(UTC) < starts:
        raise KeyFileError(f"{origin}: its certificate is not valid until {starts:%Y-%m-%d}")
    if purpose := other_purpose(certificate):
        raise KeyFileError(
            f"{origin}: its certificate is not for signing documents. It allows only: {purpose}. "
            "Ask its issuer for a document-signing certificate."
        )
