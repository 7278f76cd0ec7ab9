import os
import subprocess
import sys

import pytest
from hypothesis import settings

# Set before Numba is imported: kernels do not check their subscripts unless told to.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["OPENBLAS_NUM_THREADS"] = "1"

settings.register_profile("steady", derandomize=True, deadline=None, database=None)
settings.load_profile("steady")


@pytest.fixture
def cli(tmp_path, monkeypatch, capsysbinary):
    """Runs a command as typed, in this process and in an empty folder."""
    from certify.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["certify", *map(str, words)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsysbinary.readouterr()
        done = subprocess.CompletedProcess(
            words, stop.value.code, out.decode("latin-1"), err.decode()
        )
        done.raw = out
        done.stdout = out.decode(errors="replace")
        return done

    return run


@pytest.fixture
def tables_only(monkeypatch):
    """Spares a batch the seconds that it takes to test its own generator."""
    monkeypatch.setattr("certify.jobs.run.own_output", lambda plan, scratch: [])
