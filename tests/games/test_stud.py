from fractions import Fraction
from itertools import chain, combinations

import numpy as np
import pytest
import treys

from games import poker
from games.cards import cards
from games.loading import shipped_table
from games.progressive import Ledger
from games.registry import compile_table
from games.showdown import End, Showdown
from games.stud import counting, engine
from games.stud.rules import HANDS, OUTCOMES
from tests import dealers

FLUSH, QUADS, STRAIGHT_FLUSH, ROYAL = (
    OUTCOMES.index(Showdown(HANDS.index(hand), End.WIN))
    for hand in ("flush", "four-of-a-kind", "straight-flush", "royal-flush")
)


def test_every_hand_ranks_as_an_independent_library_has_it():
    deck = [treys.Card.new(dealers.card_name(code)) for code in range(52)]
    evaluate = treys.Evaluator().evaluate
    theirs = np.array([evaluate(list(hand), []) for hand in combinations(deck, 5)])
    hands = np.fromiter(chain.from_iterable(combinations(range(52), 5)), np.uint8).reshape(-1, 5)
    hands = np.random.default_rng(1).permuted(hands, axis=1)
    ranking = poker.Ranking.of(5, engine.value)
    kinds = ranking.kinds(hands).ravel()
    assert len(theirs) == 2_598_960
    assert np.array_equal(7462 - np.unique(ranking.strength[kinds], return_inverse=True)[1], theirs)

    _, samples = np.unique(theirs, return_index=True)
    worths = [
        counting.worth(tuple((hands[i] // 4).tolist()), len(set(hands[i] % 4)) == 1)
        for i in samples
    ]
    assert all(np.diff(worths) < 0)


@pytest.mark.parametrize(
    ("player", "shown"),
    [("Ac Kd Qh 7s 5c", "6d"), ("Ac Kd Jh 9s 2c", "Ah"), ("Ac Kd 9h 4s 2c", "Td")],
)
def test_the_optimal_decision_is_the_one_that_every_dealers_hand_bears_out(player, shown):
    deck = [dealers.card_name(code) for code in range(52)]
    rest = [card for card in deck if card not in f"{player} {shown}"]
    backs = [
        dealers.stud_bets(player.split(), [shown, *hole], raises=True)["ante"][1]
        for hole in combinations(rest, 4)
    ]
    table = shipped_table("caribbean-stud")
    play = engine.dealer_for(table, compile_table(table).theory.strategy)
    (code,) = play(np.array([cards(" ".join([player, shown, *rest[:4]]))], np.uint8)).outcomes[0]
    assert (OUTCOMES[code].end is not End.FOLD) == (Fraction(sum(backs), len(backs)) - 3 > -1)


def ledger(seats=1, **settings):
    return Ledger(compile_table(shipped_table("caribbean-stud", settings)).jackpot, seats)


def balances(book):
    held = book.meter + book.reserve + book.house
    return book.terms.seed + book.top_ups + book.stakes == held + sum(book.prizes)


def test_a_ledger_worked_by_hand():
    book = ledger()
    book.play(100, [(9, FLUSH), (20, STRAIGHT_FLUSH), (49, ROYAL)])
    # 10,006.00 less 50; then a tenth of 9,962.60; then all of 8,983.74; then 15.00 of reserve.
    assert book.prizes == [5000 + 99_626 + 898_374]
    assert (book.meter, book.reserve, book.house, book.top_ups) == (1500 + 3000, 1500, 1000, 0)
    assert balances(book)


def test_the_house_pays_what_the_meter_cannot():
    book = ledger(seats=2, **{"jackpot.seed": 0})
    book.play(1, [(1, QUADS)])
    assert (book.prizes, book.meter, book.top_ups) == ([0, 50_000], 0, 50_000 - 120)
    assert balances(book)


def test_the_ledger_does_not_depend_on_where_blocks_end():
    hits = [(3, FLUSH), (10, ROYAL), (11, STRAIGHT_FLUSH), (25, QUADS)]
    whole, split = ledger(seats=2), ledger(seats=2)
    whole.play(20, hits)
    split.play(6, hits[:3])
    split.play(14, [(25 - 12, QUADS)])
    assert whole == split


def test_a_long_simulated_ledger_has_the_long_run_return_and_sd():
    book, random = ledger(), np.random.default_rng(2)
    # Only the meter's two prizes are drawn, against a meter that the fixed ones drain evenly.
    meter, reserve, squares, rounds = 1e4, 0.0, 0.0, 0
    for gap, kind in zip(
        random.geometric(40 / 2_598_960, 400_000), random.random(400_000), strict=True
    ):
        meter, reserve, rounds = (
            meter + gap * (0.6 - 1385 / 3822),
            reserve + gap * 0.3,
            rounds + gap,
        )
        prize = meter if kind < 0.1 else meter / 10
        squares += prize**2
        meter, reserve = (reserve, 0.0) if kind < 0.1 else (meter - prize, reserve)
    assert book.terms.sd == pytest.approx((squares / rounds) ** 0.5, rel=0.02)
