"""An engine's report: what it shows, and how it replays."""

import hashlib
import json
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import certify
from tests import clusters
from tests.pdfs import text_of
from tests.reference import ROOT

pytestmark = pytest.mark.slow

ADAPTER = (
    "import runpy, sys; open('started', 'a'); runpy.run_module('tests.engines', {}, '__main__')"
)


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.chdir(tmp_path)
    Path("adapter.py").write_text(ADAPTER)
    return [sys.executable, "adapter.py", "sic-bo"]


def run(command, **more):
    more = {"rounds": 500, "seed": "tests", "report": False, "out": "out", **more}
    return certify.engine(command, game="sic-bo", **more)


def test_the_report_shows_the_fault_the_coverage_and_the_program(command):
    Path("lib").mkdir()
    Path("lib/game.jar").write_bytes(b"game")
    job = run([*command, "fault=double-loses-on-triple"], report=True, artifacts=["lib"])
    assert "A bet on double is paid too little when the dice are a triple" in text_of(job.report, 1)
    assert "The vendor's generator" in text_of(job.report, 1)
    whole = text_of(job.report).replace(" ", "")
    assert "Everyresult216216" in whole
    for content in (b"game", ADAPTER.encode()):
        assert hashlib.sha256(content).hexdigest() in whole
    assert "dice are a triple" in Path("out/findings.csv").read_text()


def test_a_replay_starts_only_the_command_that_it_is_given(cli, command):
    faulty = [*command, "fault=big-wins-on-triple"]
    report = run(faulty, report=True).report
    Path("started").unlink()
    for evidence in ("out", report):
        done = cli("replay", evidence)
        assert (done.returncode, "Give the command again" in done.stderr) == (2, True)
    assert cli("replay", "out", *faulty).returncode == 2
    assert not Path("started").exists()
    for evidence in ("out", report):
        assert cli("replay", evidence, "--", *faulty).returncode == 0
    assert (
        "verdict is fail, but the replay gives pass" in cli("replay", "out", "--", *command).stdout
    )


def test_a_replay_notices_changed_files_and_rounds(command):
    run(command)
    part = Path("out/rounds/random-000000.parquet")
    pq.write_table(pq.read_table(part), part, compression="gzip")
    assert certify.replay("out", command=command).differences == []
    pq.write_table(pq.read_table(part)[1:], part)
    Path("adapter.py").write_text(f"{ADAPTER}\n")
    assert certify.replay("out", command=command).differences == [
        "adapter.py is not the file that was tested",
        "rounds/random-000000.parquet holds other rounds",
    ]


def test_a_breakdown_replays(command):
    Path("adapter.py").write_text("import os, sys; sys.exit(f'process {os.getpid()} is lost')")
    assert "is lost" in text_of(run(command, report=True).report, 1)
    assert certify.replay("out", command=command).differences == []


def test_a_job_resumes_with_its_seed_and_its_finished_blocks(command):
    first = run(command, seed=None).results
    for name in ("results.json", "rounds/random-000000.parquet"):
        Path("out", name).unlink()
    kept = Path("out/rounds/forced-000000.parquet").stat().st_mtime_ns
    assert run(command, seed=None, resume=True).results.digest == first.digest
    assert Path("out/rounds/forced-000000.parquet").stat().st_mtime_ns == kept
    assert certify.replay("out", command=command).differences == []


def test_a_retest_needs_as_many_random_rounds(command):
    run([*command, "fault=big-wins-on-triple"])
    assert run(command, out="few", retest_of="out", rounds=5).results.verdict == "inconclusive"
    results = run(command, out="again", retest_of="few").results
    assert (results.verdict, results.earlier_attempts[0].verdict) == ("pass", "fail")


def test_a_dry_run_shows_a_request_and_starts_nothing(command):
    facts = dict(run(command, dry_run=True).items[0].facts)
    assert json.loads(facts["First request"])["deal"] == [1, 1, 1]
    assert [path.name for path in Path().iterdir()] == ["adapter.py"]


def test_a_cluster_gives_the_same_digest(command, tmp_path, monkeypatch):
    monkeypatch.setattr("certify.jobs.engine.RANDOM_ROUNDS", 100)
    with clusters.scheduler(tmp_path) as scheduler:
        address = scheduler.address
        with clusters.worker(address), clusters.worker(address):
            clusters.wait_for_workers(address, 2)
            theirs = run(command, scheduler=address).results
    assert (theirs.verdict, theirs.digest) == (
        "pass",
        run(command, out="here", workers=1).results.digest,
    )
    assert len(list(Path("out/rounds").glob("random-*"))) == 5
