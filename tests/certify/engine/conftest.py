import sys
from itertools import count

import pytest

import certify
from certify.cli.common import parse_settings
from tests.reference import ROOT


@pytest.fixture
def force(tmp_path, monkeypatch):
    """Tests one of `tests.engines`. The table and the engine both take the `options`."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    numbers = count()

    def run(game, options=(), own=(), **more):
        run.out = tmp_path / f"out-{next(numbers)}"
        run.command = [sys.executable, "-m", "tests.engines", game, *options, *own]
        more = {"game": game, "rounds": 2000, "seed": "tests", "report": False, **more}
        settings = parse_settings(list(options))
        return certify.engine(run.command, settings=settings, out=run.out, **more).results

    return run
