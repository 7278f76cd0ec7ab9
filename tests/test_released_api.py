"""A program written against the first release keeps working. tests/data/released-api.json lists
what that release offered."""

import inspect
import json
import re

import pytest

import certify
from tests.reference import DATA

RELEASED = json.loads((DATA / "released-api.json").read_text())
PROGRAM = (DATA / "released_program.py").read_text()


@pytest.mark.parametrize(("name", "offered"), RELEASED["functions"].items())
def test_each_function_takes_the_arguments_that_it_took(name, offered):
    assert name in certify.__all__
    if inspect.isfunction(function := getattr(certify, name)):
        signature, positional = inspect.signature(function), offered["positional"]
        assert [*signature.parameters][: len(positional)] == positional
        assert set(offered["keywords"]) <= set(signature.parameters)


@pytest.mark.parametrize(("command", "flags"), RELEASED["commands"].items())
def test_each_command_takes_the_flags_that_it_took(cli, command, flags):
    assert set(flags) <= set(re.findall(r"--[a-z-]+", cli(command, "--help").stdout))


def test_a_program_prints_what_it_printed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(PROGRAM, {"LOG": DATA / "stored/audit-1.csv", "SPINS": DATA / "stored/verify-1.txt"})
    assert capsys.readouterr().out == (DATA / "released_program.txt").read_text()
