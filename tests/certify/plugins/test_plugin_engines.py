"""A plug-in's game gets its cases from its model."""

import sys

import pytest

import certify
from tests.reference import ROOT


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ([], None),
        (["fault=dont-pass-bars-2"], "dont-pass is paid wrongly when"),
        (["fault=craps-64-throws"], "too few values"),
    ],
)
def test_an_engine_of_the_example_game(example, monkeypatch, options, name):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    command = [sys.executable, "-m", "tests.engines", "craps", *options]
    results = certify.engine(command, game="craps", rounds=200, seed="tests", report=False).results
    assert results.verdict == ("fail" if name else "pass")
    assert not name or any(name in each.summary for each in results.engine.faults)
    assert all(rule.reached == rule.cases for rule in results.engine.rules)
