"""A key on a PKCS#11 token, named by an RFC 7512 URI. This needs the `pkcs11` extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote_to_bytes

import pkcs11
from asn1crypto import x509
from pkcs11 import Attribute, ObjectClass
from pyhanko.sign import signers
from pyhanko.sign.pkcs11 import PKCS11Signer

from reports.signature.certificates import check_can_sign
from reports.signature.errors import SigningError

_OF_TOKEN = {
    "token": "label",
    "manufacturer": "manufacturer_id",
    "model": "model",
    "serial": "serial",
}
"""The URI's attributes, with python-pkcs11's names for them."""
_ATTRIBUTES = (*_OF_TOKEN, "object", "id", "type", "module-path")
_EXAMPLE = "'pkcs11:token=LABEL;object=LABEL?module-path=/path/to/module.so'"


@contextmanager
def token_signer(uri: str, pin: str) -> Iterator[signers.Signer]:
    """The PIN is tried once, because a token locks after a few wrong ones."""
    given = _attributes(uri)
    token = _token(given)
    origin = f'the token "{token.label}"'
    if not pin:
        raise SigningError(f"{origin} needs its PIN. Type it, or set CERTIFY_PASSPHRASE.")
    try:
        with token.open(user_pin=pin) as login:
            yield _signer(login, given, pin, origin)
    except (pkcs11.PinIncorrect, pkcs11.PinInvalid, pkcs11.PinLenRange):
        raise SigningError(
            f"the PIN of {origin} is wrong. A token may lock after a few wrong tries."
        ) from None
    except (pkcs11.PinLocked, pkcs11.PinExpired):
        raise SigningError(
            f"the PIN of {origin} is locked or has expired. Reset it with the token's own tool."
        ) from None
    except pkcs11.PKCS11Error as error:
        raise SigningError(f"{origin} could not sign: {_cause(error)}") from None


def _attributes(uri: str) -> dict[str, bytes]:
    """No message repeats the URI, which could hold a PIN."""
    path, _, query = uri.partition(":")[2].partition("?")
    pairs = (each.partition("=") for each in (*path.split(";"), *query.split("&")) if each)
    given = {name: unquote_to_bytes(value) for name, _, value in pairs}
    if given.keys() & {"pin-value", "pin-source"}:
        raise SigningError(
            "--sign: leave the PIN out of the URI, where other users could see it. Type it, or "
            "set CERTIFY_PASSPHRASE."
        )
    if given.keys() - {*_ATTRIBUTES}:
        raise SigningError(f"--sign: a token's URI may hold only {', '.join(_ATTRIBUTES)}")
    if not given.get("module-path"):
        raise SigningError(f"--sign: the URI needs the token's library, as in {_EXAMPLE}")
    return given


def _token(given: dict[str, bytes]) -> Any:
    module = _text(given["module-path"])
    try:
        slots = pkcs11.lib(module).get_slots(token_present=True)
        tokens = [slot.get_token() for slot in slots]
    except pkcs11.PKCS11Error as error:
        raise SigningError(f"{module} is no usable PKCS#11 library: {_cause(error)}") from None
    present = [each for each in tokens if each.flags & pkcs11.TokenFlag.TOKEN_INITIALIZED]
    wanted = {ours: _text(given[name]) for name, ours in _OF_TOKEN.items() if name in given}
    found = [t for t in present if all(_text(getattr(t, k)) == v for k, v in wanted.items())]
    if len(found) != 1:
        labels = ", ".join(f'"{each.label}" (serial {_text(each.serial)})' for each in present)
        raise SigningError(
            f"--sign: {'several tokens fit' if found else 'no token fits'} the URI. Plug it in, "
            f"and name it with token= or serial=. Present: {labels or 'none'}."
        )
    return found[0]


def _signer(login: Any, given: dict[str, bytes], pin: str, origin: str) -> signers.Signer:
    def objects(kind: ObjectClass) -> list[Any]:
        return list(login.get_objects({Attribute.CLASS: kind}))

    keys = [each for each in objects(ObjectClass.PRIVATE_KEY) if each[Attribute.SIGN]]
    found = [
        key
        for key in keys
        if _text(given.get("object", key.label)) == key.label and given.get("id", key.id) == key.id
    ]
    if len(found) != 1:
        labels = ", ".join(sorted(f'"{each.label}"' for each in keys))
        raise SigningError(
            f"{origin}: {'several keys fit' if found else 'no key fits'} the URI. Name one with "
            f"object= or id=. Its signing keys: {labels or 'none'}."
        )
    (key,), held = found, objects(ObjectClass.CERTIFICATE)
    chain = [x509.Certificate.load(each[Attribute.VALUE]) for each in held]
    # PKCS#11 pairs a key with its certificate by id. Their labels often differ.
    own = [cert for cert, each in zip(chain, held, strict=True) if each[Attribute.ID] == key.id]
    if not own:
        raise SigningError(f'{origin} holds no certificate with the id of the key "{key.label}"')
    newest = max(own, key=lambda each: each.not_valid_after)
    check_can_sign(newest, origin)
    return PKCS11Signer(
        login,
        signing_cert=newest,
        ca_chain=[each for each in chain if each.ca],
        key_label=key.label,
        key_id=key.id,
        # Many tokens do ECDSA only on a hash that is made for them.
        use_raw_mechanism=newest.public_key.algorithm == "ec",
        base_sign_kwargs={"pin": pin} if key[Attribute.ALWAYS_AUTHENTICATE] else None,
    )


def _text(value: bytes | str) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else value


def _cause(error: Exception) -> str:
    return str(error) or type(error).__name__
