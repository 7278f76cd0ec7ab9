"""Where files come from: folders, archives, standard input, URLs, and the public samples."""

import base64
import contextlib
import functools
import gzip
import hashlib
import http.server
import io
import sys
import tarfile
import threading
import time
from pathlib import Path

import fsspec
import numpy as np
import pytest
from scipy.stats import chisquare

from certify.errors import InputError
from certify.inputs import Hints
from tests.certify.inputs.savers import data_sets_at, xlsx, zipped
from tests.reference import ROOT

SAMPLES = ROOT.parent / "shared" / "samples"
needs_samples = pytest.mark.skipif(not SAMPLES.is_dir(), reason="the public samples are absent")


def contents(sets):
    return [(Path(d.name).name, (d.rows.read(0, d.count).ravel() + d.low).tolist()) for d in sets]


def test_checksums_and_progress_are_of_the_file_as_sent(tmp_path):
    sent, steps = gzip.compress(b"1\n2\n3\n"), []
    (tmp_path / "a.gz").write_bytes(sent)
    hints = Hints(checksums=("sha1", "md5"))
    (data,) = data_sets_at(
        str(tmp_path / "a.gz"), hints, tmp_path, lambda *step: steps.append(step)
    )
    assert data.checksums == {
        n: hashlib.new(n, sent).hexdigest() for n in ("sha256", "sha1", "md5")
    }
    assert (data.file_size, steps[-1]) == (len(sent), (len(sent), len(sent)))


def test_a_zip_gives_its_members_in_order(read_all):
    sent = zipped({"b.txt": "3\n4\n", "d/": "", "a.txt": "1\n2\n", "README.txt": "Run 7"})
    sets = read_all(sent)
    assert contents(sets) == [("a.txt", [1, 2]), ("b.txt", [3, 4])]
    assert sets[1].name.endswith("f/b.txt")
    assert sets[1].checksums["sha256"] == hashlib.sha256(sent).hexdigest()
    assert "README.txt" in sets[0].notes[0]


def test_a_tar_is_not_taken_for_raw_words(read_all):
    file, entry = io.BytesIO(), tarfile.TarInfo("./a.txt")
    entry.size = 4
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(b"1\n2\n"))
    assert contents(read_all(file.getvalue())) == [("a.txt", [1, 2])]


def test_each_sheet_with_values_is_a_data_set(read_all):
    sets = read_all(xlsx(one=[[1], [2]], blank=[], about=[["Notes"]], two=[[4], [3]]))
    assert contents(sets) == [("one", [1, 2]), ("two", [4, 3])]
    assert sets[0].notes == ["Sheets without values were not read: about."]


def test_a_folder_gives_its_files_in_order(tmp_path):
    folder = tmp_path / "sent"
    (folder / "more").mkdir(parents=True)
    for name, text in {"more/b": "3\n4\n", "a": "1\n2\n", ".DS_Store": "x"}.items():
        (folder / name).write_text(text)
    sets = data_sets_at(str(folder), Hints(), tmp_path)
    assert contents(sets) == [("a", [1, 2]), ("b", [3, 4])]


@pytest.mark.parametrize("sent", [b"5\n7\n", zipped({"a": "5\n7\n"})], ids=["text", "zip"])
def test_standard_input(tmp_path, monkeypatch, sent):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(sent)))
    (data,) = data_sets_at("-", Hints(), tmp_path)
    assert data.name.startswith("standard input")
    assert contents([data])[0][1] == [5, 7]


def test_a_remote_folder(tmp_path):
    fsspec.filesystem("memory").pipe({"/sent/a": b"1\n2\n", "/sent/b": b"4\n3\n"})
    sets = data_sets_at("memory://sent/", Hints(), tmp_path)
    assert contents(sets) == [("a", [1, 2]), ("b", [4, 3])]


def test_a_url_keeps_its_secrets_out_of_names_and_messages(tmp_path):
    (tmp_path / "a.csv").write_text("5\n7\n")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        host = f"127.0.0.1:{server.server_port}"
        try:
            (data,) = data_sets_at(f"http://me:hush@{host}/a.csv?key=hush", Hints(), tmp_path)
            with pytest.raises(InputError, match=r"b\.csv: the file was not found") as error:
                data_sets_at(f"http://me:hush@{host}/b.csv?key=hush", Hints(), tmp_path)
        finally:
            server.shutdown()
    assert (data.name, data.count) == (f"http://{host}/a.csv", 2)
    assert "hush" not in str(error.value)


SENT = gzip.compress(b"5\n7\n")


class Server(http.server.BaseHTTPRequestHandler):
    """Answers with the status in the path. /short breaks off, and /login wants a password."""

    def do_GET(self):
        name, basic = self.path.strip("/"), "Basic " + base64.b64encode(b"me:p@ss").decode()
        status = int(name) if name.isdigit() else 200
        self.send_response(
            401 if name == "login" and self.headers["Authorization"] != basic else status
        )
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(SENT) + (name == "short")))
        self.end_headers()
        for byte in SENT:
            time.sleep(0.05 * (name == "slow"))
            with contextlib.suppress(ConnectionError):  # a refused client does not wait
                self.wfile.write(bytes([byte]))


@pytest.fixture
def host():
    with http.server.HTTPServer(("127.0.0.1", 0), Server) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("401", "401 Unauthorized"),
        ("403", "403 Forbidden"),
        ("500", "500 Internal Server Error"),
        ("login", "401 Unauthorized"),
        ("short", "broke off 1 byte short"),
    ],
)
def test_a_server_s_refusal_gives_its_true_cause(tmp_path, host, path, cause):
    with pytest.raises(InputError, match=cause):
        data_sets_at(f"http://{host}/{path}", Hints(), tmp_path)


@pytest.mark.parametrize("url", ["http://{}/slow", "http://me:p%40ss@{}/login"])
def test_a_download_has_no_time_limit_and_the_file_s_own_checksum(tmp_path, host, monkeypatch, url):
    monkeypatch.setattr("certify.inputs.sources._SILENCE", 1)
    (data,) = data_sets_at(url.format(host), Hints(), tmp_path)
    assert (data.count, data.checksums["sha256"]) == (2, hashlib.sha256(SENT).hexdigest())


def test_an_object_store_s_mark_for_a_folder_is_passed_over(tmp_path, monkeypatch):
    (memory := fsspec.filesystem("memory")).pipe({"/marked/more/a": b"1\n2\n"})
    keys = ["/marked/", "/marked/more/", "/marked/more/a"]
    monkeypatch.setattr(type(memory), "find", lambda self, root: keys)
    assert contents(data_sets_at("memory://marked/", Hints(), tmp_path)) == [("a", [1, 2])]


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"nothing\.csv: the file was not found"):
        data_sets_at(str(tmp_path / "nothing.csv"), Hints(), tmp_path)


@needs_samples
@pytest.mark.parametrize(("name", "statistic"), [("bitcasino-1", 30.12), ("betfair-live-1", 27.68)])
def test_real_spins(tmp_path, name, statistic):
    (data,) = data_sets_at(str(SAMPLES / name), Hints(), tmp_path)
    assert (data.per_draw, data.low, data.size) == (1, 0, 37)
    counts = np.bincount(data.rows.read(0, data.count).ravel())
    assert chisquare(counts).statistic == pytest.approx(statistic, abs=0.005)


@needs_samples
@pytest.mark.parametrize("hints", [Hints(columns=("boule*",)), Hints(per_draw=20)])
def test_real_keno(tmp_path, hints):
    (data,) = data_sets_at(str(SAMPLES / "keno_202010.csv"), hints, tmp_path)
    assert (data.count, data.per_draw, data.low, data.size) == (130, 20, 1, 70)


@needs_samples
def test_real_powerball_in_date_order(tmp_path):
    (path,) = SAMPLES.glob("Lottery_Powerball*")
    (data,) = data_sets_at(str(path), Hints(positions=(1, 5), order_by="Draw Date"), tmp_path)
    balls = data.rows.read(0, data.count) + data.low
    first_high = int(np.argmax(balls.max(axis=1) >= 60))
    assert data.key_of(first_high) in ("10/07/2015", "10/10/2015")
    line = path.read_text().splitlines()[data.line_of(first_high) - 1]
    assert line.startswith(f"{data.key_of(first_high)},{balls[first_high, 0]:02} ")
