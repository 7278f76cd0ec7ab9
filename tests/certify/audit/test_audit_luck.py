"""Rigging that picks its victims, and honest players who only look like victims."""

import csv
import random
import re
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest

import certify
from certify.jobs.audit.rtp.luck import sums
from certify.jobs.audit.rtp.risks import risks
from games.loading import shipped_table
from games.registry import compile_table
from reports.terminal import summary
from rng.stats.result import Result
from tests import dealers, logs
from tests.reference import DATA

pytestmark = pytest.mark.slow

RED = [pocket for pocket in range(37) if logs.ROULETTE[pocket]["red"][1]]


def spins(rounds, rigged=lambda row, rng: False, minutes=5, **columns):
    """Bets on red. Where `rigged` holds, a win becomes a loss."""
    rng, rows = random.Random("1"), []
    for number in range(rounds):
        row = {"round": number, "time": logs.START + timedelta(minutes=minutes * number)}
        row |= {"bet": "red", "stake": 10} | {k: make(number, rng) for k, make in columns.items()}
        pocket = rng.randrange(37)
        pocket = 2 if pocket in RED and rigged(row, rng) else pocket
        rows.append(row | {"result": pocket, "payout": 2 * row["stake"] * (pocket in RED)})
    return rows


def only(results, kind):
    (found,) = (each.message for each in results.findings if each.kind == kind)
    return found


@pytest.mark.parametrize("column", ["seat", "channel"])
def test_a_victim_is_named_with_the_dates_and_the_money(audit, column):
    labels = {column: lambda number, rng: f"P{number % 300}"}
    rows = spins(18_000, lambda row, rng: row[column] == "P7", **labels)
    # Sixty stakes of 10 on red are expected to return 600 * 36 / 37.
    assert only(audit(rows, "roulette"), "selective-rigging") == (
        f"The return is too low for {column} P7. In 60 rounds (2024-01-01 to 2024-03-02, "
        "UTC), 0.00 was paid on 600.00 staked, which is 583.78 less than expected."
    )
    assert audit(spins(18_000, **labels), "roulette").findings == []


def test_accounts_are_named_only_in_the_csv(audit):
    victims = {"=ann@example.com", "bob"}
    names = [*sorted(victims), *(f"user{n}" for n in range(48))]
    rows = spins(
        5000, lambda row, rng: row["account"] in victims, account=lambda n, _: names[n % 50]
    )
    results = audit(rows, "roulette", report=True)
    message = only(results, "selective-rigging")
    assert "1 other account" in message
    with (audit.out / "findings.csv").open(encoding="utf-8") as file:
        listed = {row["account"]: row["cause"][-10:] for row in csv.DictReader(file)}
    assert listed.keys() == {"'=ann@example.com", "bob"}
    assert re.search(r"account (\w{10})", message)[1] in listed.values()
    files = filter(Path.is_file, audit.out.rglob("*"))
    holders = [path.name for path in files if b"example.com" in path.read_bytes()]
    assert holders == ["findings.csv"]
    random.Random(1).shuffle(rows)
    again = audit(rows, "roulette")
    assert (again.digest, again.findings) == (results.digest, results.findings)


def test_an_account_is_followed_across_blocks(audit, monkeypatch):
    rows = spins(4000, lambda row, rng: row["account"] == 3, account=lambda n, _: n % 40)
    monkeypatch.setattr("certify.scratch.sorting.BLOCK_ROWS", 130)
    assert "In 100 rounds" in only(audit(rows, "roulette"), "selective-rigging")


@pytest.mark.parametrize(
    ("victims", "name"),
    [((200, 900), "stakes of 200 or more"), ((50,), "stakes of 50 to under 100")],
)
def test_rigged_stakes_are_named(audit, victims, name):
    def stake(number, rng):
        return {0: 50, 1: 50, 2: 200, 3: 900}.get(number % 200, rng.choice((10, 100)))

    rows = spins(8000, lambda row, rng: row["stake"] in victims, stake=stake)
    assert f"for {name}. In 80 rounds" in only(audit(rows, "roulette"), "selective-rigging")


def test_one_rigged_hour_is_dated(audit):
    start = logs.START + timedelta(days=3, hours=23, minutes=30)
    rows = spins(12_000, lambda row, _: start <= row["time"] < start + timedelta(hours=1), 0.5)
    assert "(2024-01-04 23:30 to 2024-01-05 00:29, UTC)" in only(
        audit(rows, "roulette"), "rtp-drift"
    )


def test_a_rigged_hour_of_every_night_is_named(audit):
    rows = spins(20_000, lambda row, rng: row["time"].hour == 3 and rng.random() < 0.4)
    assert "03:00 to 04:00 UTC, every day" in only(audit(rows, "roulette"), "rtp-drift")


def with_a_number(rows, number, stake=5):
    """Each spin also has a stake on one number."""
    side = {"bet": f"straight:{number}", "stake": stake}
    return rows + [row | side | {"payout": 36 * stake * (row["result"] == number)} for row in rows]


def test_side_bets_do_not_hide_a_player_who_never_wins(audit):
    rows = spins(3600, lambda row, _: row["seat"] == 7, seat=lambda n, _: n % 60)
    found = only(audit(with_a_number(rows, 1), "roulette"), "selective-rigging")
    assert re.search("for seat 7.*In 60 rounds", found)
    honest = spins(3600, seat=lambda n, _: n % 60)
    assert audit(with_a_number(honest, 1), "roulette").findings == []


def test_side_bets_that_outweigh_the_main_bet_do_not_hide_it(audit):
    """Red never wins for one seat. That never decides whether its round is won."""
    rows = spins(6000, lambda row, _: row["seat"] == 7, seat=lambda n, _: n % 60)
    found = only(audit(with_a_number(rows, 4, stake=50), "roulette"), "selective-rigging")
    # Each of 100 losses is 36 / 37 of a stake under the mean, and the variance is 1 - 1 / 37^2.
    assert found.startswith(
        "The main bet returns too little for seat 7: its luck is 9.7 standard deviations below"
    )


def test_many_small_wins_are_not_called_a_high_return(audit):
    """Seat 7 nets 1 on two dozens, and loses 29 otherwise. It never gets its number, 36."""
    rng, rows = random.Random("9"), []
    for number in range(12_000):
        pocket = rng.randrange(37)
        if number % 20 == 7:
            pocket = 30 if number % 200 == 7 else 1 + pocket % 24
        row = {"round": number, "seat": number % 20, "result": pocket}
        for name, stake in (("dozen:1", 10), ("dozen:2", 10), ("straight:36", 9)):
            rows.append(logs.bet(name, stake, logs.ROULETTE[pocket], **row))
    # 540 rounds are won and 60 lost, where each is won with a chance of 25 / 37.
    assert only(audit(rows, "roulette"), "selective-rigging").startswith(
        "Rounds end in a win too often for seat 7: the rounds won, less the rounds lost, are 269 "
        "more than expected."
    )


@pytest.mark.parametrize("shown", [True, False])
def test_a_player_who_covers_the_wheel_is_honest(audit, shown):
    rng, rows = random.Random("10"), []
    for number in range(3000):
        pocket = rng.randrange(37)
        row = {"round": number, "account": number % 100} | ({"result": pocket} if shown else {})
        rows += [logs.bet(f"straight:{n}", 1, logs.ROULETTE[pocket], **row) for n in range(37)]
    results = audit(rows, "roulette")
    assert results.findings == []
    assert "outside its tolerance" not in summary(results, "out", None)


def with_voids(is_void, cards_shown):
    """Baccarat with a bet on Small, which wins when a round has four cards."""
    rng, rows = random.Random("11"), []
    for number in range(6000):
        player, banker = dealers.baccarat_hands(iter(rng.sample(logs.DECK * 8, 6)))
        row = logs.bet("small", 10, dealers.baccarat_bets(player, banker), round=number, status="")
        if is_void(number, row):
            row |= {"status": "void", "payout": 10}
            player, banker = player[: cards_shown(number)], banker[: cards_shown(number)]
        rows.append(row | {"player": " ".join(player), "banker": " ".join(banker)})
    return rows


def test_rounds_that_are_voided_part_way_accuse_nobody(audit):
    results = audit(with_voids(lambda number, _: number % 20 == 0, lambda _: 2))
    assert results.findings == []
    assert any("only a part of their deal" in each for each in results.shortfalls)


def test_one_round_that_is_voided_part_way_does_not_excuse_voided_wins(audit):
    def is_void(number, row):
        return number == 0 or (number % 20 == 0 and float(row["payout"]) > 0)

    results = audit(with_voids(is_void, lambda number: 3 if number else 1))
    assert "selective-refund" in {each.kind for each in results.findings}


def test_side_bets_do_not_hide_a_rigged_ante(audit):
    """One seat in 40 never beats the dealer, and stakes ten times its ante on Pair Plus."""
    rng, rows = random.Random("8"), []
    for number in range(10_000):
        hand = rng.sample(logs.DECK, 3)
        others = [card for card in logs.DECK if card not in hand]
        dealers_hands = [rng.sample(others, 3) for _ in range(30 if number % 40 == 7 else 1)]
        dealer = max(dealers_hands, key=dealers.three_card_value)
        row = {"round": number, "seat": number % 40, "actions": "play"}
        row |= {"player": " ".join(hand), "dealer": " ".join(dealer)}
        settled = dealers.three_card_bets(hand, dealer, True)
        rows += [logs.bet("ante", 1, settled, **row), logs.bet("pair-plus", 10, settled, **row)]
    assert "for seat 7" in only(audit(rows, "three-card-poker"), "selective-rigging")


def test_newcomers_who_lose_are_found_though_no_account_stands_out(audit):
    rows = spins(
        8000,
        lambda row, rng: row["round"] % 8 == 0 and rng.random() < 0.4,
        account=lambda n, _: n // 8,
    )
    assert "first round" in only(audit(rows, "roulette"), "selective-rigging")


def test_a_wheel_that_cheats_everyone_is_not_called_selective(audit):
    rows = spins(8000, lambda row, rng: rng.random() < 0.2, account=lambda n, _: n % 3)
    kinds = {each.kind for each in audit(rows, "roulette").findings}
    assert ("rtp-drift" in kinds, "selective-rigging" in kinds) == (True, False)


@pytest.mark.parametrize("timed", ["%Y-%m-%d %H:%M:%S", "%Y-%m-%d"])
def test_a_crowd_that_doubles_up_and_leaves_after_a_win_is_honest(audit, timed):
    rng, rows, tries, session = random.Random("2"), [], 0, 0
    for number in range(4000):
        pocket, time = rng.randrange(37), logs.START + timedelta(minutes=7 * number)
        row = {"round": rng.randbytes(8).hex(), "time": time.strftime(timed), "result": pocket}
        for copier in range(5):
            account = f"{session}-{copier}"
            rows.append(logs.bet("red", 2**tries, logs.ROULETTE[pocket], account=account, **row))
        tries, session = (0, session + 1) if pocket in RED else (tries + 1, session)
    results = audit(rows, "roulette")
    assert {"luck-by-account", "luck-by-history"} <= {test.id for test in results.tests}
    assert results.findings == []


def test_a_ladders_step_is_the_sum_of_its_bets_as_one_risk():
    model = compile_table(shipped_table("roulette"))
    place = {each.bet: i for i, each in enumerate(model.settlements)}
    stake = np.array([3000, 1000])
    bets = {"round": np.zeros(2, np.int64), "time": np.zeros(2, np.int64), "residual": np.zeros(2)}
    bets |= {"bet": np.array([place["red"], place["black"]], np.uint8)}
    bets |= {"stake": stake, "staked": stake, "paid": stake}
    large, both = sums.accumulated(sums.by_group(risks(model), bets, np.arange(2), True)[1])
    assert large[sums.VARIANCE] == pytest.approx(np.var([6000] * 18 + [0] * 19))
    assert both[sums.VARIANCE] == pytest.approx(np.var([6000] * 18 + [2000] * 18 + [0]))
    assert (large[sums.ROUNDS], both[sums.ROUNDS]) == (1, 1)


def against_large_stakes(rigged, rounds=9000):
    """A player who never risks a bust. If rigged, the dealer busts less against 500."""
    rng, rows = random.Random("3"), []
    for number in range(rounds):
        stake = 500 if number % 8 == 0 else 10
        for _ in range(4 if rigged and stake == 500 else 1):
            shoe = iter(rng.sample(logs.DECK * 8, 30))
            ((first, hands, actions),), dealer = dealers.blackjack_hands(shoe, 1, logs.TIMID)
            if dealers.blackjack_total(dealer)[0] <= 21:
                break
        row = {"round": number, "player": " | ".join(" ".join(hand) for hand, _ in hands)}
        row |= {"dealer": " ".join(dealer), "actions": "".join(actions)}
        rows.append(
            logs.bet("main", stake, dealers.blackjack_bets(first, hands, dealer, "all"), **row)
        )
    return rows


def test_blackjacks_main_bet_is_judged_however_badly_it_is_played(audit):
    honest = audit(against_large_stakes(False), "blackjack")
    (money,) = honest.audit.money
    assert honest.findings == []
    assert money.settled.expected < money.best_play - 0.03
    assert honest.bets[0].observed.detectable_error
    rigged = audit(against_large_stakes(True), "blackjack")
    assert "stakes of 500" in only(rigged, "selective-rigging")


@pytest.mark.parametrize(
    ("game", "how"),
    [
        ("blackjack", {}),
        ("three-card-poker", {}),
        ("caribbean-stud", {}),
        ("caribbean-stud", {"up_card": False}),
    ],
)
def test_what_is_expected_of_poor_play_does_not_hang_on_the_cards(audit, game, how):
    """Luck takes up nearly all of the chance, so what is left is the cost of the mistakes."""
    (money,) = audit(logs.log(game, 5000, **how), game).audit.money
    assert money.best_play - 0.12 < money.settled.expected < money.best_play
    assert money.settled.low < money.settled.rtp < money.settled.high


def test_a_dealer_who_beats_only_bad_raises_is_found(audit):
    rng, rows = random.Random("4"), []
    for number in range(3000):
        hand, *others = (cards := rng.sample(logs.DECK, 12))[:3], cards[3:6], cards[6:9], cards[9:]
        bad = dealers.three_card_value(hand) < (0, [12])
        dealer = max(others, key=dealers.three_card_value) if bad else others[0]
        row = {"round": number, "player": " ".join(hand), "dealer": " ".join(dealer)}
        settled = dealers.three_card_bets(hand, dealer, True)
        rows.append(logs.bet("ante", 10, settled, actions="play", **row))
    results = audit(rows, "three-card-poker")
    assert [test.status for test in results.tests if test.id == "rtp"] == ["fail"]


def test_a_sorted_dealers_hand_accuses_nobody(audit):
    rows = logs.log("caribbean-stud", 6000)
    for row in rows:
        row["dealer"] = " ".join(sorted(row["dealer"].split(), key=logs.DECK.index, reverse=True))
    results = audit(rows, "caribbean-stud")
    assert results.findings == []
    assert any("look sorted" in sentence for sentence in results.not_covered)


def test_a_jackpot_that_is_never_won_by_those_who_stake_on_it_is_found(audit):
    rng, rows = random.Random("5"), []
    while len(rows) < 12_000:
        hand = rng.sample(logs.DECK, 6)
        row = {"round": len(rows), "player": " ".join(hand[:5]), "dealer": hand[5]}
        rows.append(row := row | {"actions": "fold", "bet": "ante", "stake": 5, "payout": 0})
        if dealers.stud_value(hand[:5])[0] < 5:
            rows.append(row | {"bet": "jackpot", "stake": 1})
    assert "with a jackpot bet" in only(audit(rows, "caribbean-stud"), "selective-rigging")


@pytest.mark.parametrize("account", ["", "house"])
def test_an_account_column_that_names_nobody_clears_no_retest(audit, account):
    failed = spins(3000, lambda row, _: row["account"] == 7, account=lambda n, _: n % 30)
    assert audit(failed, "roulette").verdict == "fail"
    rows = [row | {"round": f"b{row['round']}", "account": account} for row in failed]
    again = audit(rows[::-1][:2999], "roulette", retest_of=audit.out)
    assert any("luck-by-account test failed before" in each for each in again.shortfalls)
    assert any(each.startswith("Rigging by account") for each in again.not_covered)


def test_voids_that_cancel_are_found(audit):
    rows = spins(6000, account=lambda n, _: n % 10)
    for row in rows:
        void = row["account"] == (1 if row["payout"] else 2) and row["round"] % 40 < 10
        row |= {"status": "void", "payout": 10} if void else {"status": ""}
    results = audit(rows, "roulette")
    assert [test.status for test in results.tests if test.id == "refunded-bets"] == ["pass"]
    assert "For account" in only(results, "selective-refund")


def test_a_raise_above_the_players_own_usual_stake_is_a_group(audit):
    def stake(number, rng):
        return (10 + number % 50) * (3 if rng.random() < 0.01 else 2)

    rows = spins(
        9000,
        lambda row, _: row["stake"] > 2 * (10 + row["account"]),
        stake=stake,
        account=lambda n, _: n % 50,
    )
    assert "the player" in only(audit(rows, "roulette"), "selective-rigging")


def test_a_shoe_in_unknown_order_accuses_nobody(audit):
    rng, rows = random.Random("6"), []
    for shoe_number in range(5000):
        shoe = iter(logs.fair(rng, 1))
        while shoe.__length_hint__() > 25:
            ((first, hands, actions),), dealer = dealers.blackjack_hands(shoe, 1, logs.CHART)
            row = {"round": f"{rng.randbytes(8).hex()}z", "shoe": shoe_number + 1}
            row |= {"player": " | ".join(" ".join(hand) for hand, _ in hands)}
            row |= {"dealer": " ".join(dealer), "actions": "".join(actions)}
            rows.append(
                logs.bet("main", 5, dealers.blackjack_bets(first, hands, dealer, "all"), **row)
            )
    results = audit(rows, "blackjack", {"decks": 1, "bets": ["main"]})
    assert results.findings == []
    assert any("depth in the shoe" in sentence for sentence in results.not_covered)


def test_a_pattern_in_an_order_that_is_a_guess_neither_fails_nor_passes(audit):
    rng, rows, minute = random.Random("7"), [], 0
    for _ in range(20_000):
        pocket, time = rng.randrange(37), logs.START + timedelta(minutes=minute)
        row = {"round": f"{rng.randbytes(8).hex()}z", "time": time, "result": pocket}
        rows.append(logs.bet("red", 5, logs.ROULETTE[pocket], **row))
        minute += pocket in RED  # the player leaves after a win
    results = audit(rows, "roulette")
    assert results.findings == []
    assert any("order of the rounds" in each for each in results.shortfalls)


def test_bets_behind_a_seat_get_a_question(audit):
    rows = [row | {"account": who} for row in logs.log("blackjack", 5) for who in "ab"]
    with pytest.raises(certify.InputError, match="behind a seat"):
        audit(rows, "blackjack")


def test_the_terminal_says_what_was_not_covered(audit):
    text = summary(audit(spins(100), "roulette"), "out", None)
    assert "Rigging by account or channel: the log has no such column." in text
    assert "Whether the generator can be predicted" in text


def test_a_release_audit_is_replayed_without_the_columns_that_it_did_not_read():
    folder = DATA / "stored/audit-1-blackjack"
    replay = certify.replay(folder, inputs=[folder.with_suffix(".csv")])
    assert replay.differences == []
    assert any("added these tests" in note and "luck-by-stake" in note for note in replay.notes)


@pytest.mark.parametrize(("log_p", "verdict"), [(-30, "inconclusive"), (-300, "fail")])
def test_without_shoes_a_slight_shift_may_be_a_cut_cards(audit, monkeypatch, log_p, verdict):
    shifted = Result("log-ranks", 500_000, log_p, 80, expected=12, about="all cards")
    monkeypatch.setattr("certify.jobs.audit.deal.tests.card_tests", lambda *_: [shifted])
    log = "round,player,dealer,actions,bet,stake,payout\n1,Kc 9d,Ks 7h,S,main,10,20\n"
    results = audit(log, "blackjack", {"decks": 2, "bets": ["main"]})
    assert results.verdict == verdict
