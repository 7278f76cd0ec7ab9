"""What a replay says of a PDF's signatures, their timestamps and their certificates."""

from collections.abc import Sequence
from datetime import UTC, datetime

from certify.jobs.replay import Comparison
from reports.signature.certificates import other_purpose, same_person
from reports.signature.checking import Signature


def describe(
    name: str, signed: Sequence[Signature], signatory: str | None, comparison: Comparison
) -> None:
    for each in signed:
        if not each.intact:
            comparison.differences.append(f"{name} has been changed since {each.signer} signed it")
            continue
        trust = "and trusted" if each.trusted else "but NOT trusted: anyone can sign in any name"
        if not each.revoked:
            comparison.checked.append(f"{name}: the signature of {each.signer} is intact, {trust}")
        _timestamps(name, each, comparison)
        _certificate(name, each, comparison)
    if signed and signatory and not any(same_person(each.name, signatory) for each in signed):
        comparison.notes.append(f"{name} names {signatory} as its signatory, who did not sign it.")


def _timestamps(name: str, signature: Signature, comparison: Comparison) -> None:
    for each in signature.timestamps:
        which = f"{name}: the timestamp of {each.authority}"
        if not each.intact:
            comparison.differences.append(f"{which} is damaged, or is of something else")
        elif each.trusted:
            comparison.checked.append(
                f"{which} is trusted, and shows that {signature.name} had signed by "
                f"{_utc(each.time)}"
            )
        else:
            comparison.notes.append(
                f"{which} says {_utc(each.time)}, but is NOT trusted. That takes a timestamp "
                "authority that leads to --trust, and is not revoked."
            )


def _certificate(name: str, signature: Signature, comparison: Comparison) -> None:
    if purpose := other_purpose(signature.certificate):
        comparison.notes.append(
            f"{name}: the certificate of {signature.name} is not for signing documents. It allows "
            f"only: {purpose}."
        )
    if revocation := signature.status.revocation:
        fact = (
            f"{name}: the certificate of {revocation.name} was revoked on {_utc(revocation.date)}"
        )
        if signature.revoked:
            comparison.differences.append(
                f"{fact}, and no trusted timestamp shows that {signature.name} signed before then"
            )
        else:
            comparison.notes.append(f"{fact}, after {signature.name} had signed.")
    elif good_on := signature.status.good_on:
        comparison.checked.append(
            f"{name}: by the data in it, the certificate of {signature.name} was not revoked as "
            f"of {_utc(good_on)}"
        )


def _utc(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC"
