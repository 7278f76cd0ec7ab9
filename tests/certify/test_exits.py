"""Exit 1 only ever means FAIL, and Ctrl-C always stops a job."""

import asyncio
import errno
import os
import signal
import subprocess
import sys

import pytest
import typer

import certify

CERTIFY = [sys.executable, "-m", "certify"]


@pytest.mark.parametrize(
    "error",
    [
        EOFError(),
        typer.Abort(),
        BrokenPipeError(errno.EPIPE, "Broken pipe"),
        MemoryError(),
        ImportError("no such library"),
        SystemExit(1),
        SystemExit("a library's last words"),
        asyncio.CancelledError(),
    ],
    ids=repr,
)
def test_no_error_is_a_fail(cli, monkeypatch, error):
    def broken(*arguments, **keywords):
        raise error

    monkeypatch.setattr(certify, "theory", broken, raising=False)
    done = cli("theory", "roulette")
    assert (done.returncode, "certify: " in done.stderr) == (4, True)


def test_a_broken_installation_is_no_fail(tmp_path):
    (tmp_path / "typer.py").write_text("raise ImportError('half installed')")
    path = os.pathsep.join([str(tmp_path), *sys.path])
    done = subprocess.run(CERTIFY, env=os.environ | {"PYTHONPATH": path}, capture_output=True)
    assert (done.returncode, b"half installed" in done.stderr) == (4, True)


@pytest.mark.parametrize(("words", "code"), [("--help", 4), ("nonsense", 4), ("tables none", 2)])
def test_closed_pipes_are_no_fail(words, code):
    unread, pipe = os.pipe()
    os.close(unread)
    done = subprocess.run([*CERTIFY, *words.split()], stdout=pipe, stderr=pipe)
    os.close(pipe)
    assert done.returncode == code


class InterruptedFinalizer:
    """Python drops an exception that is raised here, as in Dask's `Future.__del__`."""

    def __del__(self):
        signal.raise_signal(signal.SIGINT)


@pytest.fixture
def ctrl_c():
    # A shell starts background jobs deaf to Ctrl-C.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


@pytest.mark.parametrize("stage", ["Playing", "Judging"])
def test_ctrl_c_in_a_finalizer_stops_the_job(ctrl_c, tables_only, tmp_path, stage):
    stages = []

    def progress(now, done, total):
        stages.append(now)
        if now == stage:
            InterruptedFinalizer()

    job = {"games": "roulette", "rounds": 1000, "out": tmp_path, "report": False}
    with pytest.raises(KeyboardInterrupt) as stop:
        certify.run(**job, progress=progress)
    assert (stages[-1], "--resume" in stop.value.__notes__[0]) == (stage, True)
    assert not (tmp_path / "results.json").exists()
    assert certify.run(**job, resume=True).results.tables[0].rounds == 1000


def test_ctrl_c_that_a_library_turns_into_another_error_exits_130(ctrl_c, cli, monkeypatch):
    def disguised(*arguments, **keywords):
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            raise SystemError("returned a result with an exception set") from None

    monkeypatch.setattr(certify, "theory", disguised, raising=False)
    assert cli("theory", "roulette").returncode == 130
