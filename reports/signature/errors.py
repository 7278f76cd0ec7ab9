"""What the user can put right. Each message says how."""


class SigningError(ValueError):
    """The report cannot be signed as asked."""


class KeyFileError(SigningError):
    """A key or certificate that cannot be used."""
