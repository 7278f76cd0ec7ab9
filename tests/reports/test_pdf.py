import io
import warnings

import pytest
from pypdf import PdfReader

import certify
from certify.issuing import Edition, first_issue
from reports.details import Details, Party
from reports.terminal import summary

MARKUP = '#panic("x") *bold* [red]$a$[/red] Καζίνο på Ås'


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    settings = {"blackjack.title": MARKUP, "roulette.pays.straight": 20}
    out = tmp_path_factory.mktemp("batch")
    games = ["blackjack", "roulette", "caribbean-stud"]
    seed = MARKUP + "\x1b[2J"
    job = certify.run(
        games=games, settings=settings, rounds=20_000, seed=seed, out=out, report=False
    )
    return job.results


def render(results, annex=False, **details):
    issue = first_issue([results.to_json().encode()], Details(**details), results.finished)
    return Edition.of([results.to_json().encode()], issue.model_copy(update={"annex": annex})).pdf


def pages_of(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]


def test_page_one_stands_alone(results):
    first = pages_of(render(results))[0]
    for words in ("FAIL", "straight:0 returns 56.76%", "20,000", "GLI-19", "vendor's software"):
        assert words in first


def test_the_report_with_its_annex_holds_every_bet_the_strategy_and_the_ledger(results):
    pages = pages_of(render(results, annex=True))
    text = " ".join(pages)
    for words in (*(bet.bet for bet in results.bets), "9-9 P P P P P - P P - -", "Jackpot ledger"):
        assert words in text
    assert all(f"Page {n} of {len(pages)}" in page for n, page in enumerate(pages, 1))
    assert "End of report" in pages[-1]


def test_stored_results_give_the_same_bytes_and_are_attached(results):
    pdf = render(results)
    assert render(results) == pdf
    assert PdfReader(io.BytesIO(pdf)).attachments["results.json"] == [results.to_json().encode()]


def test_users_text_is_printed_not_obeyed(results):
    assert MARKUP in " ".join(pages_of(render(results)))
    assert f"{MARKUP}\\x1b[2J" in summary(results, "folder", None)


def test_a_character_that_no_font_has_does_not_stop_the_report(results):
    batch = results.batch.model_copy(update={"seed": "\U000e0fff\U0010fffd"})
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        pdf = render(results.model_copy(update={"batch": batch}))
    assert "<U+10FFFD>" in " ".join(pages_of(pdf))
    assert "font" in str(caught[0].message)


def test_details_are_printed_and_what_is_missing_makes_a_draft(results):
    pdf = render(results, client=Party(name=MARKUP), paper="letter")
    first, *rest = pages_of(pdf)
    assert (MARKUP in first, "Laboratory (not given)" in first) == (True, True)
    assert all("revision 1, DRAFT" in page for page in (first, *rest))
    assert PdfReader(io.BytesIO(pdf)).pages[0].mediabox.width == 612


def test_chinese_prints_where_a_font_has_it_and_is_spelt_out_where_none_does(results):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        first = pages_of(render(results, client=Party(name="澳門博彩")))[0]
    assert ("<U+6FB3>" if caught else "澳門博彩") in first
