import hashlib
import json
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq
import pytest

import certify
from certify.jobs.run.assess import assess
from certify.jobs.run.blocks import Assignment, play_block
from certify.jobs.run.origins import Seeded
from certify.jobs.run.tally import TableTotal
from certify.profiles import load_profile
from games import poker
from games.baccarat import rules as baccarat
from games.blackjack import play as blackjack
from games.loading import shipped_table
from games.registry import compile_table
from rng import stream
from tests.reference import ROOT


@pytest.fixture
def batch(tmp_path, tables_only):
    def run(games, **options):
        out = tmp_path / str(len(list(tmp_path.iterdir())))
        options = {"seed": "test", "store": "summary", "report": False, "out": out} | options
        return certify.run(games=games, **options).results

    return run


def kinds(results):
    return {finding.kind for finding in results.findings}


def test_every_shipped_table_passes_and_leaves_its_evidence(cli, tmp_path):
    done = cli("run", "--seed", "test")
    assert (done.returncode, done.stdout[:4]) == (0, "PASS")
    (folder,) = (tmp_path / "runs").iterdir()
    assert str(folder / "report.pdf") in done.stdout
    results = json.loads((folder / "results.json").read_text())
    assert (results["schema"], results["verdict"], len(results["tables"])) == (1, "pass", 7)
    tables = {table["name"] for table in results["tables"]}
    assert {test["status"] for test in results["tests"] if test["part"] in tables} == {"pass"}
    assert len(results["data_sets"]) == 5
    assert json.loads((folder / "plan.json").read_text())["seed"] == "test"
    for table in results["tables"]:
        rows = pq.read_table(folder / "outcomes" / f"game={table['name']}")
        assert np.array_equal(rows["round"], np.arange(1, 1_000_001))
        assert (folder / "tallies" / table["name"] / "000000.npz").exists()


def test_too_few_rounds_are_inconclusive(cli):
    done = cli(
        "run", "--game", "roulette", "--rounds", "1e3", "--json", "--no-report", "--seed=test"
    )
    results = json.loads(done.stdout)
    assert (done.returncode, results["verdict"]) == (3, "inconclusive")
    assert "999,000 more" in results["shortfalls"][0]


def test_a_batch_with_no_seed_gets_a_new_one(cli):
    command = "run", "--game", "roulette", "--rounds", "10", "--json", "--no-report"
    first, second = (json.loads(cli(*command).stdout)["batch"]["seed"] for _ in range(2))
    assert (len(first), first != second) == (64, True)


def test_a_single_round_of_every_table_reaches_a_pdf(cli):
    done = cli("run", "--rounds", "1", "--seed", "test")
    assert (done.returncode, "report.pdf" in done.stdout) == (3, True)


def test_the_digest_is_that_of_the_stored_rows(tmp_path):
    settings = {"blackjack.seats": 2, "blackjack.cut_card": 312}
    job = certify.run(games=["sic-bo", "blackjack"], settings=settings, rounds=70_000, out=tmp_path)

    def sha(*pieces):
        return hashlib.sha256(b"".join(pieces)).digest()

    tables = []
    for name in ("blackjack", "sic-bo"):
        rows = pq.read_table(tmp_path / f"outcomes/game={name}", page_checksum_verification=True)
        deals = rows["deal"].to_pylist()
        lengths = bytes(map(len, deals)) if name == "blackjack" else b""
        tables.append(
            sha(
                sha(
                    sha(*deals),
                    sha(lengths),
                    sha(rows["outcome"].to_numpy().astype("<u2" if lengths else "u1").tobytes()),
                )
            )
        )
    assert job.results.digest == sha(*tables).hex()


def test_storage_and_other_tables_change_no_round(batch):
    alone = batch(["baccarat"], rounds=50_000, store="rounds")
    together = batch(["roulette", "baccarat"], rounds=50_000)
    assert alone.tables[0].digest == together.tables[1].digest
    assert alone.digest == batch(["baccarat"], rounds=50_000).digest
    assert alone.digest != batch(["baccarat"], rounds=50_000, seed="other").digest


def test_seven_seats_are_each_tested_and_a_cut_card_gives_an_estimate(batch):
    results = batch(["blackjack"], settings={"seats": 7, "cut_card": 312})
    assert results.verdict == "pass"
    assert results.tables[0].tested_rounds < results.tables[0].rounds == 10**6
    mains = [bet for bet in results.bets if bet.bet == "main"]
    assert [bet.seat for bet in mains] == [1, 2, 3, 4, 5, 6, 7]
    assert all(bet.all_rounds_rtp != bet.observed.rtp for bet in mains)


def test_the_jackpot_is_judged_on_hits_and_its_ledger_balances(batch):
    results = batch(["caribbean-stud"], settings={"seats": 2})
    book = results.tables[0].ledger
    assert (book.stakes, book.house) == (200_000_000, 20_000_000)
    assert (
        book.seed + book.top_ups + book.stakes
        == book.prizes + book.house + book.meter + book.reserve
    )
    assert {test.id for test in results.tests if "jackpot" in test.subject} == {"hit-count", "runs"}


def test_banker_drawing_on_four_against_a_ten_fails(batch, monkeypatch):
    honest = baccarat.banker_draws
    monkeypatch.setattr(
        baccarat,
        "banker_draws",
        lambda table, total, third: (total, third) == (4, 0) or honest(table, total, third),
    )
    results = batch(["baccarat"])
    assert (results.verdict, "frequency-mismatch" in kinds(results)) == ("fail", True)


def test_a_wheel_scaled_by_a_byte_modulo_37_fails(batch, monkeypatch):
    def by_modulo(read, shape, count):
        return (read(count) % 37).reshape(count, 1)

    flawed = replace(stream.GENERATORS["aes-256-ctr"], sampler=by_modulo)
    monkeypatch.setitem(stream.GENERATORS.shipped, "aes-256-ctr", flawed)
    results = batch(["roulette"])
    assert results.verdict == "fail"
    assert {"rtp-mismatch", "frequency-mismatch"} <= kinds(results)


def test_a_dealer_who_stands_on_soft_17_fails(batch, monkeypatch):
    monkeypatch.setattr(blackjack, "dealer_hits", lambda _, *hand: blackjack.best_total(*hand) < 17)
    results = batch(["blackjack"])
    assert (results.verdict, "frequency-mismatch" in kinds(results)) == ("fail", True)


def test_21_after_a_split_paid_as_blackjack_fails(batch, monkeypatch):
    monkeypatch.setattr(blackjack, "is_blackjack", lambda total, two, split: total == 21 and two)
    results = batch(["blackjack"])
    assert (results.verdict, "impossible-draw" in kinds(results)) == ("fail", True)


def test_five_high_not_counted_as_a_straight_fails(batch, monkeypatch):
    honest = poker.straight_top
    uncached = classmethod(poker.Ranking.of.__wrapped__)
    monkeypatch.setattr(poker.Ranking, "of", uncached)
    monkeypatch.setattr(poker, "straight_top", lambda hand: honest(hand) * (honest(hand) != 5))
    results = batch(["caribbean-stud"])
    assert (results.verdict, "frequency-mismatch" in kinds(results)) == ("fail", True)


def test_macaus_pays_fall_under_the_floor(cli):
    done = cli("run", "--table", ROOT / "examples/sic-bo-macau.toml", "--rounds", "1k", "--json")
    results = json.loads(done.stdout)
    assert done.returncode == 1
    low = {finding["bet"].partition(":")[0] for finding in results["findings"]}
    assert low == {"total", "double", "triple", "any-triple"}
    assert {finding["kind"] for finding in results["findings"]} == {"rtp-below-minimum"}
    assert {c["id"]: c["status"] for c in results["clauses"]}["4.7.1"] == "not-met"


@pytest.mark.parametrize(
    ("key", "claim", "mismatch"),
    [
        ("rtp", "0.9894", False),
        ("rtp", "0.99", False),
        ("rtp", "0.9900", True),
        ("rtp", "98.95%", True),
        ("rtp", "1", True),
        ("house_edge", "1.06%", False),
        ("house_edge", "0.0124", True),
    ],
)
def test_a_declared_figure_is_held_to_the_digits_given(cli, key, claim, mismatch):
    flags = f"--game baccarat --rounds 100 --seed s --no-report --set declared.banker.{key}={claim}"
    done = cli("run", *flags.split())
    assert (done.returncode, "declared-mismatch" in done.stdout) == (1 if mismatch else 3, mismatch)


def test_flags_override_the_plan(cli):
    plan = ROOT / "examples/plan.toml"
    flags = "--rounds 500 --set six-deck.pays.tie=7 --json --no-report"
    results = json.loads(cli("run", plan, *flags.split()).stdout)
    assert results["batch"]["seed"] == "acceptance 2026"
    assert {table["rounds"] for table in results["tables"]} == {500}
    tie = next(bet for bet in results["bets"] if (bet["game"], bet["bet"]) == ("six-deck", "tie"))
    assert (tie["outcomes"][0]["net"], tie["ways"]) == ("7", 312 * 311 * 310 * 309 * 308 * 307)


def test_a_url_serves_as_the_output_folder():
    import fsspec

    job = certify.run(games="roulette", rounds=10, out="memory://lab/batch", report=False)
    with fsspec.open(f"{job.folder}/outcomes/game=roulette/part-000000.parquet") as part:
        assert len(pq.read_table(part)) == 10


def test_a_second_run_compiles_nothing(tmp_path):
    def kernels_saved():
        command = [sys.executable, "-m", "certify", "run", "--rounds=2k", "--no-report"]
        environment = os.environ | {"NUMBA_DEBUG_CACHE": "1"}
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        return done.stdout.count("data saved"), done.stdout.count("data loaded")

    kernels_saved()
    saved, loaded = kernels_saved()
    assert (saved, loaded > 5) == (0, True)


def test_no_writable_cache_only_costs_time(tmp_path):
    (tmp_path / "file").touch()
    command = [sys.executable, "-m", "certify", "generate", "--range=1..6", "--draws=3"]
    environment = os.environ | {"CERTIFY_CACHE": str(tmp_path / "file/cache")}
    assert len(subprocess.check_output(command, env=environment).split()) == 3


def test_counts_and_sums_hold_at_ten_trillion_rounds():
    model = compile_table(shipped_table("caribbean-stud"))
    tally = TableTotal(model)
    tally.add(
        play_block(
            Assignment(model.table, model.theory.strategy, Seeded("philox", "s"), None), 0, 1000
        )
    )
    random = np.random.default_rng(1)
    counts = random.multinomial(10**13, model.probabilities)
    wins = model.wins @ counts / 1e13
    chances = model.by_score(model.probabilities)
    below = np.cumsum(chances) - chances
    turns = 1e13 * chances @ (below**2 + (1 - below - chances) ** 2)
    changes = (2e13 * wins * (1 - wins)).astype(np.int64)
    tally.tested = [
        replace(tally.tested[0], counts=counts, changes=changes, turns=np.array(int(turns)))
    ]
    tally.all_rounds[0] = counts
    tally.ledger.play(10**13 - 1000, [])
    part = assess(tally, load_profile("gli-19"))
    assert (part.facts, tally.ledger.stakes) == ([], 10**15)
    assert min(test.p_value for test in part.tests) > 1e-3


def test_a_dry_run_estimates_the_disk_and_precision_sets_the_rounds(cli, tmp_path):
    flags = ["--game=roulette", "--precision=0.5%", "--seed=s", "--json", "--no-report"]
    facts = dict(json.loads(cli("run", *flags, "--dry-run").stdout)["items"][0]["facts"])
    assert not list(tmp_path.iterdir())
    results = json.loads(cli("run", *flags, "--out=real").stdout)
    assert facts["Rounds"] == f"{results['tables'][0]['rounds']:,}"
    assert results["bets"][0]["observed"]["detectable_error"] == pytest.approx(0.005, rel=0.03)
    stored = sum(part.stat().st_size for part in tmp_path.glob("real/outcomes/*/*"))
    assert float(facts["Disk"].removesuffix("MB")) * 1e6 == pytest.approx(stored, rel=0.03)
