"""What must hold of every game."""

from functools import cache, partial

import numpy as np
import pytest
from scipy import stats

from certify.jobs.run.blocks import deal_rounds
from games.loading import shipped_table
from games.registry import GAMES, compile_table
from rng.stream import open_stream
from tests import blackjack_dealer, dealers, variant_dealers
from tests.reference import DATA, THEORY

pytestmark = pytest.mark.slow

CHART = THEORY["blackjack"]["main"]["chart"]
ORIGINAL_CHART = THEORY["blackjack"]["main, dealer_blackjack_takes=original"]["chart"]


def with_cards(dealer, **rules):
    return lambda draw, seats: dealer(map(dealers.card_name, draw), seats, **rules)


def with_best_holds(name):
    holds = cache(lambda: compile_table(shipped_table(name)).theory.strategy["holds"])
    return lambda draw, seats: variant_dealers.video_poker(draw, name, holds())


DEALERS = {
    "baccarat": with_cards(dealers.baccarat),
    "blackjack": with_cards(dealers.blackjack, chart=CHART),
    "roulette": lambda draw, seats: [cache(dealers.roulette_bets)(next(draw))],
    "sic-bo": lambda draw, seats: [dealers.sic_bo_bets([next(draw) + 1 for _ in range(3)])],
    "three-card-poker": with_cards(dealers.three_card_poker),
    "caribbean-stud": with_cards(dealers.stud),
    "five-card-stud": with_cards(dealers.stud),
    "american-blackjack": with_cards(blackjack_dealer.american_blackjack),
    "ez-baccarat": with_cards(lambda shoe, _: variant_dealers.baccarat_with_even_money(shoe, True)),
    "no-commission-baccarat": with_cards(
        lambda shoe, _: variant_dealers.baccarat_with_even_money(shoe, False)
    ),
    "american-roulette": lambda draw, seats: [variant_dealers.american_roulette_bets(next(draw))],
    "french-roulette": lambda draw, seats: [variant_dealers.french_roulette_bets(next(draw))],
    "three-card-poker-bonus": with_cards(variant_dealers.three_card_bonus),
    "keno": variant_dealers.keno,
    "prizes": variant_dealers.plinko,
    "crash": variant_dealers.crash,
    **{name: with_best_holds(name) for name in variant_dealers.VIDEO_POKER},
}
BY_OUTCOME = [name for name in GAMES.shipped if "slot" not in name]
"""test_slot_theory.py holds each slot against a plain dealer, win by win."""
SIMPLE = {"strategy": "AKJ83", "bets": ["ante"]}


def stream_for(table):
    return open_stream("aes-256-ctr", "registry", table.name, 0)


def played(table, rounds):
    model = compile_table(table)
    engine = model.make_engine(model.theory.strategy)
    return list(deal_rounds(engine, stream_for(table), rounds))


def plain_rounds(table, dealer, count):
    rounds, stream = [], stream_for(table)
    while len(rounds) < count:
        (draw,) = stream.draws(compile_table(table).draws[0], 1).tolist()
        shoe, start = iter(draw), len(rounds)
        cut = getattr(table, "cut_card", None) or 0
        while (
            len(rounds) - start < table.opening_rounds or len(draw) - shoe.__length_hint__() < cut
        ):
            rounds.append(dealer(shoe, table.seat_count))
    return rounds[:count]


@pytest.mark.parametrize(
    ("name", "settings", "dealer"),
    [
        *((name, SIMPLE if "stud" in name else {}, DEALERS[name]) for name in BY_OUTCOME),
        ("baccarat", {"cut_card": 402}, DEALERS["baccarat"]),
        ("baccarat", {"decks": 1, "rounds_per_shoe": 1}, DEALERS["baccarat"]),
        ("blackjack", {"seats": 7}, DEALERS["blackjack"]),
        ("blackjack", {"seats": 3, "cut_card": 312}, DEALERS["blackjack"]),
        (
            "blackjack",
            {"dealer_blackjack_takes": "original"},
            with_cards(partial(dealers.blackjack, takes="original"), chart=ORIGINAL_CHART),
        ),
        ("three-card-poker", {"seats": 7}, DEALERS["three-card-poker"]),
        ("three-card-poker-bonus", {"seats": 3}, DEALERS["three-card-poker-bonus"]),
        ("caribbean-stud", {**SIMPLE, "seats": 7}, DEALERS["caribbean-stud"]),
    ],
)
def test_a_plain_dealer_settles_random_rounds_alike(name, settings, dealer):
    table = shipped_table(name, settings)
    count = 300 if table.game == "roulette" else 20_000 // table.seat_count
    count //= 4 if name in ("deuces-wild", "three-card-poker-bonus") else 1
    codes = np.concatenate([chunk.outcomes for chunk in played(table, count)])

    @cache
    def settled(code):
        offered = [each for each in compile_table(table).settlements if each.line_of[code] >= 0]
        lines = {each.bet: each.lines[each.line_of[code]] for each in offered}
        return {bet: (line.staked, line.returned) for bet, line in lines.items()}

    for ours, theirs in zip(codes.tolist(), plain_rounds(table, dealer, count), strict=True):
        assert list(map(settled, ours)) == theirs


@pytest.mark.parametrize("name", GAMES.shipped)
def test_probabilities_sum_to_one(name):
    table = shipped_table(name)
    theory = compile_table(table).theory
    assert sum(theory.ways.values()) == theory.total
    assert min(theory.ways.values()) > 0
    assert set(theory.ways) <= set(compile_table(table).outcomes)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        *((name, {}) for name in GAMES.shipped),
        ("baccarat", {"decks": 1, "banker_draws.6": [5, 6]}),
        ("blackjack", {"decks": 1, "hit_soft_17": False, "pays.blackjack": 1.2}),
        ("three-card-poker", {"strategy": "K-3-2"}),
        ("caribbean-stud", {"pays.high-card": 3, "pays.ante": 1.5}),
        ("keno", {"balls": 40, "drawn": 10, "pays.15": [0] * 10 + [9] + [0] * 5}),
        ("crash", {"rtp": 1, "max_multiplier": 1.5}),
        ("prizes", {"prizes": [{"weight": 250_000 + n, "pays": n % 300} for n in range(1000)]}),
        ("prizes", {"prizes": [{"weight": 10**30, "pays": 0}, {"weight": 3 * 10**29, "pays": 4}]}),
        ("video-poker", {"pays.tens-or-better": 1, "pays.four-J-A": 40, "pays.full-house": 0}),
        ("deuces-wild", {"pays.five-A": 80, "pays.five-3-5": 40, "pays.four-deuces-with-A": 400}),
    ],
)
def test_the_engine_agrees_with_theory(name, settings):
    table = shipped_table(name, settings)
    chances = compile_table(table).probabilities
    codes = np.concatenate([chunk.outcomes.ravel() for chunk in played(table, 5_000_000)])
    counts, expected = np.bincount(codes, minlength=len(chances)), len(codes) * chances
    assert not counts[chances == 0].any()
    thick = expected >= 50
    seen, due = (np.append(each[thick], each[~thick].sum()) for each in (counts, expected))
    assert stats.chisquare(seen[due > 0], due[due > 0]).pvalue > 1e-4


def playthrough(name):
    table = shipped_table(name)
    (rounds,) = played(table, 30)
    deals = rounds.deals
    if rounds.lengths is not None:
        deals = np.split(deals, np.cumsum(rounds.lengths)[:-1])
    model = compile_table(table)
    return "".join(
        f"{model.spell(bytes(deal))} -> {code}: {model.describe(model.outcomes[code])}\n"
        for deal, code in zip(deals, rounds.outcomes.ravel().tolist(), strict=True)
    )


@pytest.mark.parametrize("name", GAMES.shipped)
def test_the_golden_playthrough_is_unchanged(name):
    assert playthrough(name) == (DATA / "playthroughs" / f"{name}.txt").read_text()
