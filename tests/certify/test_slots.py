"""A slot's PAR sheet, batch, replay and report."""

import hashlib
import io
import re

import numpy as np
import openpyxl
import pyarrow.parquet as pq
import pypdf
import pytest

import certify
from certify.jobs.selftest.trials import BatchTrial, judged_trial
from games import long_count
from tests import slot_dealer as dealer
from tests import slot_logs
from tests.slot_games import random_game

SLOT = slot_logs.shipped("slot")
ESTIMATE = {"method": "estimate", "estimate_rounds": 200_000}


def flags(settings, game="slot"):
    return [flag.message for flag in certify.theory(game, settings=settings).flags]


def test_the_workbook_holds_the_par_sheet_as_numbers(cli, tmp_path):
    game = random_game(0, "lines", "free spins") | {"title": "=1+1"}
    table = slot_logs.saved(game, tmp_path / "game.toml")
    assert cli("theory", "--table", table, "--workbook", "par.xlsx").returncode == 0
    summary = openpyxl.load_workbook(tmp_path / "par.xlsx")["Summary"]
    figures = {name: value for name, value, _ in summary.values}
    assert figures["RTP"] == pytest.approx(float(dealer.brute_force(game)["rtp"]), rel=1e-14)
    assert (summary["A1"].value, summary["A1"].data_type) == ("=1+1: Summary", "s")
    again = cli("theory", "--table", table, "--workbook", "par.xlsx")
    assert (again.returncode, "never overwritten" in again.stderr) == (2, True)


def test_declared_figures_are_held_to_their_last_digit(tmp_path):
    game = random_game(0, "lines", "free spins")
    plain, table = dealer.brute_force(game), slot_logs.saved(game, tmp_path / "game.toml")
    truths = {"rtp": plain["rtp"], "hit_rate": plain["hit_rate"], "sd": plain["variance"] ** 0.5}

    def mismatches(error):
        claims = {
            f"declared.spin.{key}": f"{truth + error:.3f}"
            if key == "sd"
            else f"{100 * (truth + error):.1f}%"
            for key, truth in zip(truths, map(float, truths.values()), strict=True)
        }
        found = certify.theory(table=table, settings=claims).flags
        return [each.message for each in found if each.kind == "declared-mismatch"]

    assert (len(mismatches(0)), len(mismatches(0.002))) == (0, 3)


def test_the_floor_holds_for_every_way_to_play():
    (message,) = flags({"buy.cost": 30})
    assert re.match(r"spin returns 57\.\d\d% with the feature bought, under the minimum", message)


def test_a_long_count_runs_on_the_cluster_with_progress(tmp_path, monkeypatch):
    game, stages = random_game(5, "clusters", "cascade"), []
    monkeypatch.setattr("certify.jobs.counting._WORTH_A_CLUSTER", 0)
    monkeypatch.setattr("games.slots.full_scan._SECONDS_A_BLOCK", 1e-6)
    monkeypatch.setattr(long_count, "_path", lambda key: None)
    table = slot_logs.saved(game, tmp_path / "game.toml")
    found = certify.theory(table=table, workers=2, progress=lambda *each: stages.append(each))
    assert found.table.par_sheet.rtp_fraction == str(dealer.brute_force(game)["rtp"])
    assert stages[-1][1] == stages[-1][2] == len(stages) - 1 > 2


def test_the_stored_stops_give_the_stored_wins(tmp_path, tables_only):
    job = certify.run(games="slot", rounds=3000, seed="s", out=tmp_path / "out", report=False)
    rounds = pq.read_table(tmp_path / "out/outcomes").to_pydict()
    for deal, win in zip(rounds["deal"], rounds["win"], strict=True):
        stops = iter(deal)
        assert dealer.play_round(SLOT, lambda _, stops=stops: next(stops)) == win
        assert next(stops, None) is None
    seen, wins = job.results.bets[0].observed, np.array(rounds["win"]) / 20
    assert (seen.rtp, seen.sd) == pytest.approx((wins.mean(), wins.std()))
    path = job.results.tables[0].convergence
    assert path.rtp == pytest.approx([wins[:count].mean() for count in path.rounds])
    assert certify.replay(tmp_path / "out").differences == []


@pytest.mark.parametrize("name", ["slot", "ways-slot", "cascade-slot"])
def test_a_replayed_round_draws_its_windows_and_lists_its_wins(cli, tmp_path, tables_only, name):
    certify.run(games=name, rounds=2000, seed="s", out=tmp_path / "out", report=False)
    rounds, game = pq.read_table(tmp_path / "out/outcomes").to_pylist(), slot_logs.shipped(name)
    for row in sorted(rounds, key=lambda row: len(row["deal"]))[-12:]:
        text = cli("replay", "out", "--round", row["round"]).stdout
        window = dealer.window_at(game, game["reels"], row["deal"][:5])
        drawn = [line.split() for line in text.splitlines()[3:][: game["rows"]]]
        assert drawn == [list(each) for each in zip(*window, strict=True)]
        amounts = re.findall(r"(?:pays|=|adds) ([\d,]+)", text)
        assert sum(int(each.replace(",", "")) for each in amounts) == row["win"]
        assert f"In all: {row['win']:,} credit" in text


@pytest.mark.parametrize(
    "rigged",
    [
        {"reels": [["J", *SLOT["reels"][0][1:]], *SLOT["reels"][1:]]},
        {"wild.multiplier": 1},
        {"free_spins.retrigger": False},
        {"weights": [[50] * (len(strip) - 1) + [45] for strip in SLOT["reels"]]},
    ],
    ids=["one stop", "no doubling", "no retrigger", "a rare stop"],
)
@pytest.mark.parametrize(
    "settings", [{}, ESTIMATE | {"estimate_rounds": 10**7}], ids=["counted", "estimated"]
)
def test_a_planted_fault_fails_a_batch(rigged, settings):
    assert SLOT["reels"][0][0] != "J"
    assert judged_trial(BatchTrial(("slot",), settings, rigged), "s", 10**6).verdict == "fail"


def test_a_batch_far_longer_than_its_estimate_lacks_only_the_top_award():
    judged = judged_trial(BatchTrial(("slot",), ESTIMATE), "s", 2 * 10**7)
    (lacking,) = judged.shortfalls
    assert (judged.verdict, judged.findings) == ("inconclusive", [])
    assert "never drew the top award" in lacking


def test_an_estimate_too_rough_for_the_floor_cannot_pass(tmp_path, tables_only):
    profile = tmp_path / "floor.toml"
    text = (slot_logs.ROOT / "certify/profiles/gli-19.toml").read_text()
    profile.write_text(re.sub(r"rtp_floor = .*", "rtp_floor = 0.94", text))
    more = {"settings": ESTIMATE, "profile": profile, "report": False, "out": tmp_path / "out"}
    results = certify.run(games="slot", seed="s", store="summary", **more).results
    assert (results.verdict, "It needs more rounds" in results.shortfalls[0]) == (
        "inconclusive",
        True,
    )


def test_a_vendors_bytes_can_drive_a_slot(tmp_path):
    (source := tmp_path / "bytes.bin").write_bytes(hashlib.shake_256(b"s").digest(300_000))
    job = certify.run(games="ways-slot", source=source, out=tmp_path / "out", report=False)
    assert (job.results.findings, job.results.tables[0].rounds > 10_000) == ([], True)


@pytest.mark.parametrize("settings", [{}, ESTIMATE], ids=["counted", "estimated"])
def test_the_pdf_has_the_par_sheet_and_marks_an_estimate(tmp_path, tables_only, settings):
    job = certify.run(games="slot", settings=settings, rounds=5000, seed="s", out=tmp_path / "out")
    pages = pypdf.PdfReader(io.BytesIO((tmp_path / "out/report.pdf").read_bytes())).pages
    first, *others = (page.extract_text() for page in pages)
    for title in ("PAR sheet", "Wins by size", "Share of RTP by symbol", "RTP by number of rounds"):
        assert title in " ".join(others)
    assert ("(estimate)" in first) == job.results.bets[0].estimated == bool(settings)
    assert ("Exact RTP" in " ".join([first, *others])) != bool(settings)


def test_an_estimate_allows_for_a_prize_that_it_never_drew(tmp_path, tables_only):
    game = {
        **{"game": "slot", "rows": 1, "cost": 1, "pays_by": "lines", "lines": [[0, 0, 0]]},
        **{"reels": [["A", "B", "J"]] * 3, "weights": [[600, 399, 1]] * 3},
        "pays": {"A": {"3": 4}, "J": {"3": 20_000_000}},
        "declared": {"spin": {"rtp": f"{4 * 0.6**3 + 0.02:.4f}"}},
    }
    table = slot_logs.saved(game | ESTIMATE, tmp_path / "game.toml")
    results = certify.run(tables=table, seed="s", out=tmp_path / "out", report=False).results
    assert (results.verdict, results.findings) == ("inconclusive", [])
    assert results.tables[0].par_sheet.top_award.credits == 20_000_000
    assert "never drew the top award" in results.shortfalls[-1]
