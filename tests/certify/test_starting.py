"""What a small job loads, and what a first run compiles ahead."""

import json
import subprocess
import sys
import threading
import time
from functools import partial
from pathlib import Path

import pytest

import certify
from certify import precompiling
from certify.execution import connect
from certify.interrupts import stop_if_interrupted
from certify.precompiling import WarmUp
from games.registry import GAMES
from tests.reference import ROOT
from tests.seeds import unguessed_rng


def loaded_by(call):
    code = f"import json, sys, certify; {call}; print(json.dumps([*sys.modules]))"
    return set(json.loads(subprocess.check_output([sys.executable, "-c", code])))


def test_a_small_job_loads_no_cluster_no_compiler_and_no_other_game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    call = "certify.run(games='roulette', rounds=2000, seed='small', report=False)"
    loaded_by(call)  # compiles
    loaded = loaded_by(call)
    assert "games.roulette" in loaded
    assert not loaded & {
        "distributed",
        "numba.np.polynomial.polynomial_core",
        "games.baccarat",
        "games.slots",
    }
    assert "distributed" in loaded_by(call.replace("report=", "workers=1, report="))


def test_a_small_job_gives_the_results_of_a_cluster(tmp_path):
    spins = unguessed_rng(1).integers(37, size=5000)
    (path := tmp_path / "spins.txt").write_text("\n".join(map(str, spins)))
    small, clustered = (
        certify.verify(path, range="0..36", out=tmp_path / str(n), report=False, workers=n).results
        for n in (None, 2)
    )
    assert (small.digest, small.tests) == (clustered.digest, clustered.tests)


def test_a_small_job_stops_its_tasks_when_they_are_dropped():
    started = threading.Event()

    def endless():
        started.set()
        while True:
            stop_if_interrupted()
            time.sleep(0.001)

    with connect(None, None, is_small=True) as threads:
        wait = threads.start(endless, ())
        started.wait()
        threads.drop_tasks()
        with pytest.raises(certify.JobError, match="has stopped"):
            wait()
        assert [*threads.map(pow, ((n, 2) for n in range(50)))] == [n * n for n in range(50)]


def test_every_table_file_belongs_to_the_game_of_its_folder():
    files = {p.stem: p.parent.name for p in ROOT.glob("games/*/*.toml") if p.stem != "selftest"}
    folders = {name: game.rules.__module__.split(".")[1] for name, game in GAMES.shipped.items()}
    assert folders == files


@pytest.fixture
def cache(tmp_path, monkeypatch):
    (folder := tmp_path / "cache").mkdir()
    monkeypatch.setattr(precompiling, "folder_for", lambda package: folder)
    return folder


def test_warm_ups_are_done_from_the_last_in_another_process_and_only_once(tmp_path, cache):
    # The first can only succeed after the second.
    inner, outer = tmp_path / "outer/inner", tmp_path / "outer"
    warm_ups = [WarmUp("rng", each.name, partial(Path.mkdir, each)) for each in (inner, outer)]
    with precompiling.precompiling(warm_ups, spare_cores=1):
        deadline = time.monotonic() + 60
        while not inner.exists() and time.monotonic() < deadline:
            time.sleep(0.01)
    assert inner.exists()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("it was started again"))
        with precompiling.precompiling(warm_ups, spare_cores=1):
            pass


def test_a_job_that_fails_ends_its_warm_ups_and_will_need_them_again(cache, monkeypatch):
    started, start = [], precompiling._started
    monkeypatch.setattr(precompiling, "_started", lambda w: started.append(start(w)) or started[0])
    with (
        pytest.raises(KeyError),
        precompiling.precompiling([WarmUp("rng", "long", partial(time.sleep, 600))], 3),
    ):
        raise KeyError
    assert [each.returncode not in (None, 0) for each in started] == [True]
    assert [*cache.iterdir()] == []


def test_a_warm_up_ends_when_its_job_is_killed():
    process = precompiling._started([partial(time.sleep, 600)])
    process.stdin.close()  # as the system does for a process that has died
    assert process.wait(60) == 0
