"""certify.submission"""

import os

from certify import options
from certify.api.locations import Location
from certify.errors import InputError
from certify.jobs.submission import draft_submission
from certify.pipeline.progress import Progress, quiet
from certify.profiles import DEFAULT_PROFILE, load_profile
from certify.scratch.workspace import workspace_for


def submission(files: Location, *, progress: Progress | None = None) -> str:
    """Draft the submission file with which `certify.verify` reads a vendor's archive or folder.

    Args:
        files: The archive or folder, as the vendor sent it.
        progress: As for `certify.verify`.

    Returns:
        The draft, as TOML. Its guesses are marked CHECK. Each range is a comment, for the lab to
        confirm. If `files` is a relative path, save the draft in the current folder.

    Raises:
        InputError: There are no data files, or one does not match its checksum list.

    Example:
        >>> import certify
        >>> with open("throws.txt", "w") as file:
        ...     print(*[3, 1, 4, 1, 5, 2, 6] * 100, sep="\\n", file=file)
        >>> '# range = "1..6"' in certify.submission("throws.txt")
        True
    """
    if (location := os.fspath(files)) in ("", "-"):
        raise InputError("name the vendor's archive or folder. A submission file needs its path.")
    with options.documents_as_input(), workspace_for(None) as workspace:
        minimum = load_profile(DEFAULT_PROFILE).minimum
        return draft_submission(location, minimum, workspace, progress or quiet)
