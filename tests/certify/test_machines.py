"""A lab's own machines: Windows, full disks, outages and other Pythons."""

import csv
import errno
import platform
import sys
from pathlib import Path

import fsspec
import pytest
from botocore.exceptions import EndpointConnectionError

import certify
from certify import locks
from certify.cli import common
from certify.cli.progress import _Pace
from certify.folder import Folder
from tests import clusters

OUTAGE = EndpointConnectionError(endpoint_url="http://store.invalid")


def test_a_file_url_keeps_its_drive():
    assert Folder.at("file:///C:/out").url == str(Path("C:/out").absolute())
    assert Folder.at("file:///lab/out").url == str(Path("/lab/out").absolute())


def test_no_argument_is_expanded_on_windows(cli, monkeypatch):
    told = {}
    monkeypatch.setattr("certify.cli.commands.app", lambda **options: told.update(options))
    cli("run", "--seed", "%PATH%*")
    assert told["windows_expand_args"] is False


def test_a_pipe_that_windows_calls_invalid_ends_quietly(tmp_path, monkeypatch):
    with (tmp_path / "out").open("w") as file:
        monkeypatch.setattr(sys, "stdout", file)
        with common.closed_pipe_ends_quietly():
            raise OSError(errno.EINVAL, "Invalid argument")
        with pytest.raises(OSError, match="full"), common.closed_pipe_ends_quietly():
            raise OSError(errno.ENOSPC, "full")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_temporary_folder_is_named(cli, tmp_path, monkeypatch):
    Path("dice.txt").write_text("1\n2\n3\n" * 9000)
    Path("scratch").mkdir()
    system = type(fsspec.filesystem("file"))
    opens = system.open

    def full_after_the_probe(self, path, mode="rb"):
        is_full = mode == "wb" and any(Path(path).parent.iterdir()) and "scratch" in path
        return Path("/dev/full").open("wb") if is_full else opens(self, path, mode)

    monkeypatch.setattr(system, "open", full_after_the_probe)
    done = cli("verify", "dice.txt", "--range=1..6", "--scratch=scratch")
    assert (done.returncode, "Traceback" in done.stderr) == (4, False)
    assert str(tmp_path / "scratch") in done.stderr


def test_an_outage_of_the_object_store_says_how_to_go_on(cli, monkeypatch, tables_only):
    def fails(*_):
        raise OUTAGE

    monkeypatch.setattr(Folder, "write_tally", fails)
    done = cli("run", "--game=roulette", "--rounds=1000", "--out=out")
    assert (done.returncode, "Traceback" in done.stderr) == (4, False)
    assert ("store.invalid" in done.stderr, "--resume" in done.stderr) == (True, True)


def test_a_lease_outlasts_an_outage(monkeypatch):
    monkeypatch.setattr(locks, "_BEAT", 0.02)
    store, outages = fsspec.filesystem("memory"), [OUTAGE] * 2
    with locks.lease(store, "/outage"):
        first, write = store.cat_file("/outage/.lock"), store.pipe_file

        def flaky(*arguments):
            if outages:
                raise outages.pop()
            write(*arguments)

        monkeypatch.setattr(store, "pipe_file", flaky)
        clusters.wait_for(lambda: store.cat_file("/outage/.lock") != first, 20)
    assert not outages


def test_a_worker_on_another_python_is_refused_before_any_code_is_sent(tmp_path, monkeypatch):
    monkeypatch.setattr("certify.cluster._PYTHON", "Python 3.99")
    words = f"has Python {platform.python_version()}, but this job needs Python 3.99"
    with pytest.raises(certify.JobError, match=words):
        certify.run(games="roulette", rounds=1000, out=tmp_path, workers=1)


def test_control_characters_are_spelt_out_in_a_csv_file(tmp_path):
    log = "round,result,bet,stake,payout\na\x1b[2J\u202eb,7,red,1,5\n"
    (tmp_path / "log.csv").write_text(log, encoding="utf-8")
    certify.audit(tmp_path / "log.csv", game="roulette", out=tmp_path / "out", report=False)
    with (tmp_path / "out/findings.csv").open(encoding="utf-8") as file:
        assert [row["round"] for row in csv.DictReader(file)] == [r"a\x1b[2J\u202eb"]


def test_the_time_left_leaves_out_the_wait_for_the_compiler():
    now = [0.0]
    pace = _Pace(lambda: now[0])
    shown = []
    for now[0], done in ((0, 0), (60, 1), (61, 2), (70, 11)):
        shown.append(pace.describe("Testing", done, 100))
    assert shown == ["", "1%", "2%", "11%, 1 blocks/s, 0:01:29 left"]


def test_no_time_left_is_given_until_the_pace_is_steady():
    """Each of the first five steps waits 10 s for the compiler. The rest take 1 s."""
    now = [0.0]
    pace = _Pace(lambda: now[0])
    given = {}
    for done in range(1, 1000):
        now[0] += 10 if done <= 5 else 1
        given[done] = pace.describe("Testing", done, 1000)
    assert [done for done in range(7, 100) if "left" in given[done]] == []
    assert given[400] == "40%, 1 blocks/s, 0:10:00 left"
