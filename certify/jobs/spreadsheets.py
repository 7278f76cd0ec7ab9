"""Users' text in a CSV file, which someone will open in a spreadsheet or print in a terminal."""

from typing import Any

from certify.inputs.arrow import pa, pc
from reports.wording import printable

_UNPRINTABLE = r"[\p{C}\p{Zl}\p{Zp}]"


def as_spreadsheet_text(cells: Any) -> Any:
    """No cell starts like a formula, and control characters are spelt out."""
    cells = pc.replace_substring_regex(cells, r"^(\s*[=+\-@\t\r＝＋－＠])", r"'\1")  # noqa: RUF001
    if not pc.any(pc.match_substring_regex(cells, _UNPRINTABLE)).as_py():
        return cells
    return pa.array([cell and printable(cell) for cell in cells.to_pylist()], pa.string())
