"""Requests to an address that the user has named. No redirect is followed."""

import re

import requests
from asn1crypto import cms, tsp
from pyhanko.sign.timestamps import TimeStamper, TimestampRequestError

from reports.signature.errors import SigningError

PATIENCE = 20
"""In seconds."""


def is_address(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def shown(url: str) -> str:
    """Without its password or query.

    >>> shown("https://lab:secret@tsa.example/stamp?key=1")
    'https://tsa.example/stamp'
    """
    return re.sub(r"^(\w+://)?.*@", r"\1", url, flags=re.S).partition("?")[0]


def ask(flag: str, url: str, body: bytes | None = None, content_type: str | None = None) -> bytes:
    """A POST if there is a `body`, and a GET otherwise."""
    origin = f"{flag} {shown(url)}"
    if not is_address(url):
        raise SigningError(f"{origin}: the address must begin with http:// or https://")
    try:
        reply = requests.request(
            "GET" if body is None else "POST",
            url,
            data=body,
            headers={"Content-Type": content_type} if content_type else {},
            timeout=PATIENCE,
            allow_redirects=False,
        )
    except requests.exceptions.SSLError:
        raise SigningError(f"{origin}: no secure connection could be made to it") from None
    except (requests.RequestException, ValueError):
        raise SigningError(
            f"{origin} does not answer. Check the address, or try again later."
        ) from None
    if reply.is_redirect:
        raise SigningError(
            f"{origin} redirects to {shown(reply.headers['Location'])}. certify goes only where "
            "you say, so name that address if you want it."
        )
    if reply.status_code != requests.codes.ok:
        raise SigningError(f"{origin} answered with HTTP {reply.status_code} {reply.reason}")
    return reply.content


class TimestampAuthority(TimeStamper):
    """RFC 3161 over HTTP. pyHanko's own client follows redirects."""

    def __init__(self, url: str) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.url = url

    async def async_request_tsa_response(self, req: tsp.TimeStampReq) -> tsp.TimeStampResp:
        reply = ask("--timestamp", self.url, req.dump(), "application/timestamp-query")
        return tsp.TimeStampResp.load(reply)

    async def async_timestamp(self, message_digest: bytes, md_algorithm: str) -> cms.ContentInfo:
        try:
            return await super().async_timestamp(message_digest, md_algorithm)
        except SigningError:
            raise
        # asn1crypto cannot parse a refusal, and pyHanko trips over its own words for a wrong nonce.
        except (TimestampRequestError, ValueError, TypeError, KeyError, AttributeError):
            raise SigningError(
                f"--timestamp {shown(self.url)} gave no timestamp. It refused the request, or it "
                "is no RFC 3161 authority."
            ) from None
