"""A Sic Bo table in words."""

from games.sicbo.rules import SicBo
from games.wording import Statement, Wording, pay_rows

_RESULTS = {
    "small": "a total of 4 to 10, but no triple",
    "big": "a total of 11 to 17, but no triple",
    **{f"total:{total}": f"a total of {total}" for total in range(4, 18)},
    "double": "two or three of the face",
    "triple": "three of the face",
    "any-triple": "three of any face",
    "two-dice": "both of two faces",
    "single.one": "the face on one die",
    "single.two": "the face on two dice",
    "single.three": "the face on three dice",
}


def wording(table: SicBo) -> Wording:
    return Wording([Statement("Three dice are thrown.")], pay_rows(table, _RESULTS))
