import io
import warnings

import pytest
from pypdf import PdfReader

import certify
from reports.pdf import render
from reports.results import Results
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


def pages_of(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(pdf)).pages]


def test_page_one_stands_alone(results):
    first = pages_of(render(results))[0]
    for words in ("FAIL", "straight:0 returns 56.76%", "20,000", "GLI-19", "vendor's software"):
        assert words in first


def test_the_report_holds_every_bet_the_strategy_and_the_ledger(results):
    pages = pages_of(render(results))
    text = " ".join(pages)
    for words in (*(bet.bet for bet in results.bets), "9-9 P P P P P - P P - -", "Jackpot ledger"):
        assert words in text
    assert all(f"Page {n} of {len(pages)}" in page for n, page in enumerate(pages, 1))
    assert "End of report" in pages[-1]


def test_stored_results_give_the_same_bytes_and_are_attached(results):
    pdf = render(results)
    assert render(Results.model_validate_json(results.to_json())) == pdf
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
