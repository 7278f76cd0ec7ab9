"""certify collect, and what verify and audit make of its record."""

import hashlib
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import certify
from tests import labs
from tests.pdfs import text_of
from tests.reference import DATA

pytestmark = pytest.mark.slow

SPINS = "while True: print(rng.randrange(37))"
RAW = "while True: sys.stdout.buffer.write(rng.randbytes(4096))"
LOG = """
print("round,time,id,result,bet,stake,payout")
for n in range(10**9):
    pocket = rng.randrange(37)
    print(n, datetime.now(), uuid.uuid4(), pocket, "straight:0", 1, 36 * (not pocket), sep=",")
"""
# Each run takes the next ticket, so that the pool's seeds repeat for certain.
POOL = "next(n for n in range(99) if not os.path.exists(f't{n}') and take(n)) % 5"
SEEDS = {
    "sound": "os.urandom(32)",
    "fixed": "1234",
    "clock": "int(time.time())",
    "pool": POOL,
}


def each_round(row):
    return f"for n in range(10**9):\n    spin = rng.randrange(37)\n    print({row})"


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(body, seed="sound"):
        Path("game.py").write_text(
            "import json, os, random, sys, time, uuid\nfrom datetime import datetime\n"
            "def take(n):\n"
            "    try: return open(f't{n}', 'x')\n"
            "    except FileExistsError: return None\n"
            f"rng = random.Random({SEEDS.get(seed, seed)})\n{body}\n"
        )
        return [sys.executable, "game.py"]

    return write


@pytest.mark.parametrize(
    ("body", "amount"),
    [
        (SPINS, {"lines": 10}),
        (f"print('# process', os.getpid())\n{SPINS}", {"bytes": 5000}),
        (RAW, {"bytes": 10_000}),
        (LOG, {"lines": 300}),
        (each_round("json.dumps({'ts': time.time_ns() // 10**6, 'value': spin})"), {"lines": 9}),
        (each_round("n, time.time(), spin, sep=','"), {"bytes": 99}),
        (each_round("uuid.uuid4(), os.getpid(), spin"), {"lines": 9}),
        (each_round("spin if n % 100 else f'# after {time.process_time()} s'"), {"lines": 9}),
        (each_round("f'{spin % 24:02}:{rng.randrange(24):02}:07'"), {"lines": 9}),
        (each_round("f'{rng.randrange(1000, 9999)}-{spin:02}-95'"), {"lines": 9}),
        (each_round("spin if n > 300 else f'Line {n * n % 97} of the licence'"), {"lines": 9}),
        (each_round("uuid.UUID(int=rng.getrandbits(128))"), {"lines": 9}),
    ],
    ids=[
        "spins",
        "banner",
        "raw",
        "log",
        "epoch",
        "counter",
        "uuid",
        "comments",
        "stops",
        "codes",
        "licence",
        "only-uuids",
    ],
)
@pytest.mark.parametrize("seed", ["sound", "fixed"])
def test_restarts_catch_a_fixed_seed_in_any_output(program, body, amount, seed):
    findings = certify.collect(program(body, seed), out="data", restarts=6, **amount).findings
    assert [each.kind for each in findings] == (["weak-seed"] if seed == "fixed" else [])
    assert all("its seed is fixed." in each.message for each in findings)
    kept = Path("data").read_bytes()
    assert {"lines": kept.count(b"\n"), "bytes": len(kept)}.items() >= amount.items()


def test_restarts_catch_a_seed_from_the_clock(program):
    (finding,) = certify.collect(program(SPINS, "clock"), out="a", lines=9, restarts=21).findings
    assert "comes from the clock" in finding.message


def test_restarts_catch_a_small_pool(program):
    (finding,) = certify.collect(program(SPINS, "pool"), out="a", lines=9, restarts=40).findings
    assert "only 5 began differently" in finding.message


def test_a_weak_seed_fails_the_file_and_replays_without_the_record(cli, program):
    command = program(SPINS, "fixed")
    done = cli("collect", "--out=spins.txt", "--lines=2000", "--restarts=3", "--", *command)
    assert (done.returncode, "[weak-seed]" in done.stdout) == (1, True)
    job = certify.verify("spins.txt", range="0..36", out="out", report=False)
    found = [(each.kind, each.part) for each in job.results.findings]
    assert found == [("weak-seed", "spins.txt"), ("weak-seed", "restarts of spins.txt")]
    Path("spins.txt.collected.json").unlink()
    assert certify.replay("out", inputs=["spins.txt"]).differences == []


def test_a_weak_seed_is_not_cleared_by_a_retest_with_fewer_restarts(program, tmp_path):
    def verify(seed, name, restarts=None, **more):
        runs = {"restarts": restarts} if restarts else {}
        certify.collect(program(SPINS, seed), out=f"{name}.txt", lines=2000, **runs)
        small = {"range": "0..36", "profile": "small.toml", "report": False}
        return certify.verify(f"{name}.txt", out=name, **small, **more).results

    labs.set_up(tmp_path)
    first = verify("'fixed'", "first", 3)
    assert [each.part for each in first.findings] == ["restarts of first.txt"]
    for name, restarts in ("once", None), ("twice", 2):
        with pytest.raises(certify.InputError, match="--restarts 3"):
            verify("'still fixed'", name, restarts, retest_of="first")
    assert verify("'fixed again'", "second", 3, retest_of="first").verdict == "fail"


def test_the_report_says_which_files_the_lab_collected(program):
    certify.collect(program(SPINS, "1"), out="data/ours.txt", lines=2000)
    record = json.loads(Path("data/ours.txt.collected.json").read_text())
    for file in (record["output"], record["program"]["files"][1]):
        sha256 = hashlib.sha256(Path(file["path"]).read_bytes()).hexdigest()
        assert file["checksums"] == {"sha256": sha256}
    report = certify.verify("data", range="0..36").report
    assert "The lab collected this data" in text_of(report, 1)
    assert "It was started only once" in text_of(report, 1)
    assert sha256 in text_of(report).replace(" ", "")
    Path("data/theirs.txt").write_text("1\n7\n3\n" * 99)
    assert "The client supplied 1 other file" in text_of(
        certify.verify("data", range="0..36").report
    )


def test_a_record_of_the_first_format_is_still_read(tmp_path):
    job = certify.verify(DATA / "stored/verify-4.txt", range="0..36", out=tmp_path, report=False)
    assert any("its seed is fixed" in each.message for each in job.results.findings)


def test_an_audit_says_so_too(program):
    certify.collect(program(LOG, "1"), out="log.csv", lines=500)
    job = certify.audit("log.csv", game="roulette")
    assert "The lab collected this data" in text_of(job.report, 1)


def test_a_file_that_was_changed_is_refused(program):
    certify.collect(program(SPINS), out="spins.txt", lines=100)
    with Path("spins.txt").open("a") as file:
        file.write("7\n")
    with pytest.raises(certify.InputError, match="has changed since"):
        certify.verify("spins.txt", range="0..36")
    Path("spins.txt.collected.json").write_text("{")
    with pytest.raises(certify.InputError, match="is damaged"):
        certify.verify("spins.txt", range="0..36")


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        ("", "the program ended"),
        ("sys.exit('no licence')", "exit code 1. Its standard error ends: no licence"),
        ("time.sleep(600)", "gave nothing for 4 s"),
        ("while True: print('7 ' * 999, end='')", "a line of over 1,048,576 bytes"),
    ],
)
def test_a_program_that_stops_short_leaves_no_record(program, ending, words):
    command = program(f"print(1, 2, sep='\\n', flush=True)\n{ending}")
    with pytest.raises(certify.JobError, match=f"after 2 lines of 5 lines.*{words}"):
        certify.collect(command, out="a", lines=5, timeout=4 if "4 s" in words else None)
    assert [path.name for path in Path().glob("a*")] == ["a.unfinished"]
    assert Path("a.unfinished").read_text().startswith("1\n2\n")


def test_runs_too_short_to_compare_are_not_called_weak(program):
    with pytest.raises(certify.JobError, match="could match by chance"):
        certify.collect(program("print(rng.randrange(2))"), out="a", lines=1, restarts=9)


@pytest.mark.parametrize("row", ["int(rng.random() < 0.001)", "n, n % 6, int(rng.random() < 1e-4)"])
def test_runs_that_hardly_vary_are_not_called_weak(program, row):
    with pytest.raises(certify.JobError, match="could match by chance"):
        certify.collect(program(each_round(row)), out="a", lines=5000, restarts=12)


def test_ctrl_c_ends_restarts_that_are_waiting(program):
    command = program("open('running', 'w').close()\ntime.sleep(600)")
    flags = "--out=a", "--lines=9", "--restarts=5", "--timeout=600"
    with subprocess.Popen(
        [sys.executable, "-m", "certify", "collect", *flags, "--", *command],
        # A shell starts background jobs deaf to Ctrl-C, and their children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as job:
        while not Path("running").exists() and job.poll() is None:
            time.sleep(0.05)
        job.send_signal(signal.SIGINT)
        assert job.wait(120) == 130


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--out=a"], "either --bytes or --lines"),
        (["--out=a", "--bytes=1", "--lines=1"], "either --bytes or --lines"),
        (["--out=a", "--bytes=1", "--restarts=1"], "--restarts must be from 2"),
        (["--out=game.py", "--bytes=1"], "is never overwritten"),
    ],
)
def test_bad_flags_are_named(cli, program, flags, message):
    done = cli("collect", *flags, "--", *program(SPINS))
    assert (done.returncode, message in done.stderr) == (2, True)
