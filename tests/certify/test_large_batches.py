"""In a large batch, a worker adds up several blocks. Only the chart's points may differ."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import certify
from certify.errors import JobError
from certify.folder import Folder
from certify.jobs.run.blocks import PLAYING
from certify.jobs.run.sizes import blocks_to_merge, task_sizes
from certify.pipeline.blocks import TableBlock
from certify.pipeline.stores import FolderKeeper, FolderStore
from certify.pipeline.tallies import BlockTally
from games.loading import shipped_table

BATCH = {"rounds": 26_500, "seed": "large", "store": "summary", "report": False}


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch, tmp_path, tables_only):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("certify.jobs.run.sizes.BLOCK_ROWS", 1200)
    monkeypatch.setattr("certify.jobs.run.sizes._LEAST_TASKS", 4)


def without_chart(results):
    tables = [table.model_copy(update={"convergence": None}) for table in results.tables]
    return results.digest, results.tests, [bet.observed.counts for bet in results.bets], tables


@pytest.mark.parametrize(
    ("game", "settings"),
    [("roulette", {}), ("baccarat", {}), ("blackjack", {"seats": 3}), ("slot", {})],
)
def test_merged_blocks_give_what_single_blocks_do(game, settings, monkeypatch):
    merged = certify.run(games=game, settings=settings, out="merged", **BATCH).results
    monkeypatch.setattr("certify.jobs.run.sizes._MOST_MERGED", 1)
    single = certify.run(games=game, settings=settings, out="single", **BATCH).results
    assert without_chart(merged) == without_chart(single)
    assert len([*Path("merged").rglob("*.npz")]) == 5 < 23 <= len([*Path("single").rglob("*.npz")])
    one, other = (each.tables[0].convergence for each in (merged, single))
    points = dict(zip(other.rounds, other.rtp, strict=True))
    shared = [(n, rtp) for n, rtp in zip(one.rounds, one.rtp, strict=True) if n in points]
    assert len(shared) >= 4
    assert all(points[n] == pytest.approx(rtp) for n, rtp in shared)
    # Each is replayed by its own plan, whatever a new job would choose.
    assert certify.replay("merged").differences == []
    monkeypatch.setattr("certify.jobs.run.sizes._MOST_MERGED", 64)
    assert certify.replay("single").differences == []


def test_a_merged_batch_resumes_and_replays_by_sample():
    whole = certify.run(games="roulette", out="out", **BATCH).results
    assert certify.replay("out", sample=2).differences == []
    for name in ("results.json", "tallies/roulette/000010.npz"):
        Path("out", name).unlink()
    again = certify.run(games="roulette", out="out", resume=True, **BATCH).results
    assert (again.digest, again.tables) == (whole.digest, whole.tables)


def out_of_reach(folder):
    return "cannot reach it"


@pytest.mark.parametrize(("in_reach", "by_client"), [(True, 0), (False, 5)])
def test_the_client_stores_only_the_tallies_that_workers_cannot(in_reach, by_client, monkeypatch):
    stored, keep = [], FolderStore.keep
    monkeypatch.setattr(FolderStore, "keep", lambda *call: (stored.append(call), keep(*call)))
    if not in_reach:
        monkeypatch.setattr(Folder, "out_of_reach", out_of_reach)
    certify.run(games="roulette", out="out", workers=2, **BATCH)
    assert all(call[0].folder.mark for call in stored)
    assert (len(stored), len([*Path("out").rglob("*.npz")])) == (by_client, 5)
    assert certify.replay("out").differences == []


def test_a_worker_leaves_its_own_folder_at_the_same_path_alone():
    certify.run(games="roulette", out="theirs", **BATCH)
    Path("ours").mkdir()
    before = {path: path.read_bytes() for path in Path("theirs").rglob("*.npz")}
    with Folder.at("ours").marked() as ours:
        assert ours.out_of_reach() is None
        as_a_worker_sees_it = replace(ours, url=Folder.at("theirs").url)
        keeper = FolderKeeper(as_a_worker_sees_it, False, True)
        assert not keeper.keep_if_in_reach(TableBlock("roulette", 0), BlockTally())
        with pytest.raises(JobError, match="another folder at the same path"):
            PLAYING.do_and_keep(keeper, print, [])
    assert {path: path.read_bytes() for path in before} == before
    assert [*Path("ours").iterdir(), *Path("theirs").glob(".*.tmp")] == []


def test_stored_rounds_and_jackpots_keep_a_tally_for_each_block():
    certify.run(games=["roulette", "caribbean-stud"], out="both", **BATCH)
    certify.run(games="roulette", out="rounds", **BATCH | {"store": "rounds"})
    plans = [json.loads(Path(each, "plan.json").read_text()) for each in ("both", "rounds")]
    assert [each.get("merged_blocks") for each in plans] == [{"roulette": 5}, None]


def test_ten_trillion_rounds_leave_a_modest_number_of_files(monkeypatch):
    monkeypatch.undo()
    table = shipped_table("baccarat")
    tasks = list(task_sizes(table, 10**13 + 7, blocks_to_merge(table, 10**13 + 7)))
    assert (len(tasks), sum(rounds for _, rounds in tasks)) == (7813, 10**13 + 7)
