"""An audit takes the same path as the other jobs: integer tallies, kept block by block."""

import json
from pathlib import Path

import numpy as np
import pytest

import certify
from certify.jobs.audit.deal import block as deal
from certify.jobs.audit.settling import block as settling
from tests import logs

pytestmark = pytest.mark.slow


@pytest.fixture
def worked(monkeypatch, tmp_path):
    """The blocks that workers have really done, by stage."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("certify.scratch.sorting.BLOCK_ROWS", 500)
    done = []

    def counted(stage, function):
        return lambda *arguments: done.append(stage) or function(*arguments)

    monkeypatch.setattr(settling, "seat", counted("settling", settling.seat))
    monkeypatch.setattr(deal, "writable", counted("deal", deal.writable))
    return done


def write_log(game):
    rows = logs.log(game, 2000)
    for number, row in enumerate(rows):
        row["account"] = f"player {row['round'] % 9} {row.get('seat')}"
        if number % 700 == 0:
            row["payout"] = 12345
    logs.write(Path("log.csv"), rows)
    return {"logs": "log.csv", "game": game, "report": False, "workers": 1}


def stop_at(stage):
    def progress(name, done, total):
        if (name, done) == (stage, 1):
            raise KeyboardInterrupt

    return progress


def stored(folder):
    results = json.loads(Path(folder, "results.json").read_text())
    results = {k: v for k, v in results.items() if k not in ("id", "started", "finished")}
    return results, Path(folder, "findings.csv").read_text()


@pytest.mark.parametrize("game", ["baccarat", "blackjack", "caribbean-stud", "roulette"])
@pytest.mark.parametrize("stage", ["Settling the rounds", "Following the deal"])
def test_a_stopped_audit_goes_on_from_its_blocks(worked, game, stage):
    job = write_log(game)
    certify.audit(**job, out="whole")
    in_all = len(worked)
    with pytest.raises(KeyboardInterrupt):
        certify.audit(**job, out="stopped", progress=stop_at(stage))
    kept = len(list(Path("stopped/tallies/log").iterdir()))
    worked.clear()
    certify.audit(**job, out="stopped", resume=True)
    assert (kept >= 2, len(worked)) == (True, in_all - kept)
    assert stored("stopped") == stored("whole")
    assert not Path("stopped/work").exists()
    assert certify.replay("stopped", inputs="log.csv").differences == []


def test_a_block_whose_working_rows_are_damaged_is_done_again(worked):
    job = write_log("baccarat")
    certify.audit(**job, out="whole")
    with pytest.raises(KeyboardInterrupt):
        certify.audit(**job, out="stopped", progress=stop_at("Following the deal"))
    first, second = sorted(Path("stopped/work/log").glob("settling-*"))[:2]
    data = bytearray(first.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 400] = bytes([1]) * 400
    first.write_bytes(data)
    second.unlink()
    worked.clear()
    certify.audit(**job, out="stopped", resume=True)
    assert (worked.count("settling"), stored("stopped")) == (2, stored("whole"))


def test_its_tallies_hold_no_floats_and_a_replay_checks_them(worked):
    certify.audit(**write_log("blackjack"), out="out")
    files = sorted(Path("out/tallies/log").iterdir())
    types = {array.dtype for file in files for array in np.load(file).values()}
    assert not [each for each in types if "f" in each.str or "<f" in str(each.descr)]
    changed = dict(np.load(files[0]))
    changed["turnover/sums"]["digits"][0, 0, 1] += 10**6
    np.savez(files[0], **changed)
    (difference,) = certify.replay("out", inputs="log.csv").differences
    assert difference.endswith("deal-000000.npz differs in its turnover/sums")
