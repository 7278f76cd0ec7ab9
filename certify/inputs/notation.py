"""How the values are written: whole numbers, floats or cards, and what a comma means."""

import re
from dataclasses import dataclass

from certify.inputs.cards import card
from certify.inputs.data import Hints, Values
from certify.inputs.faults import Fault, quoted
from certify.inputs.kinds import tokens_in
from certify.inputs.layout import has_decimal_commas
from certify.inputs.numerals import NUMBER, tidy

DOUBLE_ZERO = 37

_HEX_WORD = re.compile(r"(?=.*[a-df])(?=.*\d)[0-9a-f]{8,}", re.I)
_THOUSANDS = re.compile(r"-?(?:0|[1-9]\d{0,2})(?:[, ]\d{3})*")


@dataclass(frozen=True)
class Notation:
    values: Values
    decimal_comma: bool = False
    double_zero: bool = False
    """Whether 00 is the American wheel's pocket, and not a padded 0."""
    hexadecimal: bool = False
    names: tuple[str, ...] = ()
    """Of the outcomes, if they have them."""


def find_notation(cells: list[tuple[int, str]], hints: Hints) -> Notation:
    """From the first cells of data, each with its line."""
    if hints.values:
        return Notation("numbers", names=hints.values)
    texts = [text for _, text in cells]
    decimal_comma = has_decimal_commas(texts) or (
        hints.format == "floats" and not any("." in text for text in texts)
    )
    if decimal_comma:
        texts = [text.replace(",", ".") for text in texts]
    tokens = [token for text in texts for token in tokens_in(text)][:5000]
    if hints.format == "cards" or 2 * sum(card(t) is not None for t in tokens) > len(tokens):
        return Notation("cards")
    if hints.format == "hex" or 2 * sum(bool(_HEX_WORD.fullmatch(t)) for t in tokens) > len(tokens):
        return Notation("numbers", hexadecimal=True)
    numbers = [number for number in map(tidy, tokens) if NUMBER.fullmatch(number)]
    fractions = sum(0 < float(number) < 1 for number in numbers)
    if hints.format == "floats" or (hints.format != "integers" and 2 * fractions > len(numbers)):
        return Notation("floats", decimal_comma)
    padded = {token for token in tokens if re.fullmatch(r"0\d+", token)}
    pockets = {str(pocket) for pocket in range(37)}
    on_wheel = padded == {"00"} and set(tokens) <= pockets | padded
    return Notation("numbers", decimal_comma, on_wheel and any(len(t) == 1 for t in tokens))


def refuse_thousands(cells: list[tuple[int, str]], hints: Hints) -> None:
    """1,234 is one value or two, and the file cannot say which."""
    if hints.per_draw is not None or not all(_THOUSANDS.fullmatch(text) for _, text in cells):
        return
    grouped = [(line, text) for line, text in cells if len(text) > 4]
    if not grouped or max(len(text) for _, text in grouped) > 110:
        return
    if any(re.match(r"-?[1-9]\d?[, ]", text) for _, text in grouped) or any(
        re.search(r"[, ]0", text) for _, text in grouped
    ):
        line, text = grouped[0]
        raise Fault(
            f"{quoted(text)} may be one number with its thousands marked, or several numbers. "
            "Save the file without the marks; for several numbers, pass --per-draw.",
            line,
        )
