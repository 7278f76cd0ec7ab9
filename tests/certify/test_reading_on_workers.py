"""Workers read the input where they can, and the result is the same where they cannot."""

import io
import itertools
import logging
import random
import threading
from pathlib import Path

import duckdb
import fsspec
import numpy as np
import pyarrow as pa
import pytest

import certify
from certify.cluster import Cluster
from certify.execution import connect
from certify.inputs.checked import CheckedFile
from certify.scratch.files import File
from certify.scratch.workspace import workspace_for
from tests import clusters, logs

pytestmark = pytest.mark.slow

DICE = np.random.default_rng(5).integers(1, 7, (20_000, 2))
BYTES = np.random.default_rng(6).bytes(60_000)


@pytest.fixture
def jobs(tmp_path, monkeypatch):
    """Text, raw bytes and a log, each cut into several spans. Gives what each job found."""
    monkeypatch.setattr("certify.inputs.scanning.SPAN_BYTES", (9000, 9000))
    monkeypatch.setattr("certify.scratch.sorting.BLOCK_ROWS", 700)
    np.savetxt(text := tmp_path / "dice.csv", DICE, "%d", ",")
    (raw := tmp_path / "raw.bin").write_bytes(BYTES)
    rows = logs.log("baccarat", 900)
    rows[700]["payout"] = 12345
    log, numbers = (
        logs.write(tmp_path / "log.csv", random.Random(1).sample(rows, len(rows))),
        itertools.count(),
    )

    def run(**more):
        def options():
            return {"out": tmp_path / f"out-{next(numbers)}", "report": False, **more}

        done = [
            certify.verify(text, range="1..6", **options()),
            certify.verify(raw, **options()),
            certify.audit(log, game="baccarat", **options()),
        ]
        return [(j.results.digest, j.results.findings, len(j.results.tests)) for j in done]

    return run


def test_on_a_real_cluster_the_client_parses_nothing_and_a_worker_may_die(
    jobs, tmp_path, monkeypatch
):
    monkeypatch.setattr("certify.scratch.sorting.BLOCK_ROWS", 1 << 18)  # as the workers have it
    expected = jobs(workers=1)
    with (
        clusters.scheduler(tmp_path) as scheduler,
        clusters.worker(scheduler.address) as victim,
        clusters.worker(scheduler.address),
    ):
        clusters.wait_for_workers(scheduler.address, 2)

        def kill_half_way(stage, done, total):
            if stage.startswith("Reading") and 2 * done > total:
                victim.kill()

        for name in ("inputs.delimited.Delimited.batches", "scratch.spill.SpillFile.column"):
            monkeypatch.setattr(f"certify.{name}", None)
        monkeypatch.setattr("certify.pipeline.stores.FolderStore.keep", None)
        assert jobs(scheduler=scheduler.address, progress=kill_half_way) == expected
        assert victim.wait(10) != 0


def in_a_worker():
    return "Dask" in threading.current_thread().name


@pytest.mark.parametrize(
    ("hidden", "said"),
    [
        (["input"], "so this machine sends it"),
        (["scratch"], "name a folder or URL with --scratch"),
        (["input", "scratch"], "so this machine sends it"),
        (["out"], "so their tallies pass through this machine"),
    ],
)
def test_what_workers_cannot_reach_goes_through_the_client(jobs, monkeypatch, hidden, said):
    told = []
    monkeypatch.setattr(logging.getLogger("certify"), "warning", told.append)
    expected, read, ask = jobs(workers=2), File._read_into, Cluster.ask_all
    assert not told
    questions = {"input": "_size_and_start", "scratch": "_cannot_use", "out": "out_of_reach"}
    readers = set()

    def answers(executor, question):
        name = getattr(question, "func", question).__name__
        return ["no"] if name in map(questions.get, hidden) else ask(executor, question)

    def watched(file, buffer, start):
        if in_a_worker():
            readers.add("input" if isinstance(file, CheckedFile) else "scratch")
        return read(file, buffer, start)

    monkeypatch.setattr(Cluster, "ask_all", answers)
    monkeypatch.setattr(File, "_read_into", watched)
    assert jobs(workers=2) == expected
    assert said in " ".join(told)
    assert readers == {"input", "scratch"} - set(hidden)


@pytest.mark.parametrize("scratch", ["folder", "memory://scratch"])
def test_the_scratch_folder_can_be_named_and_is_left_empty(jobs, tmp_path, scratch):
    (folder := tmp_path / "folder").mkdir()
    url = str(folder) if scratch == "folder" else scratch
    system, path = fsspec.url_to_fs(url)
    held = []
    found = jobs(scratch=url, progress=lambda *_: held.append(len(system.find(path))))
    assert (found, max(held) > 10, system.find(path)) == (jobs(), True, [])
    with pytest.raises(certify.InputError, match=r"--scratch .* cannot be written"):
        jobs(scratch=folder / "missing")


def test_a_temporary_folder_that_workers_lack_gives_way_to_one_at_the_output(tmp_path, monkeypatch):
    answers = iter([["cannot use it"], [None]])
    monkeypatch.setattr(Cluster, "ask_all", lambda executor, question: next(answers))
    with connect(1, None) as cluster, workspace_for(cluster, None, f"{tmp_path}/a/b") as found:
        assert (found.shared, Path(found.scratch.url).parent) == (True, tmp_path)
    assert not list(tmp_path.iterdir())


def test_data_in_memory_has_the_digest_of_the_same_values_in_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def verified(data, **more):
        return certify.verify(data, report=False, workers=1, **more)

    np.savetxt("dice.csv", DICE, "%d", ",")
    np.save("dice.npy", DICE)
    Path("raw.bin").write_bytes(BYTES)
    table, text = pa.table({"d1": DICE[:, 0], "d2": DICE[:, 1]}), Path("dice.csv").read_bytes()
    frames = [table, table.to_batches()[0], duckdb.from_arrow(table), pa.array(DICE.tolist())]
    arrays = [DICE, np.asfortranarray(DICE), DICE.astype(object), "dice.npy"]
    expected = verified("dice.csv", range="1..6").results.digest
    for data in (*frames, *arrays, text, io.BytesIO(text)):
        assert verified(data, range="1..6").results.digest == expected
    expected = verified("raw.bin").results.digest
    for data in (BYTES, bytearray(BYTES), np.frombuffer(BYTES, "<u4")):
        assert verified(data).results.digest == expected
    job = verified(table, range="1..6")
    assert job.results.data_sets[0].name == "<data frame>"
    in_parts = pa.concat_tables([table[:7], table[7:]])
    assert certify.replay(job.folder, inputs=in_parts).differences == []
    assert certify.replay(job.folder, inputs=table[1:]).differences != []


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (io.StringIO("1\n2\n"), "opened as text"),
        ([1, 2, 3], "cannot be of type int"),
        (np.zeros((2, 2, 2)), "must be a list or rows of numbers"),
        (np.ma.masked_equal([1, 2, 3, 2], 3), "row 3: there is no value"),
    ],
)
def test_data_in_memory_that_cannot_be_used(data, message):
    with pytest.raises(certify.InputError, match=message):
        certify.verify(data, range="1..6", dry_run=True)
