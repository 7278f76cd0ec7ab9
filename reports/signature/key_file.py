"""A key in a PKCS#12 file."""

from pathlib import Path

from asn1crypto import keys, x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12
from pyhanko.sign import signers
from pyhanko_certvalidator.registry import SimpleCertificateStore

from reports.signature.certificates import check_can_sign, contents
from reports.signature.errors import KeyFileError

_DER = serialization.Encoding.DER


def load_signer(path: Path, passphrase: str) -> signers.Signer:
    data = contents(path)
    try:
        key, certificate, chain = pkcs12.load_key_and_certificates(
            data, passphrase.encode() or None
        )
    except ValueError:
        raise KeyFileError(f"{path}: the passphrase is wrong, or this is no PKCS#12 file") from None
    if key is None or certificate is None:
        raise KeyFileError(f"{path} must hold both a private key and its certificate")
    plain = key.private_bytes(_DER, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    own, *others = (
        x509.Certificate.load(each.public_bytes(_DER)) for each in (certificate, *chain)
    )
    check_can_sign(own, str(path))
    store = SimpleCertificateStore.from_certs(others)
    return signers.SimpleSigner(own, keys.PrivateKeyInfo.load(plain), store)
