"""Characters that look like plain ones, as word processors and web pages put into pasted text."""

import re
import unicodedata

_DOUBLE_QUOTES = "\u201c\u201d\u201e\u201f\u00ab\u00bb\u2033\uff02"
_SINGLE_QUOTES = "\u2018\u2019\u201a\u201b\u2039\u203a\u2032\u00b4\u02bc\uff07"
_QUOTE = re.compile(f"[{_DOUBLE_QUOTES}{_SINGLE_QUOTES}]")
_PLACE = re.compile(r"\(at line (\d+), column (\d+)\)")
_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'|#.*""")
_OPEN_STRING = ("Illegal character", "Found invalid character", "Unterminated", "Expected \"'")


def described(character: str) -> str:
    r"""What it is, and what to do about it.

    >>> described("\xa0")
    'a no-break space (U+00A0). Type a plain space in its place.'
    """
    name = unicodedata.name(character, "character with no name").lower()
    category, plain = unicodedata.category(character), unicodedata.normalize("NFKC", character)
    if _QUOTE.match(character):
        straight = '"' if character in _DOUBLE_QUOTES else "'"
        name = f"curly quote, the {name}" if "\u2018" <= character <= "\u201f" else name
        fix = f"Type a straight {straight} in its place."
    elif category == "Zs":
        fix = "Type a plain space in its place."
    elif category[0] in "CZ":
        fix = "It cannot be seen, so type the line again."
    elif category == "Pd" or character == "\u2212":
        fix = "Type a plain - in its place."
    elif plain.isascii():
        fix = f"Type a plain {plain} in its place."
    else:
        fix = "Type a plain ASCII character in its place."
    return f"{'an' if name[0] in 'aeiou' else 'a'} {name} (U+{ord(character):04X}). {fix}"


def in_name(word: str) -> str:
    """For a name that is not known: a sentence on its first character that is not ASCII, if it
    could be taken for a plain name. Otherwise nothing."""
    odd = [character for character in word if not character.isascii()]
    if not odd or sum(map(str.isalpha, odd)) > len(word) / 2:
        return ""
    return f"It holds {described(odd[0])}"


def behind_error(text: str, error: str) -> str:
    """A sentence on the character that made `tomllib` give this error, if one did."""
    lines = text.split("\n")
    place = _PLACE.search(error)
    number, column = (int(place[1]), int(place[2])) if place else (len(lines), len(lines[-1]) + 1)
    line = lines[number - 1]
    if error.startswith(_OPEN_STRING):
        # A string was opened with a straight quote. With no place given, it ran to the file's end.
        for at in [number] if place else range(number, 0, -1):
            if quotes := list(_QUOTE.finditer(_syntax(lines[at - 1]))):
                return _sentence(at, quotes[-1].start(), quotes[-1][0])
        return ""
    if not line[column - 1 : column].isascii():
        return _sentence(number, column - 1, line[column - 1])
    odd = re.search(r"[^\0-\x7f]", _syntax(line))
    return _sentence(number, odd.start(), odd[0]) if odd else ""


def _syntax(line: str) -> str:
    """With blanks for its closed strings and its comment, where any character may stand."""
    return _STRING_OR_COMMENT.sub(lambda found: " " * len(found[0]), line)


def _sentence(line: int, index: int, character: str) -> str:
    return f"Line {line}, column {index + 1} holds {described(character)}"
