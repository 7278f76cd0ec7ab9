"""A retest must hold the item that failed, in the same shape."""

from itertools import count

import numpy as np
import pytest

import certify
from tests import logs
from tests.seeds import unguessed_rng

SMALL = """title = "T"
source = "S"
rtp_floor = 0.75
minimum = { rounds = 1000, log_rounds = 100, raw_bits = 1000, values = 1000, hits_per_value = 1 }
"""


@pytest.fixture
def attempt(tmp_path):
    """Runs a job in a new folder, as a retest of the job given as `of`."""
    numbers = count()
    (tmp_path / "small.toml").write_text(SMALL)

    def run(job, *first, of=None, **flags):
        out, profile = tmp_path / f"out-{next(numbers)}", tmp_path / "small.toml"
        earlier = of and of.folder
        return job(*first, out=out, profile=profile, report=False, retest_of=earlier, **flags)

    return run


@pytest.fixture
def draws(tmp_path):
    """A new file of values from 0 up, which are fair unless chances are given."""
    seeds = count(70)

    def write(size=6, shape=20_000, chances=None):
        seed = next(seeds)
        values = unguessed_rng(seed).choice(size, shape, p=chances)
        np.savetxt(tmp_path / f"{seed}.txt", values, "%d")
        return tmp_path / f"{seed}.txt"

    return write


LOADED = [0.25, 0.15, 0.15, 0.15, 0.15, 0.15]


def verdict(job):
    return job.results.verdict


def assert_judged_as_any_job(attempt, dice, failed):
    alone, retest = (attempt(certify.verify, dice, range="0..5", of=of) for of in (None, failed))
    assert (verdict(retest), retest.results.tests) == (verdict(alone), alone.results.tests)
    assert not [each for each in retest.results.shortfalls if "failed" in each]
    assert [each.id for each in retest.results.earlier_attempts] == [failed.results.id]


def test_other_draws_are_no_retest_of_a_loaded_die(attempt, draws, tmp_path):
    failed = attempt(certify.verify, [draws(), draws(chances=LOADED)], range="0..5")
    (tmp_path / "raw.bin").write_bytes(np.random.default_rng(1).bytes(1000))
    for file, flags, words in (
        (draws(2), {"range": "0..1"}, r"range is 0\.\.1, not 0\.\.5"),
        (draws(shape=(10_000, 2)), {"range": "0..5", "per_draw": 2}, "per_draw is 2, not 1"),
        (draws(chances=LOADED), {"range": "0..5", "weights": LOADED}, "weights"),
        (tmp_path / "raw.bin", {}, "kind is raw, not draws"),
    ):
        with pytest.raises(certify.InputError, match=rf"71\.txt failed.*{words}"):
            attempt(certify.verify, file, **flags, of=failed)
    with pytest.raises(certify.InputError, match="that was `certify verify`"):
        attempt(certify.run, games="sic-bo", rounds=1000, of=failed)
    assert [path.name for path in tmp_path.glob("out-*")] == ["out-0"]
    assert verdict(attempt(certify.verify, draws(), range="0..5", of=failed)) == "pass"


def test_the_failed_data_in_reverse_is_no_new_data(attempt):
    spins = np.random.default_rng(5).integers(0, 37, 20_000)
    spins[:500] = 7
    failed = attempt(certify.verify, spins, range="0..36")
    with pytest.raises(certify.InputError, match="A retest needs new"):
        attempt(certify.verify, spins[:500:-1], range="0..36", of=failed)


def test_sorting_or_replacing_makes_another_shape(attempt, tmp_path):
    rng, flags = np.random.default_rng(2), {"range": "0..9", "no_replacement": True}
    for name in ("stuck", "plain", "sorted"):
        rows = np.array([rng.permutation(10)[:3] for _ in range(2000)])
        rows[: 600 if name == "stuck" else 0] = [7, 1, 4]
        np.savetxt(tmp_path / name, np.sort(rows) if name == "sorted" else rows, "%d")
    failed = attempt(certify.verify, tmp_path / "stuck", **flags)
    with pytest.raises(certify.InputError, match="sorted is true"):
        attempt(certify.verify, tmp_path / "sorted", **flags, of=failed)
    with pytest.raises(certify.InputError, match="replacement is true"):
        attempt(certify.verify, tmp_path / "plain", range="0..9", with_replacement=True, of=failed)


def test_each_failed_data_set_needs_one_of_its_own(attempt, draws):
    failed = attempt(certify.verify, [draws(chances=LOADED) for _ in "ab"], range="0..5")
    with pytest.raises(certify.InputError, match="Nothing is left"):
        attempt(certify.verify, draws(), range="0..5", of=failed)


def test_a_range_that_was_read_off_the_data_may_be_declared(attempt, draws):
    failed = attempt(certify.verify, draws(5, chances=[0.4, 0.15, 0.15, 0.15, 0.15]))
    with pytest.raises(certify.InputError, match="range"):
        attempt(certify.verify, draws(50), range="0..49", of=failed)
    assert_judged_as_any_job(attempt, draws(), failed)


def test_too_little_data_hands_the_item_on_to_the_next_attempt(attempt, draws):
    failed = attempt(certify.verify, draws(shape=40_000, chances=LOADED), range="0..5")
    short = draws()
    assert verdict(attempt(certify.verify, short, range="0..5")) == "pass"
    second = attempt(certify.verify, short, range="0..5", of=failed)
    assert "40,000 against 20,000" in second.results.shortfalls[0]
    assert certify.replay(second.folder, inputs=short).differences == []
    with pytest.raises(certify.InputError, match="range"):
        attempt(certify.verify, draws(2), range="0..1", of=second)
    third = attempt(certify.verify, draws(), range="0..5", of=second)
    fourth = attempt(certify.verify, draws(shape=40_000), range="0..5", of=third)
    assert list(map(verdict, (second, third, fourth))) == ["inconclusive", "inconclusive", "pass"]


def test_raw_output_needs_the_same_battery(attempt, tmp_path):
    rng = np.random.default_rng(3)
    (tmp_path / "stuck.bin").write_bytes((rng.integers(256, size=20_000, dtype="u1") | 1).data)
    (tmp_path / "fair.bin").write_bytes(rng.bytes(20_000))
    failed = attempt(certify.verify, tmp_path / "stuck.bin")
    for flags in ({"battery": "nist"}, {"nist": {"serial_m": 2}}, {"bits": 8}):
        with pytest.raises(certify.InputError, match="same shape"):
            attempt(certify.verify, tmp_path / "fair.bin", **flags, of=failed)
    assert verdict(attempt(certify.verify, tmp_path / "fair.bin", of=failed)) == "pass"


def test_a_table_is_retested_with_its_pays_corrected(attempt, tables_only):
    batch = {"games": "baccarat", "rounds": 2000, "store": "summary"}
    failed = attempt(certify.run, **batch, seed="a", settings={"pays.tie": 5})
    assert [finding.bet for finding in failed.results.findings] == ["tie"]
    for change, words in (
        ({"games": "roulette"}, "game is roulette"),
        ({"games": "roulette", "settings": {"name": "baccarat"}}, "game is roulette"),
        ({"settings": {"bets": ["banker"]}}, "no tie bet"),
        ({"settings": {"decks": 6}}, "decks is 6"),
    ):
        with pytest.raises(certify.InputError, match=words):
            attempt(certify.run, **batch | change, seed="b", of=failed)
    assert verdict(attempt(certify.run, **batch, seed="b", of=failed)) == "pass"


def test_our_generator_cannot_clear_a_vendors_bytes(attempt, tmp_path, tables_only):
    rng, batch = np.random.default_rng(4), {"games": "roulette", "rounds": 5000}
    (tmp_path / "low.bin").write_bytes(rng.integers(128, 256, 20_000, dtype="u1").data)
    (tmp_path / "fair.bin").write_bytes(rng.bytes(20_000))
    failed = attempt(certify.run, **batch, source=tmp_path / "low.bin")
    with pytest.raises(certify.InputError, match="source bytes failed"):
        attempt(certify.run, **batch, of=failed)
    assert verdict(attempt(certify.run, **batch, source=tmp_path / "fair.bin", of=failed)) == "pass"


def test_a_profile_may_gain_clauses_but_not_a_lower_bar(attempt, draws, tmp_path):
    failed = attempt(certify.verify, draws(chances=LOADED), range="0..5")
    (tmp_path / "small.toml").write_text(f"level = 0.0001\n{SMALL}")
    with pytest.raises(certify.InputError, match="same profile"):
        attempt(certify.verify, draws(), range="0..5", of=failed)
    clause = '[[clauses]]\nid = "1"\nrequirement = "R"\nbasis = "read"\nabout = "other"'
    (tmp_path / "small.toml").write_text(SMALL + clause)
    assert_judged_as_any_job(attempt, draws(), failed)


def test_a_log_must_keep_its_columns_and_the_bet_that_failed(attempt, tmp_path):
    def log(seed, bets, straight=36):
        rows = [
            {"round": f"{seed}-{number}", "channel": "web", "result": pocket, "bet": bet}
            | {"stake": 1, "payout": straight * (pocket == int(bet.rpartition("-")[2]))}
            for number, pocket in enumerate(unguessed_rng(seed).integers(37, size=600))
            for bet in bets
        ]
        logs.write(tmp_path / f"{seed}.csv", rows)
        return tmp_path / f"{seed}.csv"

    failed = attempt(certify.audit, log(1, ["straight-7"], 34), game="roulette")
    fixed = log(2, ["straight-7"])
    with pytest.raises(certify.InputError, match="no channel column"):
        attempt(certify.audit, fixed, game="roulette", mapping={"channel": ""}, of=failed)
    other_bet = attempt(certify.audit, log(3, ["straight-8"]), game="roulette", of=failed)
    assert "straight:7 bet failed before" in other_bet.results.shortfalls[0]
    assert verdict(attempt(certify.audit, fixed, game="roulette", of=other_bet)) == "pass"
