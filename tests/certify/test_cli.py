import hashlib
import json
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

import certify

CERTIFY = [sys.executable, "-m", "certify"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("run --game bacarat", "unknown game 'bacarat'. Did you mean baccarat?"),
        ("run --generator dice", "unknown generator 'dice'"),
        ("run --game roulette --set wheels=2", "unknown key wheels"),
        ("run --game baccarat --set pays.tie=-8", "pays.tie = -8: cannot be negative"),
        ("run --game baccarat --set decks", "KEY=VALUE"),
        ("run --set decks=6", "baccarat.decks=6"),
        ("run --game blackjack --set seats=8", "seats = 8"),
        ("run --game roulette --game roulette", "two tables are named roulette"),
        ("run --rounds 0", "rounds must be from 1"),
        ("run --rounds 1.5", "not a count"),
        ("run --rounds 1.000", "not a count"),
        ("run --store all", "unknown store"),
        ("run --seed=", "seed"),
        ("run --profile nowhere", "unknown profile"),
        ("run --workers 0", "--workers"),
        ("run --workers 2 --scheduler tcp://127.0.0.1:1", "--workers"),
        ("run broken.toml", "broken.toml is not valid TOML: Invalid value (at line 2"),
        ("run --table broken.toml", "broken.toml is not valid TOML"),
        ("run --table absent.toml", "absent.toml cannot be read"),
        ("run misspelt.toml", "unknown key round. Did you mean rounds?"),
        ("run --out .", "is in use"),
        ("run --out broken.toml", "is a file"),
        ("run --resume", "--resume needs --out"),
        ("run --rounds 1e15", "--store summary"),
        ("run --out s3://key:secret@bucket/x", "credentials"),
        ("run --details broken.toml", "not valid TOML"),
        ("run --precision 1% --rounds 5", "--precision"),
        ("verify", "name the files"),
        ("verify absent.bin", "absent.bin"),
        ("verify broken.toml --range 5", "not valid TOML"),
        ("verify x --range 0..2 --weights 1,2", "--weights"),
        ("verify x --nist serial_m=99", "serial_m"),
        ("report .", "no results.json"),
        ("replay .", "no results.json"),
        ("replay broken.toml", "neither"),
        ("run --out broken.toml/below", "cannot be written"),
        ("theory", "name either"),
        ("theory poker", "unknown game"),
        ("generate", "--bytes N"),
        ("generate --bytes 5 --draws 5", "--bytes N"),
        ("generate --range 6..1 --draws 5", "LO..HI"),
        ("generate --range 1..6 --draws 5 --per-draw 7 --no-replacement", "--per-draw"),
    ],
)
def test_bad_input_gets_one_message_and_touches_nothing(cli, tmp_path, command, words):
    files = {"broken.toml": "seed = 1\nrounds = = 2", "misspelt.toml": "round = 5"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = cli(*command.split())
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert words in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_a_crash_is_never_a_fail(cli, monkeypatch):
    monkeypatch.setattr(certify, "theory", lambda *args, **kwargs: 1 / 0, raising=False)
    assert cli("theory", "roulette").returncode == 4


def test_help_imports_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "certify", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "numba", "scipy", "pyarrow", "distributed", "pydantic"}


def test_a_copied_table_has_its_own_theory(cli, tmp_path):
    text = cli("tables", "roulette").stdout.replace("straight = 35", "straight = 36")
    (tmp_path / "fair.toml").write_text(text)
    bets = json.loads(cli("theory", "--table", "fair.toml", "--json").stdout)["bets"]
    assert {bet["rtp"] for bet in bets if bet["bet"].startswith("straight")} == {1}


def test_theory_shows_the_strategy_chart(cli):
    rows = [line.split() for line in cli("theory", "blackjack").stdout.splitlines()]
    assert ["9-9", *"PPPPP-PP--"] in rows


def test_generated_bytes_are_the_ciphers(cli):
    key = hashlib.sha256(b"certify stream 1\ngenerate\n0\nabc").digest()
    expected = (
        Cipher(algorithms.AES(key), modes.CTR(bytes(16))).encryptor().update(bytes(3_000_001))
    )
    assert cli("generate", "--seed", "abc", "--bytes", "3_000_001").raw == expected


@pytest.mark.parametrize(("low", "high"), [(1, 6), (-3, 2), (2**70, 2**70 + 5)])
def test_generated_draws_keep_to_their_shape(cli, low, high):
    done = cli(
        "generate", f"--range={low}..{high}", "--draws=50", "--per-draw=6", "--no-replacement"
    )
    draws = [list(map(int, line.split())) for line in done.stdout.splitlines()]
    assert [sorted(draw) for draw in draws] == [list(range(low, high + 1))] * 50
    assert done.stderr.startswith("seed: ")


@pytest.mark.parametrize("what", ["--bytes 1T", "--range 0..36 --draws 1T"])
def test_generate_ends_quietly_on_a_closed_pipe(what):
    command = [*CERTIFY, "generate", "--seed=s", *what.split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
