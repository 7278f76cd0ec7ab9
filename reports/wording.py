"""Numbers and users' text, written the same way in every view."""

import math
import unicodedata
from collections.abc import Sequence

DECLARED = {"rtp": "RTP", "house_edge": "house edge", "hit_rate": "hit rate", "sd": "SD"}
"""The figures that a vendor may declare, by key."""
_BIDI_CONTROLS = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def percent(share: float, digits: int = 2) -> str:
    return f"{100 * share:.{digits}f}%" if abs(share) < 100 else f"{100 * share:.3g}%"


def short_percent(share: float) -> str:
    """
    >>> short_percent(0.01), short_percent(0.975)
    ('1%', '97.5%')
    """
    return f"{100 * share:g}%"


def sentence_case(text: str) -> str:
    """Unlike `str.capitalize`, it keeps the capitals of a name or of RTP."""
    return text[:1].upper() + text[1:]


def money(cents: int) -> str:
    return f"{cents // 100:,}.{cents % 100:02}"


def plural(count: int, noun: str) -> str:
    """
    >>> plural(1, "round"), plural(2000, "round")
    ('1 round', '2,000 rounds')
    """
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def named(names: Sequence[str], most: int = 3) -> str:
    """
    >>> named(["a"]), named("abc"), named("abcdef")
    ('a', 'a, b and c', 'a, b, c and 3 more')
    """
    if len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if names[1:] else names[0]


def at_most(sentences: Sequence[str], most: int, where: str) -> list[str]:
    """
    >>> at_most(["A.", "B.", "C.", "D."], 2, "in the annex")
    ['A.', 'B.', 'There are 2 more in the annex.']
    """
    if len(sentences) <= most + 1:
        return list(sentences)
    return [*sentences[:most], f"There are {len(sentences) - most:,} more {where}."]


def compact(number: float) -> str:
    """
    >>> compact(950), compact(25_400_000)
    ('950', '25.4M')
    """
    rounded = float(f"{number:.3g}")
    for size, letter in ((1e15, "P"), (1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(rounded) >= size:
            return f"{rounded / size:g}{letter}"
    return f"{rounded:g}"


def p_value(log10: float | None) -> str:
    """From its logarithm, so that a gross failure keeps its size.

    >>> p_value(-0.3), p_value(-4.5), p_value(-4000.2)
    ('0.501', '3.2e-5', '1e-4000')
    """
    if log10 is None:
        return "-"
    if log10 >= -3:
        return f"{10**log10:.{3 if log10 >= -2 else 4}f}"
    if log10 < -300:
        return f"1e{round(log10)}"
    digits, _, exponent = f"{10**log10:.1e}".partition("e")
    return f"{digits}e{int(exponent)}"


def figure(number: float | None) -> str:
    """
    >>> figure(1234567.8), figure(30.1234), figure(-0.0105791), figure(36.0)
    ('1,234,568', '30.12', '-0.01058', '36')
    """
    if number is None:
        return "-"
    if 0 < abs(number) < 1e-4:
        return f"{number:.2e}"
    if abs(number) >= 1000 or number == int(number):
        return f"{number:,.0f}"
    return f"{number:.{max(0, 3 - math.floor(math.log10(abs(number))))}f}"


def printable(text: str) -> str:
    r"""Users' text with its control characters spelt out, so that none is obeyed.

    >>> printable("a\x1b[2Jb")
    'a\\x1b[2Jb'
    """
    if text.isprintable():
        return text

    def is_control(character: str) -> bool:
        return (
            unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")
            or unicodedata.bidirectional(character) in _BIDI_CONTROLS
        )

    return "".join(ascii(each)[1:-1] if is_control(each) else each for each in text)
