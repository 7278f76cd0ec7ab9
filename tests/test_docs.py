"""The docs' own code, run as written."""

import json
import re

import duckdb
import jsonschema
import pyarrow.parquet as pq
import pytest

import certify
from reports.pdf.methods import METHODS, RAW_METHODS
from reports.results import Results
from rng import raw
from rng.outcomes import CHECKS
from rng.predict import TESTS
from tests.reference import DATA, ROOT


def code_in(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)


def test_the_stream_can_be_rebuilt_from_its_page(tmp_path):
    (code,) = code_in("docs/stream.md", "python")
    assert not re.search(r"import (certify|games|rng|reports)", code)
    page = {}
    exec(code, page)
    games = ["baccarat", "roulette", "sic-bo"]
    certify.run(games=games, rounds=10_000_100, seed="demo", out=tmp_path, report=False)

    def deals(game, block):
        part = tmp_path / f"outcomes/game={game}/part-{block:06}.parquet"
        return pq.read_table(part, columns=["deal"])["deal"][:100].to_pylist()

    for block in (0, 1):
        below = page["stream"]("demo", "roulette", block)
        assert deals("roulette", block) == [bytes([below(37)]) for _ in range(100)]
        below = page["stream"]("demo", "sic-bo", block)
        assert deals("sic-bo", block) == [bytes(below(6) + 1 for _ in range(3)) for _ in range(100)]
        below, rounds = page["stream"]("demo", "baccarat", block), deals("baccarat", block)
        for shoe in (rounds[:60], rounds[60:]):
            dealt = b"".join(shoe).replace(b"\xff", b"")
            assert bytes(page["shuffle"](below, decks=8, depth=360)).startswith(dealt)


def test_the_duckdb_query_recomputes_every_rtp(tmp_path, monkeypatch):
    results = certify.run(rounds=50_000, seed="docs", out=tmp_path, report=False).results
    monkeypatch.chdir(tmp_path)
    (query,) = code_in("docs/output.md", "sql")
    theirs = {(game, bet): rtp for game, bet, rtp in duckdb.sql(query).fetchall()}
    ours = {(bet.game, bet.bet): bet.observed.rtp for bet in results.bets if not bet.jackpot}
    assert theirs == pytest.approx(ours, rel=1e-9)


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(code_in("docs/batches.md", "python")[0], {})
    assert capsys.readouterr().out.startswith("pass")


def test_the_published_schema_is_current_and_fits_real_results():
    schema = json.loads((ROOT / "docs/results.schema.json").read_text())
    assert schema == Results.model_json_schema(mode="serialization")
    stored = list(DATA.glob("stored/*/results.json"))
    assert stored
    for results in stored:
        jsonschema.validate(json.loads(results.read_text()), schema)


def test_every_test_is_described_in_the_report():
    words = raw.Words(3_000_000, 32)
    planned = {test for battery in raw.batteries(words, "standard") for test in battery.planned()}
    assert planned | {check.id for check in CHECKS} | set(TESTS) <= {*METHODS, *RAW_METHODS}
