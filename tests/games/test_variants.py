"""The clients' own tables: their exact figures, and the errors of their files."""

import math
import random
import re
from fractions import Fraction
from itertools import combinations

import numpy as np
import openpyxl
import pytest

import certify
from certify import InputError
from games.crash.luck import figures_of
from games.documents import DocumentError
from games.loading import build_table, shipped_table
from games.luck import LUCK, VARIANCE
from games.registry import compile_table
from games.threecard.six_cards import best_of_six
from games.videopoker.ranking import hand_tables
from games.videopoker.subsets import every_hand
from tests import dealers
from tests import variant_dealers as plain

SUPER_6 = {"pay_rules.super-6": [{"when": {"winner": "banker", "banker_total": 6}, "pays": 12}]}
HALF_BACK = {"zeros": 2, "zero_rule": "la-partage"}
KENO_RTP = [92.088607595, 91.577409932, 92.0279088, 92.575146373, 92.048963695, 92.443234152]
KENO_RTP += [91.949466324, 92.001419255, 92.22883361]
HIGH_RISK = [29, 4, 1.5, 0.3, 0.2, 0.3, 1.5, 4, 29]


def exact(name, bet, settings=None):
    model = compile_table(shipped_table(name, settings))
    return model.exact(next(each for each in model.settlements if each.bet == bet))


def rule(bet, pays=1, **when):
    return {f"pay_rules.{bet}": [{"when": when, "pays": pays}]}


def prizes(*rows):
    return {"prizes": [{"weight": weight, "pays": pays} for weight, pays in rows]}


@pytest.mark.parametrize(
    ("name", "settings", "bet", "percent"),
    [
        ("american-roulette", {}, "red", 5.263157895),
        ("american-roulette", {}, "top-line", 7.894736842),
        ("french-roulette", {}, "odd", 1.351351351),
        ("french-roulette", {}, "dozen:1", 2.702702703),
        ("roulette", HALF_BACK, "high", 2.631578947),
        ("roulette", {"zeros": 3}, "straight:000", 300 / 39),
        ("roulette", rule("lucky-7", 35, pocket=7), "lucky-7", 100 / 37),
        ("sic-bo", rule("odd", parity="odd", triple=False), "odd", 100 * 6 / 216),
        ("ez-baccarat", {}, "banker", 1.018300757),
        ("ez-baccarat", {}, "dragon-7", 7.611334472),
        ("ez-baccarat", {}, "panda-8", 10.187632169),
        ("no-commission-baccarat", {}, "banker", 1.458104464),
        ("baccarat", SUPER_6, "super-6", 29.977169385),
        ("caribbean-stud", rule("quads", 4000, hand="four-of-a-kind"), "quads", 16400 / 4165),
        ("three-card-poker", rule("royal", 5000, mini_royal=True), "royal", 209_600 / 22_100),
        *(("keno", {}, f"pick:{n}", 100 - rtp) for n, rtp in enumerate(KENO_RTP, 2)),
        ("prizes", {}, "spin", 100 - 98.984375),
        ("prizes", prizes(*((math.comb(8, n), HIGH_RISK[n]) for n in range(9))), "spin", 0.9375),
        ("prizes", prizes(("1/3", 2), ("2/3", 0.2), (0, 1000)), "spin", 20),
        ("prizes", prizes(("70%", 0), ("30%", 3)), "spin", 10),
        ("crash", {"rtp": "97%"}, "cash-out:1.01", 3),
        ("crash", {"max_multiplier": 1000}, "cash-out:1000", 1),
    ],
)
def test_the_house_edge_is_that_of_an_independent_count(name, settings, bet, percent):
    assert float(100 * exact(name, bet, settings).house_edge) == pytest.approx(percent, abs=1e-9)


@pytest.mark.parametrize(
    ("name", "returned", "deals", "variance"),
    [
        ("video-poker", 19842315923796, 19933230517200, 19.5146764),
        ("bonus-poker", 19766982030036, 19933230517200, 20.9040816),
        ("double-double-bonus", 19730067740184, 19933230517200, 41.9849813),
        ("deuces-wild", 20085114000432, 19933230517200, 25.8346181),
        ("joker-poker", 24727653272220, 24568865521200, 26.244972),
    ],
)
def test_video_poker_at_best_play(name, returned, deals, variance):
    figures = exact(name, "hand")
    assert figures.rtp == Fraction(returned, deals)
    assert figures.sd**2 == pytest.approx(variance, abs=1e-7)


def test_a_wild_card_brings_its_own_usual_pays():
    assert (
        shipped_table("video-poker", {"wild": "deuces"}).pays == shipped_table("deuces-wild").pays
    )


@pytest.mark.parametrize("name", ["double-double-bonus", "deuces-wild", "joker-poker"])
def test_the_rarest_hands_pay_as_a_plain_dealer_says(name):
    table, rng = shipped_table(name), random.Random(name)
    hands = every_hand(table.deck)
    outcomes = hand_tables(table).of(hands)
    for outcome, pay in enumerate([0, *(hand.pays for hand in table.hands)]):
        for at in rng.choices(np.flatnonzero(outcomes == outcome), k=25):
            assert plain.video_poker_pay(name, [*map(plain.video_card, hands[at])]) == pay


def test_six_cards_are_counted_as_published():
    ways = {"royal-flush": 188, "straight-flush": 1656, "four-of-a-kind": 14_664}
    ways |= {"full-house": 165_984, "flush": 205_792, "straight": 361_620}
    ways |= {"three-of-a-kind": 732_160, "lose": 18_876_456}
    figures = exact("three-card-poker-bonus", "six-card-bonus")
    # Six cards can be shared between two hands in twenty ways.
    counted = dict(zip((line.name for line in figures.lines), figures.counts, strict=True))
    assert counted == {hand: 20 * count for hand, count in ways.items()}


def test_the_engine_finds_the_best_five_of_six():
    rng = random.Random(6)
    few = [[c for c in range(52) if c % 4 == 0 or c // 4 == 0], range(20), range(32, 52), range(52)]
    deals = [rng.sample(cards, 6) for cards in few for _ in range(300)] + [[0, 36, 40, 44, 48, 1]]
    names = [[*map(dealers.card_name, deal)] for deal in deals]
    best = [max(dealers.stud_value(five)[0] for five in combinations(six, 5)) for six in names]
    assert best_of_six(np.array(deals, np.uint8)).tolist() == best
    assert set(best) == set(range(10))


@pytest.mark.parametrize("point", [101, 102, 150, 1000])
def test_the_luck_of_crash_has_the_mean_and_variance_of_its_bet(point):
    results = np.arange(100, point + 1)
    reached = np.append(np.minimum(1, np.where(results > 100, 97 / results, 1)), 0)
    figures = -np.diff(reached) @ figures_of(np.full(len(results), point), results, 0.97)
    assert figures[[LUCK, VARIANCE]] == pytest.approx([0, 0.97 * (point / 100 - 0.97)])


@pytest.mark.parametrize(
    ("name", "settings", "words"),
    [
        ("baccarat", rule("x6", victor="banker"), "unknown fact victor. Choose from winner"),
        ("baccarat", rule("x6", winner="dealer"), "winner is never dealer. Choose from"),
        ("baccarat", rule("x6", winner="banker", banker_total=0), "x6, line 1 can never hold"),
        ("baccarat", rule("bankr", winner="banker"), "did you mean banker?"),
        ("baccarat", {"pays.banker-6": 0.5}, "write pay_rules"),
        ("roulette", {"zero_rule": "en-prison"}, "'lose' or 'la-partage'"),
        ("roulette", {"max_payout": 5, "max_stake": 10}, "max_payout includes the stake"),
        ("three-card-poker", rule("ante", hand="pair"), "cannot have pay rules"),
        ("three-card-poker", rule("x", hand="pair", six_card_hand="high-card"), "never hold"),
        ("keno", {"pays.3": [0, 2, 46]}, "pays.3 has 3 entries. It needs 4"),
        ("keno", {"drawn": 80}, "must be under balls"),
        ("keno", {"drawn": 9}, "pays.10 pays for a catch of 10, which can never happen"),
        ("keno", {"pays.pick-3": [0]}, "Write pays.N"),
        ("video-poker", {"pays.five-of-a-kind": 15}, 'It needs "deuces" or "joker"'),
        ("video-poker", {"pays.ful-house": 8}, "Did you mean pays.full-house?"),
        ("video-poker", {"pays.four-2-4": 40, "pays.four-4-6": 30}, "both claim some hands"),
        ("joker-poker", {"pays.aces-or-better": 1}, "both claim some hands"),
        ("deuces-wild", {"pays.four-A-with-K": 9}, "names a kicker"),
        ("prizes", prizes((1, 2), (-1, 0)), "weight = -1: must be a number of 0 or more"),
        ("prizes", prizes((1, 2), (0, 0)), "at least two different pays"),
        ("prizes", prizes(("65%", 0), ("24%", 4)), "add up to 89.0000%"),
        ("prizes", prizes((0.65, 0), (0.24, 4)), "add up to 89.0000%"),
        ("prizes", prizes((70, 0), ("0.5%", 4)), "the weights are chances"),
        ("prizes", prizes((2, 0), (1, "2:1")), "For 2:1, write 3"),
        ("keno", {"pays.1": [0, "3:1"]}, "For 2:1, write 3"),
        ("video-poker", {"pays.flush": "5:1"}, "For 2:1, write 3"),
        ("roulette", rule("split:20-17", pocket=17), "the table has no such bet"),
        ("roulette", rule("straight:00", pocket=0), "the table has no such bet"),
        ("american-roulette", {"zeros": 1}, "For another value, start from roulette"),
        ("no-commission-baccarat", {"pays.super-6": 12}, "pay is in pay_rules.super-6"),
        ("crash", {"rtp": 97}, 'A percentage is written "97%"'),
        ("crash", {"max_multiplier": 50, "cash_outs": [100]}, "can never be reached"),
    ],
)
def test_a_bad_table_gets_the_key_and_the_choices(name, settings, words):
    with pytest.raises(DocumentError, match=re.escape(words)) as caught:
        shipped_table(name, settings)
    assert "Did you mean pays.banker?" not in str(caught.value)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"game": "ez-baccarat", **rule("banker", 2, banker_total=9)}, "which these would replace"),
        ({"game": "american-roulette", "zeros": 1}, "start from roulette"),
        ({"game": "deuces-wild", "wild": "joker"}, "start from video-poker"),
    ],
)
def test_a_file_cannot_undo_its_variant_in_silence(keys, words):
    with pytest.raises(DocumentError, match=words):
        build_table({"name": "ours", **keys}, "ours.toml")


def test_a_file_and_a_setting_give_the_same_game():
    change = {"pays.21+3.flush": 5}
    table = build_table({"name": "ours", "game": "american-blackjack", **change}, "ours.toml")
    assert table.poker_pays == shipped_table("american-blackjack", change).poker_pays
    assert set(table.poker_pays.values()) == {5, 9}


def test_a_variants_side_bets_can_be_left_out():
    theory = certify.theory("ez-baccarat", settings={"bets": ["banker", "tie"]})
    assert {row.bet for row in theory.table.in_words.pays} == {"banker", "tie"}


def test_theory_flags_a_bet_under_the_floor_and_one_over_100_percent():
    flags = certify.theory("baccarat", settings=SUPER_6 | {"pays.tie": 10}).flags
    found = {(flag.kind, flag.bet) for flag in flags}
    assert found == {("rtp-below-minimum", "super-6"), ("rtp-above-100", "tie")}


def test_theory_gives_the_rtp_at_the_greatest_stake():
    bets = certify.theory("roulette", settings={"max_stake": 100, "max_payout": 1000}).bets
    capped = {bet.bet: bet.rtp_at_max_stake for bet in bets}
    assert (capped["straight:17"], capped["red"]) == pytest.approx((10 / 37, 36 / 37))


@pytest.fixture
def card(tmp_path):
    """A table whose prizes are in a file of this name."""

    def table(name):
        (tmp_path / "card.toml").write_text(f'game = "prizes"\nprizes = "{name}"\n')
        return tmp_path / "card.toml"

    return table


@pytest.mark.parametrize(
    "text",
    [
        "weight,pays\n7000,0\n2000,2.5\n1000,4\n",
        "Scratch card 7\n\nPrize;Pays;Weight\nnone;0;7.000\nsmall;2,5;2.000\nlarge;4;1.000\n",
        "weight,pays\n7/10,0\n1/5,2.5\n1/10,4\n",
        "weight\tpays\n70%\t0x\n20%\t2.5x\n10%\t4x\n",
        'weight,pays\n"7,000",0\n"2,000",2.5\n"1,000",4\n',
    ],
)
def test_prizes_from_a_text_file(tmp_path, card, text):
    (tmp_path / "card.csv").write_text(text)
    assert certify.theory(table=card("card.csv")).bets[0].expected_net == "-1/10"


def test_prizes_from_a_workbook_replay_without_it(tmp_path, card, tables_only):
    book = openpyxl.Workbook()
    for row in [("Weight", "Pays"), (0.7, 0), (0.2, 2.5), (0.1, 4)]:
        book.active.append(row)
    book.save(tmp_path / "card.xlsx")
    how = {"rounds": 5000, "seed": "card", "workers": 1, "report": False}
    job = certify.run(tables=card("card.xlsx"), out=tmp_path / "out", **how)
    assert job.results.bets[0].expected_net == "-1/10"
    (tmp_path / "card.xlsx").unlink()
    assert certify.replay(tmp_path / "out", workers=1).differences == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("weight,pays\n7,0\n3,2\n10,Total\n", "line 4"),
        ("name,weight,pays\nno,7,0\nyes,3,2\nTotal,10,2\n", "as a row of totals would"),
        ("weight,pays\n", "no rows under its header"),
        ("weight,pays\n7,0\n3,$2\n", "Divide it by the stake"),
        ("weight,prize\n7,0\n3,2\n", "no column is named pays"),
    ],
)
def test_a_bad_file_of_prizes_is_refused(tmp_path, card, text, words):
    (tmp_path / "card.csv").write_text(text)
    with pytest.raises(InputError, match=words):
        certify.theory(table=card("card.csv"))
