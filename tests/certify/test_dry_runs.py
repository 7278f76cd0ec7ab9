"""A dry run refuses what the real run would refuse, and writes nothing."""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import certify
from tests import labs
from tests.reference import ROOT

JOBS = {
    "run": partial(certify.run, games="roulette", rounds=1000),
    "verify": partial(certify.verify, np.arange(1000) % 6, range="0..5"),
    "audit": partial(certify.audit, ROOT / "examples/baccarat-log.csv", game="baccarat"),
    "engine": partial(certify.engine, [sys.executable, "-m", "tests.engines"], game="roulette"),
}
FAULTS = {
    "typo.toml.*labb": {"details": "typo.toml"},
    "absent.toml": {"details": "absent.toml"},
    "is in use": {"out": "used"},
    "cannot be written": {"out": "lab.toml/out"},
    "has no results.json": {"retest_of": "used"},
    "--workers must be": {"workers": 0},
    "--resume needs --out": {"resume": True},
    "that was `certify monitor`": {"retest_of": ROOT / "tests/data/stored/monitor-1"},
}


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("words", FAULTS)
def test_a_dry_run_refuses_it(job, words, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labs.set_up(tmp_path)
    Path("typo.toml").write_text('[labb]\nname = "L"')
    Path("used").mkdir()
    Path("used/notes.txt").touch()
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(certify.InputError, match=words):
        JOBS[job](dry_run=True, **FAULTS[words])
    assert sorted(tmp_path.rglob("*")) == before
