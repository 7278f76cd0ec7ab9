"""PAdES signatures. Only `network` opens a connection, and only to an address that it is given."""

from reports.signature.certificates import load_trust
from reports.signature.checking import attachments, signatures
from reports.signature.errors import KeyFileError, SigningError

__all__ = ["KeyFileError", "SigningError", "attachments", "load_trust", "signatures"]
