"""The lab owns the report: its fields, its own words, and its reading of the standard."""

from pathlib import Path

import pytest

import certify
from certify.details import read_details
from certify.profiles import load_profile
from games.documents import DocumentError
from tests import labs
from tests.pdfs import text_of
from tests.reference import DATA, ROOT

MARKUP = '= Title *bold* #panic("x") $a$ @ref'
OWN = f"""{labs.DETAILS}
method = "TM-07"
collected_by = "The tester, on site"
deviations = "One file was short."
opinions = "The scaling should be shared."
accreditation_mark = "mark.svg"
tester = {{ name = "First" }}
reviewer = {{ name = "Second", role = "Reviewer" }}
software = [{{ name = "librng.so", hash = "{"ab" * 32}" }}]
sections = [{{ title = "Source review", text = '''{MARKUP}

Another paragraph.''' }}]
"""


def report_with(details, tmp_path):
    (tmp_path / "lab.toml").write_text(details)
    mark = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="4"/></svg>'
    (tmp_path / "mark.svg").write_text(mark)
    return certify.report(
        DATA / "stored/verify-1", out=tmp_path / "out", details=tmp_path / "lab.toml"
    )


def test_every_field_is_printed_as_text(tmp_path):
    report = report_with(OWN, tmp_path)
    page, whole = text_of(report, 1), text_of(report)
    assert ("Body no. 1234" in page, "The tester, on site" in page) == (True, True)
    for words in ("TM-07", "First", "Second, Reviewer", "One file was short.", "ab" * 32, MARKUP):
        assert words in whole
    assert "They are not test results. The scaling should be shared." in whole
    assert ("DRAFT" in whole, "did not see it" in whole) == (False, False)


def test_the_examples_placeholders_count_as_missing(tmp_path):
    whole = text_of(report_with((ROOT / "examples/details.toml").read_text(), tmp_path))
    assert "Not given: lab, client, product, product's version, date of receipt, signatory" in whole
    assert ("<" in whole, "Source review 1" in whole) == (False, False)


def test_so_do_those_of_the_released_example(tmp_path):
    path = tmp_path / "old.toml"
    path.write_text(labs.DETAILS.replace('"Lab"', '"Name of the lab"'))
    assert read_details(path).missing == ["lab"]


def test_a_tester_cannot_review_their_own_work(tmp_path):
    with pytest.raises(certify.InputError, match="the tester cannot be the reviewer"):
        report_with(OWN.replace('"Second"', '"first"'), tmp_path)
    assert not Path(tmp_path, "out").exists()


def test_a_profile_says_who_checked_its_clauses_and_when(tmp_path):
    (path := tmp_path / "own.toml").write_text(labs.PROFILE)
    own, shipped = load_profile(path), load_profile("gli-19")
    assert (own.clauses, own.rtp_floor, own.minimum.rounds) == (shipped.clauses, 0.75, 1000)
    assert own.source_in_words.endswith("by the quality manager, on 2026-02-01.")
    path.write_text(labs.PROFILE.replace("checked_on", "# checked_on"))
    with pytest.raises(DocumentError, match="both checked_by and checked_on"):
        load_profile(path)


@pytest.mark.parametrize(
    "laxer", ["level = 1e-200", "rtp_floor = 0.5", "top_award_odds = 200_000_000"]
)
def test_a_profile_cannot_weaken_the_standard_that_it_is_based_on(tmp_path, laxer):
    (path := tmp_path / "own.toml").write_text(f'based_on = "gli-19"\n{laxer}')
    with pytest.raises(certify.InputError, match="would pass more than gli-19"):
        load_profile(path)
    path.write_text('based_on = "gli-19"\nlevel = 0.05\nminimum = { values = 10 }')
    assert load_profile(path).title.endswith("with the lab's own level and least amounts of data")
