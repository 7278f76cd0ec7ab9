"""The audit's kernels, each against a plain version."""

import math
from fractions import Fraction
from itertools import groupby

import numpy as np
import pytest

from certify.errors import InputError
from certify.jobs.audit.deal.cards import tally_cards
from certify.jobs.audit.row_groups import RowGroups
from certify.jobs.audit.rtp.luck.robust import main_bet_luck, sign_luck
from certify.jobs.audit.rtp.risks import FALL, RISE, SD, TURNS, group_of, grouped, risks
from certify.jobs.money import PayTable
from games.cards import DECK, NO_CARD
from games.loading import shipped_table
from games.registry import compile_table
from tests import logs


def random_bets(most_in_round, kinds):
    rng = np.random.default_rng(most_in_round)
    rounds = np.arange(150).repeat(rng.integers(1, most_in_round + 1, 150))
    bets = {"round": rounds, "bet": rng.integers(0, kinds, len(rounds), dtype=np.uint8)}
    bets |= {"stake": 500 * rng.integers(0, 9, len(rounds)), "residual": rng.random(len(rounds))}
    return bets, rng.choice([-7, 2, 3, 40], len(rounds))


def plain_wagers(bets, groups, nested):
    """Each one's group and rows."""
    for number in np.unique(bets["round"]):
        own = bets["round"] == number
        for group in np.unique(groups[own]):
            yield group, own & (groups <= group if nested else groups == group)


@pytest.mark.parametrize("tight", [False, True])
@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("most_in_round", [1, 2, 6, 200])
def test_a_wager_is_a_groups_bets_on_one_round(most_in_round, nested, tight):
    risk = risks(compile_table(shipped_table("roulette")))
    bets, groups = random_bets(most_in_round, 5)
    present, found = grouped(risk, bets, groups, nested, tight)
    assert found.order.tolist() == np.lexsort((groups, bets["round"])).tolist()
    plain = plain_wagers(bets, groups, nested)
    for (group, rows), last, wager in zip(plain, found.lasts, found.wagers, strict=True):
        stakes = np.bincount(bets["bet"][rows], bets["stake"][rows], len(risk.rtp))
        results = stakes @ risk.residual
        reach = (results.max(), -results.min()) if tight else stakes @ risk.reach
        assert present[group_of(found.rank[last])] == group
        assert wager == pytest.approx([bets["residual"][rows].sum(), results.var(), *reach])


@pytest.mark.parametrize("nested", [False, True])
def test_played_bets_of_one_wager_move_as_one(nested):
    risk = risks(compile_table(shipped_table("roulette")))
    bets, groups = random_bets(6, 5)
    bets["risk"] = np.random.default_rng(0).random((len(groups), 5))
    wagers = grouped(risk, bets, groups, nested)[1].wagers
    for (_, rows), wager in zip(plain_wagers(bets, groups, nested), wagers, strict=True):
        luck, own = bets["residual"][rows].sum(), bets["risk"][rows].sum(axis=0)
        size = bets["stake"][rows] @ risk.size[bets["bet"][rows]]
        assert wager == pytest.approx([luck, own[SD] ** 2, own[RISE], own[FALL], own[TURNS], size])


RED = {pocket for pocket in range(37) if logs.ROULETTE[pocket]["red"][1]}
WINNERS = {
    "red": RED,
    "black": {*range(1, 37)} - RED,
    "dozen:1": {*range(1, 13)},
    "straight:7": {7},
}
"""From the least variance up. Red and black are alike, so the table's order decides."""
NETS = np.array([[36 // len(w) * (n in w) - 1 for n in range(37)] for w in WINNERS.values()])


def measured(measure, bets, groups, nested):
    model = compile_table(shipped_table("roulette"))
    names = [each.bet for each in model.settlements]
    kinds = np.array([names.index(name) for name in WINNERS], np.uint8)
    risk, bets = risks(model), bets | {"bet": kinds[bets["bet"]]}
    risk = risk._replace(nets=risk.nets.among(kinds))
    return measure(risk, bets, grouped(risk, bets, groups, nested)[1], nested)


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("most_in_round", [1, 2, 3, 9])
def test_a_wager_on_one_outcome_is_a_win_or_a_loss_or_neither(most_in_round, nested):
    bets, groups = random_bets(most_in_round, len(WINNERS))
    bets["stake"] %= 1500  # so that wagers come again
    bets["outcome"] = (bets["round"] % 37).astype(np.int32)
    found = measured(sign_luck, bets, groups, nested)
    for (_, rows), wager in zip(plain_wagers(bets, groups, nested), found, strict=True):
        signs = np.sign(bets["stake"][rows] @ NETS[bets["bet"][rows]])
        luck = signs - signs.mean()
        assert wager[:2] == pytest.approx([luck[bets["outcome"][rows][0]], luck.var()])
        assert (wager[2:] >= np.array([luck.max(), -luck.min()]) - 1e-12).all()


@pytest.mark.parametrize("played", [False, True])
@pytest.mark.parametrize("nested", [False, True])
def test_a_wagers_main_bet_is_the_one_with_the_least_variance(nested, played):
    bets, groups = random_bets(6, len(WINNERS))
    own = np.random.default_rng(0).random((len(groups), 5))
    found = measured(main_bet_luck, bets | ({"risk": own} if played else {}), groups, nested)
    for (_, rows), wager in zip(plain_wagers(bets, groups, nested), found, strict=True):
        if not (staked := rows & (bets["stake"] > 0)).any():
            assert not wager.any()
            continue
        main = staked & (bets["bet"] == bets["bet"][staked].min())
        nets = bets["stake"][main] @ NETS[bets["bet"][main]]
        luck = nets - nets.mean()
        sd, up, down = luck.std(), luck.max(), -luck.min()
        if played:
            sd, up, down = own[main].sum(axis=0)[[SD, RISE, FALL]]
        plain = np.array([bets["residual"][main].sum(), sd**2 / luck.std(), up, down])
        assert wager == pytest.approx(plain / luck.std())


@pytest.mark.parametrize(("decks", "kinds", "hands_in_shoe"), [(1, 1, 1), (1, 3, 90), (8, 6, 60)])
def test_cards_are_tallied_as_by_a_pass_over_the_shoe_for_each(decks, kinds, hands_in_shoe):
    rng, size = np.random.default_rng(kinds), DECK * decks
    cards = rng.integers(0, DECK, (400, 6), dtype=np.uint8)
    cards[rng.random(cards.shape) < 0.2] = NO_CARD
    roles = rng.integers(0, kinds, cards.shape, dtype=np.uint8)
    shuffled = np.arange(len(cards)) % hands_in_shoe == 0
    plain, overdrawn = np.zeros((2, DECK, kinds + 4), np.int64), np.zeros(len(cards), bool)
    for row in range(len(cards)):
        if shuffled[row]:
            left = np.full(DECK, decks)
        for card, role in zip(cards[row], roles[row], strict=True):
            if card != NO_CARD and not left[card]:
                overdrawn[row] = True
            elif card != NO_CARD:
                for column in (role, kinds + 4 * (size - left.sum()) // size):
                    plain[0, card, column] += 1
                    plain[1, :, column] += left * (2**30 // left.sum())
                left[card] -= 1
    counts, too_many = tally_cards(cards, roles, shuffled, decks, kinds)
    assert np.array_equal(counts, plain)
    assert np.array_equal(too_many, overdrawn)


def pay_of(returned):
    top, bottom = (np.array([each]) for each in returned.as_integer_ratio())
    return PayTable([], [], np.zeros((1, 1), np.int32), np.ones(1, np.int64), top, bottom)


@pytest.mark.parametrize("text", ["0", "1", "39/20", "7/3", "1.23456789", "1/99999989"])
def test_a_return_is_exact_for_stakes_of_any_size(text):
    returned = Fraction(text)
    bottom, edge = returned.denominator, 2**52 // max(1, returned.numerator)
    near = [edge, edge // bottom * bottom, *(2**power // bottom * bottom for power in range(59))]
    stakes = [max(0, stake + step) for stake in near for step in (-1, 0, 1)]
    exact, inexact = pay_of(returned).exact(np.array(stakes), np.zeros(len(stakes), np.int32))
    assert exact.tolist() == [math.floor(stake * returned) for stake in stakes]
    assert inexact.tolist() == [(stake * returned).denominator > 1 for stake in stakes]


def test_a_return_too_large_to_hold_is_refused():
    with pytest.raises(InputError, match="too large to settle"):
        pay_of(Fraction(36)).exact(np.array([1, 2**59]), np.zeros(2, np.int32))


@pytest.mark.parametrize(("how", "plain"), [(np.add, sum), (np.minimum, min), (np.maximum, max)])
def test_runs_of_rows_are_reduced_one_by_one(how, plain):
    rng = np.random.default_rng(0)
    opens, values = np.append(True, rng.random(499) < 0.4), rng.integers(-99, 99, 500)
    runs = groupby(zip(np.cumsum(opens), values, strict=True), lambda pair: pair[0])
    expected = [plain(value for _, value in run) for _, run in runs]
    assert RowGroups.at(opens).reduce(how, values).tolist() == expected
