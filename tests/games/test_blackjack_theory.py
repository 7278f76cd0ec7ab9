"""Blackjack's theory under every key, against other programs and plain enumeration."""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy import stats

import certify
from certify.jobs.run.blocks import deal_rounds
from games.blackjack.bets import net_win
from games.blackjack.hands import Plays
from games.blackjack.outcomes import outcomes_of
from games.blackjack.rules import DOUBLE
from games.blackjack.theory import FirstCards, play_out
from games.documents import DocumentError
from games.loading import build_table, shipped_table
from games.registry import compile_table
from rng.stream import open_stream
from tests import blackjack_dealer as plain
from tests.dealers import blackjack_total, pips
from tests.logs import DECK

pytestmark = pytest.mark.slow

AMERICAN = "american-blackjack"
PAYS = {"flush": 5, "straight": 10, "three-of-a-kind": 30, "straight-flush": 40}
BY_HAND = {"pays.21+3": {**PAYS, "suited-trips": 100}}
NO_SURRENDER = {"surrender": "none"}
ONE_DECK = {"decks": 1, "hit_soft_17": True, "double_after_split": False, **NO_SURRENDER}


def edges(table=AMERICAN, **settings):
    """In percent, by bet."""
    return {bet.bet: 100 * bet.house_edge for bet in certify.theory(table, settings=settings).bets}


# `main` is from possibly-wrong/blackjack 7.6, which chooses each play by the very cards held. A
# strategy by totals must lose a little more, and the more so the fewer the decks.
@pytest.mark.parametrize(
    ("settings", "main", "side"),
    [
        ({}, 0.330268037, 3.238572443),
        (ONE_DECK, 0.152139146, 13.303167421),
        ({"decks": 8, "split_hands": 2, **NO_SURRENDER, **BY_HAND}, 0.485780359, 3.703912641),
        ({"resplit_aces": True, **BY_HAND}, 0.261401351, 4.620969737),
        ({"hit_soft_17": True, "pays.blackjack": 1.2, **NO_SURRENDER}, 1.975078754, 3.238572443),
    ],
)
def test_the_edges_are_those_of_other_programs(settings, main, side):
    ours = edges(**settings)
    assert 0 < ours["main"] - main < (0.04 if settings is ONE_DECK else 0.004)
    assert ours["21+3"] == pytest.approx(side, abs=1e-9)


def test_the_strategy_is_the_usual_chart():
    chart = {
        chart.title[0].lower() + hand.partition("-")[0].replace("A", "1"): "".join(plays)
        for chart in certify.theory(AMERICAN).table.charts
        for hand, plays in chart.rows.items()
    }
    assert chart == plain.BASIC


def test_only_the_spread_of_a_bet_with_resplits_is_marked_as_estimated():
    bets = [*certify.theory(AMERICAN).bets, *certify.theory("blackjack").bets]
    assert [bet.sd_exact for bet in bets] == [False] + [True] * 6
    assert ["estimates" in (bet.note or "") for bet in bets] == [True] + [False] * 6


def every_draw(left):
    for rank, count in enumerate(left):
        if count:
            yield rank, count / sum(left), (*left[:rank], count - 1, *left[rank + 1 :])


def enumerated(rules, plays, pair, up):
    """The law of a pair's net win, from every order in which one deck can come. Only tens of the
    pair's own rank are told apart from the others."""
    names = [f"{rank}c" for rank in "A23456789TK"]
    left = [4] * 9 + [12, 4]
    for card in (pair, pair, up):
        left[names.index(card)] -= 1

    @cache
    def dealers(hand, left):
        if (total := blackjack_total(hand)[0]) >= 17:
            return {total: 1.0}
        ends = Counter()
        for rank, chance, rest in every_draw(left):
            for end, share in dealers(tuple(sorted((*hand, names[rank]))), rest).items():
                ends[end] += chance * share
        return ends

    @cache
    def seats(done, hand, waiting, left):
        letter = "H"
        if len(hand) > 1:
            letter = plain.choice(rules, plays, hand, len(done) + 1 + waiting, up)
        if letter == "P":
            return seats(done, (pair,), waiting + 1, left)
        if letter not in ("H", "D"):
            return stop(done, hand, 1, waiting, left)
        nets = Counter()
        for rank, chance, rest in every_draw(left):
            drawn = (*hand, names[rank])
            if letter == "D":
                law = stop(done, drawn, 2, waiting, rest)
            else:
                law = seats(done, drawn, waiting, rest)
            nets.update({net: chance * share for net, share in law.items()})
        return nets

    def stop(done, hand, stake, waiting, left):
        done = tuple(sorted((*done, (blackjack_total(hand)[0], stake))))
        if waiting:
            return seats(done, (pair,), waiting - 1, left)
        nets = Counter()
        for end, chance in dealers((up,), left).items():
            nets[sum(n * (1 if end > 21 else np.sign(mine - end)) for mine, n in done)] += chance
        return nets

    return seats((), (pair, pair), 0, tuple(left))


@pytest.mark.parametrize(
    ("pair", "keys"),
    [
        ("Ac", {"resplit_aces": True}),
        ("9c", {"split_hands": 3}),
        ("Kc", {"split_by": "rank"}),
        ("7c", {"double_after_split": False}),
    ],
)
def test_a_resplit_has_the_exact_mean_and_nearly_the_variance(pair, keys):
    stands = {hand: "P" * 10 if hand[0] == "p" else "S" * 10 for hand in plain.BASIC}
    exact = enumerated(plain.Rules(**keys), stands | {"h11": "d" * 10}, pair, "8c")
    first, never = np.zeros((2, 2, 22), int)
    first[0, 11] = DOUBLE
    table, ours = shipped_table(AMERICAN, {"decks": 1, **keys}), Counter()
    start = FirstCards(8, (pips(pair),) * 2, split=True, same_rank=False)
    for ending, chance in play_out(table, start, Plays(first, never, never, np.ones(11))):
        ours[net_win(table, ending.stakes)] += chance

    def moment(law, power):
        return float(sum(chance * net**power for net, chance in law.items()))

    assert moment(ours, 1) == pytest.approx(moment(exact, 1), abs=1e-12)
    assert moment(ours, 2) == pytest.approx(moment(exact, 2), rel=0.003)


@pytest.mark.parametrize(
    "settings",
    [
        ONE_DECK,
        {"decks": 2, "hole_card": "none", "dealer_blackjack_takes": "original", "split_hands": 3}
        | {"resplit_aces": True, "double_on": "10-11", "split_by": "rank"},
    ],
)
def test_the_engine_agrees_with_every_exact_chance(settings):
    model = compile_table(shipped_table(AMERICAN, settings))
    engine, counts = model.make_engine(model.theory.strategy), np.zeros(len(model.outcomes))
    for chunk in deal_rounds(engine, open_stream("aes-256-ctr", "keys", "", 0), 10_000_000):
        counts += np.bincount(chunk.outcomes.ravel(), minlength=len(counts))
    assert not counts[model.probabilities == 0].any()
    counts, expected = map(model.by_exact_class, (counts, counts.sum() * model.probabilities))
    thick = expected >= 50
    seen, due = (np.append(each[thick], each[~thick].sum()) for each in (counts, expected))
    assert stats.chisquare(seen, due).pvalue > 1e-4


@pytest.mark.parametrize(
    ("when", "holds"),
    [
        (
            {"blackjack": True, "suited": False, "dealer_card": ["ace", 7]},
            lambda one, two, up: (
                plain.is_natural([one, two]) and one[1] != two[1] and pips(up) in (1, 7)
            ),
        ),
        (
            {"player_total": [12, 20], "pair": "none", "three_card_hand": "straight"},
            lambda one, two, up: (
                blackjack_total([one, two])[0] in (12, 20)
                and plain.three_card_hand([one, two, up]) == "straight"
            ),
        ),
    ],
)
def test_pay_rules_make_a_side_bet_of_the_first_three_cards(when, holds):
    ways = Counter()
    for one, two, up in product(DECK, repeat=3):
        ways[holds(one, two, up)] += (2 - (two == one)) * (2 - [one, two].count(up))
    settings = {"decks": 2, "pay_rules.lucky": [{"when": when, "pays": 20}]}
    model = compile_table(shipped_table("blackjack", settings))
    assert model.exact(model.settlements[-1]).rtp == Fraction(21 * ways[True], ways.total())
    # The engine and the referee give codes by this look-up, which theory does not use.
    wins = model.settlements[-1].wins[outcomes_of(model.table).opening_codes]
    assert wins.ravel().tolist() == [holds(*three) for three in product(DECK, repeat=3)]


@pytest.mark.parametrize(
    ("game", "settings", "words"),
    [
        ("blackjack", ["resplit_aces=true"], ["resplit_aces", "split_hands to 3 or 4"]),
        (
            AMERICAN,
            ["dealer_blackjack_takes=all"],
            ["dealer_blackjack_takes", 'hole_card = "none"'],
        ),
        (AMERICAN, ["surrender=early"], ["surrender", "'none' or 'late'"]),
        (AMERICAN, ["split_hands=5"], ["split_hands", "4"]),
        (AMERICAN, ["double_on=8-11"], ["double_on", "'9-11' or '10-11'"]),
        (AMERICAN, ["pays.21+3.pair=1"], ["pays.21+3.pair", "pays.21+3.flush"]),
    ],
)
def test_keys_that_cannot_be_are_refused_with_the_choices(cli, game, settings, words):
    done = cli("theory", game, *(f"--set={each}" for each in settings))
    assert done.returncode == 2
    assert [each for each in words if each not in " ".join(done.stderr.split())] == []


@pytest.mark.parametrize(
    ("keys", "settings", "pays"),
    [
        ({"game": AMERICAN}, {"pays.21+3.straight": 8}, [9, 8, 9, 9, 9]),
        ({"game": AMERICAN, "pays.21+3": PAYS}, {}, [5, 10, 30, 40, 30]),
        ({"game": AMERICAN}, {"hole_card": "none"}, [9] * 5),
        ({"game": "blackjack", **BY_HAND}, {"pays.21+3": 9}, [9] * 5),
        ({"game": "blackjack", "bets": ["21+3"]}, {}, [5, 10, 30, 40, 100]),
        ({"game": "blackjack", "split_hands": 4, "hole_card": "peek", "assumed": ["*_*"]}, {}, []),
    ],
)
def test_a_table_file_gives_21_plus_3_its_pays_and_survives_being_stored(keys, settings, pays):
    table = build_table({"name": "own", **keys}, "own.toml", settings)
    assert list(table.poker_pays.values()) == pays
    assert build_table(table.model_dump(mode="json", exclude_none=True), "plan") == table


def test_a_file_that_starts_from_the_american_table_can_drop_its_hole_card():
    keys = {"name": "own", "game": AMERICAN, "dealer_blackjack_takes": "original"}
    assert build_table(keys, "own.toml", {"hole_card": "none"}).dealer_blackjack_takes == "original"
    with pytest.raises(DocumentError, match="means nothing"):
        build_table(keys, "own.toml")


def test_a_pay_rule_cannot_change_how_the_main_bet_is_played():
    with pytest.raises(DocumentError, match=r"pay_rules\.main: this bet cannot"):
        shipped_table(AMERICAN, {"pay_rules.main": [{"when": {"suited": True}, "pays": 2}]})


def test_side_bets_that_need_too_many_outcomes_are_refused():
    rules = [{"when": {"dealer_card": 6, "player_total": 11}, "pays": 100}]
    with pytest.raises(DocumentError, match="a table each"):
        shipped_table(AMERICAN, {"pay_rules.lucky": rules})


@pytest.mark.parametrize(
    ("settings", "said", "unsaid"),
    [
        ({}, ["takes a hole card", "may surrender", "up to 4 hands", "such as K-10"], "soft 17"),
        ({"hole_card": "none", "surrender": "none"}, ["takes every stake", "no surrender"], "hole"),
        ({"resplit_aces": True, "double_on": "9-11"}, ["split again", "hard 9, 10 or 11"], "once"),
        ({"double_after_split": False, "split_by": "rank"}, ["not after", "not K-10"], "also"),
    ],
)
def test_the_rules_in_words_follow_the_keys(settings, said, unsaid):
    wording = compile_table(shipped_table(AMERICAN, settings)).wording()
    text = " ".join(rule.text for rule in wording.rules)
    assert [each for each in said if each not in text] == []
    assert unsaid not in text
