"""TOML that was pasted from a word processor or a web page."""

import pytest

import certify
from games.documents import DocumentError, parse_toml


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("format =\xa01", "Line 1, column 9 holds a no-break space (U+00A0). Type a plain space"),
        ("a = 1\n\u202fb = 2", "Line 2, column 1 holds a narrow no-break space"),
        ("a = \u201cb\u201d", "column 5 holds a curly quote"),
        ('a = "b\u201d\nc = 1', "Line 1, column 7 holds a curly quote"),
        ("a = 'b\u2019\nc = 1\n", "Line 1, column 7 holds a curly quote"),
        ("a = 'b\u2019\nc = 'd'\n", "Line 1, column 7 holds a curly quote"),
        ("a = \u22121", "minus sign (U+2212). Type a plain -"),
        ("min\u2013stake = 1", "an en dash"),
        ("a\u200b = 1", "zero width space (U+200B). It cannot be seen"),
        ("a = [1\uff0c2]", "Type a plain , in its place"),
        ("g\u0430me = 1", "cyrillic small letter a"),
        ("a = tru\u0435", "column 8 holds a cyrillic"),
        ("a = 1\xa0000", "no-break space"),
    ],
)
def test_the_character_is_named(text, words):
    with pytest.raises(DocumentError) as error:
        parse_toml(text, "file")
    assert words in str(error.value)


@pytest.mark.parametrize("text", ['a = "caf\xe9\xa0" b', "a = # \u201cb\u201d", "a =", 'a = "\xe9'])
def test_strings_and_comments_are_not_blamed(text):
    with pytest.raises(DocumentError) as error:
        parse_toml(text, "file")
    assert "U+" not in str(error.value)


@pytest.mark.parametrize(
    "command",
    [
        "theory --table it.toml",
        "run it.toml",
        "verify it.toml",
        "verify --dry-run --profile it.toml",
        "run --details it.toml",
    ],
)
def test_every_kind_of_file_names_it(cli, tmp_path, command):
    (tmp_path / "it.toml").write_text("format =\xa01\n", "utf-8")
    done = cli(*command.split())
    assert (done.returncode, "no-break space" in done.stderr) == (2, True)


def test_it_is_named_inside_a_name_that_is_not_known(tmp_path):
    (tmp_path / "it.toml").write_text('game = "baccarat\xa0"\n', "utf-8")
    with pytest.raises(certify.InputError, match="no-break space"):
        certify.theory(table=tmp_path / "it.toml")
