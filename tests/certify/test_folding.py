"""Cards that are numbered through a shoe."""

import numpy as np
import pytest

import certify
from certify.errors import InputError
from tests.certify.test_members import previewed, verified
from tests.seeds import unguessed_rng


def shoes(count=400, cards=312):
    return unguessed_rng(1).permuted(np.tile(np.arange(cards), (count, 1)), axis=1)


def holds(preview):
    return dict(preview.items[0].facts)["Holds"]


def test_folding_asks_for_a_sixth_of_the_shuffles():
    whole = previewed([], range="0..311", no_replacement=True)
    assert holds(whole).startswith("312,000 shuffles")
    assert "52,000 are enough with --fold" in whole.notes[-1]
    folded = previewed([], range="1..312", fold="copy-after-copy")
    assert holds(folded) == "52,000 shuffles of 6 decks of 1..52"


@pytest.mark.parametrize(
    ("fold", "card"), [("deck-after-deck", lambda n: n % 52), ("copy-after-copy", lambda n: n // 6)]
)
def test_a_folded_shoe_is_tested_as_its_cards(tmp_path, fold, card):
    job = verified(shoes() + 1, tmp_path / "a", range="1..312", fold=fold)
    cards = verified(card(shoes()) + 1, tmp_path / "b", range="1..52", decks=6).results
    results = job.results
    assert (results.digest, results.findings) == (cards.digest, [])
    assert "A pass needs 52,000" in results.shortfalls[0]
    assert any("order among the 6 copies of each card" in each for each in results.not_covered)
    assert certify.replay(job.folder, inputs=shoes() + 1, workers=1).differences == []


@pytest.mark.parametrize("lost", [57, 58], ids=["same card", "another card"])
def test_a_numbered_card_twice_fails_once_folded(tmp_path, lost):
    rows = shoes()
    rows[16][rows[16] == lost] = 5
    results = verified(rows, tmp_path, range="0..311", fold="deck-after-deck").results
    (finding,) = results.findings
    assert (results.verdict, finding.kind, finding.position) == ("fail", "impossible-draw", 17)
    assert "In draw 17, 5 is in positions" in finding.message


def test_too_few_numbered_shoes_get_the_advice_to_fold():
    (note,) = previewed(shoes(), range="0..311", no_replacement=True).notes
    assert "A pass needs 312,000" in note
    assert "52,000 are enough with --fold" in note


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"range": "0..312"}, "2 to 16 decks of 52"),
        ({"range": "0..311", "decks": 8}, "is 6 decks, not 8"),
        ({"range": "0..311", "with_replacement": True}, "cannot go with"),
        ({"range": "0..311", "fold": "mod"}, "deck-after-deck"),
    ],
)
def test_what_is_no_numbered_shoe_is_not_folded(flags, cause):
    with pytest.raises(InputError, match=cause):
        previewed(shoes(), **{"fold": "deck-after-deck"} | flags)
