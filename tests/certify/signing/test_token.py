"""Signing with a PKCS#11 token, against SoftHSM."""

import subprocess
import sys
from pathlib import Path

import pkcs11
import pytest
from asn1crypto import keys, pem
from pkcs11.util.rsa import decode_rsa_private_key
from pkcs11.util.x509 import decode_x509_certificate

from tests.authorities import key_usage
from tests.pdf_checkers import needs, pdfsig_accepts, verapdf_faults

MODULE, PIN = "/usr/lib/softhsm/libsofthsm2.so", "pin-of-the-lab"
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not Path(MODULE).exists(), reason="needs Debian's softhsm2"),
]


def uri(path):
    return f"pkcs11:{path}?module-path={MODULE}"


@pytest.fixture(scope="module")
def tokens(authority, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tokens")
    (config := folder / "softhsm2.conf").write_text(f"directories.tokendir = {folder}\n")
    authority.issue("rsa", "Ana Ruiz", kind="rsa")
    authority.issue("cipher", "Ana Ruiz", key_usage("key_agreement"))
    # By label: whose key it is, and whose certificate has its id.
    pairs = {
        "ec": ("ana", "ana"),
        "rsa": ("rsa", "rsa"),
        "cipher": ("cipher", "cipher"),
        "mixed": ("cipher", "ana"),
        "bare": ("ana", None),
    }

    def softhsm(*words):
        subprocess.run(["softhsm2-util", *words, "--pin", PIN], check=True, capture_output=True)

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SOFTHSM2_CONF", str(config))
        for label in ("Dice Lab", "spare"):
            softhsm("--init-token", "--free", "--label", label, "--so-pin", "officer")
        for number, (label, (key, _)) in enumerate(pairs.items(), 1):
            names = "--token", "Dice Lab", "--label", label, "--id", f"{number:02}"
            softhsm("--import", authority.folder / f"{key}.key", *names)
        with pkcs11.lib(MODULE).get_token(token_label="Dice Lab").open(True, PIN) as login:
            for number, (_, holder) in enumerate([*pairs.values(), (None, "ca")], 1):
                if holder:
                    der = (authority.folder / f"{holder}.der").read_bytes()
                    own_id = {pkcs11.Attribute.ID: bytes([number]), pkcs11.Attribute.TOKEN: True}
                    login.create_object(decode_x509_certificate(der) | own_id)
        yield


@pytest.fixture(autouse=True)
def _pin(tokens, sign, monkeypatch):
    monkeypatch.setenv("CERTIFY_PASSPHRASE", PIN)


@needs("pdfsig", "verapdf")
def test_both_kinds_of_key_sign_and_bring_their_chain(signed, check):
    for out, key in (("ec", "object=ec;type=private"), ("rsa", "id=%02")):
        assert check(signed("--out", out, key=uri(f"token=Dice%20Lab;{key}")), "root").trusted
        assert pdfsig_accepts(f"{out}/report-signed.pdf")
        assert not any(PIN.encode() in each.read_bytes() for each in Path(out).iterdir())
    assert verapdf_faults("ec/report-signed.pdf", "rsa/report-signed.pdf") == []


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        (uri("object=ec"), "several tokens fit"),
        (uri("token=absent"), '"Dice Lab" (serial'),
        (uri("token=Dice Lab"), "several keys fit"),
        (uri("token=Dice Lab;object=absent"), 'keys: "bare", "cipher", "ec", "mixed", "rsa".'),
        (uri("token=Dice Lab;object=bare"), "holds no certificate"),
        (uri("token=Dice Lab;object=cipher"), "not for signing"),
        (uri("token=Dice Lab;object=mixed"), "does not belong to the certificate"),
        (uri("token=Dice Lab") + f"&pin-value={PIN}", "leave the PIN out"),
        (uri(f"token=Dice Lab;{PIN}"), "may hold only"),
        ("pkcs11:token=Dice Lab", "needs the token's library"),
        ("pkcs11:?module-path=./absent.so", "no usable PKCS#11 library"),
    ],
)
def test_a_bad_uri_gets_one_message_without_the_pin(refusal, key, expected):
    said = refusal(key=key)
    assert (expected in said, PIN in said) == (True, False), said


def test_a_wrong_pin_or_none_gets_one_message(refusal, monkeypatch):
    key = uri("token=Dice Lab;object=ec")
    monkeypatch.setenv("CERTIFY_PASSPHRASE", "guess")
    assert 'the PIN of the token "Dice Lab" is wrong' in refusal(key=key)
    monkeypatch.delenv("CERTIFY_PASSPHRASE")
    assert "needs its PIN" in refusal(key=key)


def test_a_key_that_wants_its_pin_for_each_signature(signed, check, authority):
    key = keys.PrivateKeyInfo.load(pem.unarmor((authority.folder / "rsa.key").read_bytes())[2])
    kept = {pkcs11.Attribute.ID: b"q", pkcs11.Attribute.TOKEN: True}
    strict = {pkcs11.Attribute.ALWAYS_AUTHENTICATE: True, pkcs11.Attribute.PRIVATE: True}
    with pkcs11.lib(MODULE).get_token(token_label="spare").open(True, PIN) as login:
        login.create_object(decode_rsa_private_key(key["private_key"].contents) | kept | strict)
        der = (authority.folder / "rsa.der").read_bytes()
        login.create_object(decode_x509_certificate(der) | kept)
    assert check(signed(key=uri("token=spare")), "ca").trusted


def test_without_the_extra_it_says_what_to_install(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "pkcs11", None)
    monkeypatch.delitem(sys.modules, "reports.signature.token", raising=False)
    assert 'Install the "pkcs11" extra' in refusal(key=uri("token=spare"))
