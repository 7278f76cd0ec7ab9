"""The two ways in which a job stops without a verdict."""


class InputError(ValueError):
    """Bad usage or unreadable input. The message says where, what, and what to do."""


class JobError(RuntimeError):
    """The job could not finish: a full disk, a lost cluster."""


class SeveralLines(InputError):
    """Its line breaks are ours. Any user's text in it has been made safe to print."""


def is_storage_error(error: BaseException) -> bool:
    """Whether S3's library raised it. Its errors of connection are no `OSError`."""
    return any(kind.__module__ == "botocore.exceptions" for kind in type(error).__mro__)
