from collections import Counter
from fractions import Fraction

import pytest

import certify
from tests.reference import THEORY

ROULETTE = {
    "straight": "straight",
    "split": "split",
    "street_or_trio": "street trio",
    "corner_or_first_four": "corner first-four",
    "six_line": "six-line",
    "dozen_or_column": "dozen column",
    "even_money": "red black odd even low high",
}
SIC_BO = {
    "small": "small",
    "big": "big",
    "specific_double": "double",
    "specific_triple": "triple",
    "any_triple": "any-triple",
    "two_dice_combination": "two-dice",
    "single_number": "single",
    **{f"total_{n}_or_{21 - n}": f"total:{n} total:{21 - n}" for n in range(4, 11)},
}
MIRRORED = {"banker-pair": "player-pair", "tiger": "dragon"}


def bets_of(game, **settings):
    return {bet.bet: bet for bet in certify.theory(game, settings=settings).bets}


def assert_equal(bet, expected):
    assert bet.expected_net == expected["expected_net"]
    assert bet.house_edge == pytest.approx(expected["house_edge"], rel=1e-12)
    assert bet.sd == pytest.approx(expected["sd"], rel=1e-12)
    assert bet.rtp == pytest.approx(expected.get("rtp", 1 - expected["house_edge"]), rel=1e-12)
    ours, theirs = Counter(), Counter()
    for line in bet.outcomes:
        ours[Fraction(line.net)] += Fraction(line.ways, bet.ways) if bet.ways else line.probability
    for net, ways in expected["outcomes"].values():
        theirs[Fraction(net)] += Fraction(ways, expected["ways"])
    assert ours == (theirs if bet.ways else pytest.approx(theirs, rel=1e-14))
    assert bet.hit_rate == pytest.approx(sum(p for net, p in theirs.items() if net > 0))


def test_baccarat():
    bets = bets_of("baccarat")
    assert len(bets) == 12
    assert bets["banker"].ways == THEORY["baccarat"]["banker"]["ways"]
    for name, bet in bets.items():
        assert_equal(bet, THEORY["baccarat"][MIRRORED.get(name, name)])


@pytest.mark.parametrize(("decks", "edge"), [(1, 0.010117), (6, 0.010558)])
def test_baccarat_with_other_decks_has_the_published_edge(decks, edge):
    assert bets_of("baccarat", decks=decks)["banker"].house_edge == pytest.approx(edge, abs=5e-7)


@pytest.mark.parametrize(
    ("game", "kinds", "count"), [("roulette", ROULETTE, 157), ("sic-bo", SIC_BO, 50)]
)
def test_every_bet_of_the_wheel_and_the_dice(game, kinds, count):
    key = {kind: name for name, members in kinds.items() for kind in members.split()}
    bets = bets_of(game)
    assert len(bets) == count
    for name, bet in bets.items():
        assert_equal(bet, THEORY[game][key.get(name) or key[name.partition(":")[0]]])


@pytest.mark.parametrize(
    ("takes", "key"), [("all", "main"), ("original", "main, dealer_blackjack_takes=original")]
)
def test_blackjack(takes, key):
    document = certify.theory("blackjack", settings={"dealer_blackjack_takes": takes})
    (main, insurance, pairs), expected = document.bets, THEORY["blackjack"][key]
    assert main.house_edge == pytest.approx(expected["house_edge"], abs=1e-11)
    assert main.sd == pytest.approx(expected["sd"], abs=1e-9)
    nets = Counter()
    for line in main.outcomes:
        nets[f"{float(Fraction(line.net)):g}"] += line.probability
    assert nets == pytest.approx(expected["net_distribution"], abs=1e-11)
    chart = {
        chart.title[0].lower() + hand.partition("-")[0].replace("A", "1"): "".join(plays)
        for chart in document.table.charts
        for hand, plays in chart.rows.items()
    }
    assert chart == expected["chart"]
    assert_equal(insurance, THEORY["blackjack"]["insurance"])
    assert_equal(pairs, THEORY["blackjack"]["pairs"])


def test_three_card_poker():
    for name, bet in bets_of("three-card-poker").items():
        assert bet.ways == 407_170_400
        assert_equal(bet, THEORY["three-card-poker"][name])


@pytest.mark.parametrize("game", ["caribbean-stud", "five-card-stud"])
@pytest.mark.parametrize(
    ("strategy", "key"), [("optimal", "ante"), ("AKJ83", "ante, strategy=AKJ83")]
)
def test_stud(game, strategy, key):
    ante = bets_of(game, strategy=strategy)["ante"]
    assert ante.ways == 19_933_230_517_200
    assert_equal(ante, THEORY["caribbean-stud"][key])


def test_jackpot():
    bet, expected = bets_of("caribbean-stud")["jackpot"], THEORY["caribbean-stud"]
    assert bet.rtp == 0.9
    assert bet.jackpot.fixed_prize_return == expected["jackpot"]["fixed_prize_return"]
    assert bet.jackpot.return_per_meter_stake == expected["jackpot"]["return_per_meter_dollar"]
    assert bet.jackpot.break_even_meter == expected["jackpot"]["break_even_meter"]
    for line in bet.outcomes[:-1]:
        hands = expected["hands"][line.name.replace("-", "_")]
        assert Fraction(line.ways, bet.ways) == Fraction(hands, 2_598_960)
