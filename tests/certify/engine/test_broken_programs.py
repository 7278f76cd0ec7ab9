"""A program that misbehaves ends the job with the facts, and leaves no process behind."""

import subprocess
import sys
import textwrap
from pathlib import Path

import psutil
import pytest

import certify
from tests.clusters import wait_for

pytestmark = pytest.mark.slow

ADAPTER = """
import json, os, signal, subprocess, sys, time
from decimal import Decimal
PAYS = "5.6 2.1 1.1 1 0.5 1 1.1 2.1 5.6".split()
for line in sys.stdin:
    request = json.loads(line)
    due = Decimal(request["bets"][0]["stake"]) * Decimal(PAYS[request["deal"][0] - 1])
    reply = {{"round": request["round"], "used": 1, "payouts": [str(due)]}}
    text, end = None, "\\n"
    if {when}:
{fault}
    print(text or json.dumps(reply), end=end, flush=True)
{after}
"""
DETACH = """
sleep = [sys.executable, "-c", "import time; time.sleep(600)"]
child = subprocess.Popen(sleep, start_new_session=True)
open("pids.tmp", "w").write(f"{os.getpid()} {child.pid}")
os.rename("pids.tmp", "pids")
"""


@pytest.fixture
def adapter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(fault="pass", when="request['round'] == 7", after=""):
        code = ADAPTER.format(fault=textwrap.indent(fault, " " * 8), when=when, after=after)
        Path("adapter.py").write_text(code)
        return [sys.executable, "adapter.py"]

    return write


def run(command, **more):
    more = {"rounds": 50, "seed": "tests", "report": False, **more}
    return certify.engine(command, game="prizes", **more).results


def all_gone():
    return not any(psutil.pid_exists(int(pid)) for pid in Path("pids").read_text().split())


@pytest.mark.parametrize(
    ("fault", "words", "reply"),
    [
        ("sys.exit('out of luck')", "ended with exit code 1", ""),
        ("os.kill(os.getpid(), signal.SIGKILL)", "was killed by SIGKILL", ""),
        ("sys.exit(0)", "closed its output without a reply", ""),
        ("time.sleep(600)", "gave no reply within 4 s", ""),
        ("print('half', end='', flush=True); time.sleep(600)", "gave no reply within 4 s", "half"),
        ("while True: print('')", "gave no reply within 4 s", ""),
        ("while True: print('x' * 9999, file=sys.stderr)", "gave no reply within 4 s", ""),
        ("while True: print('x' * 9999, end='')", "wrote a line of over 1,048,576 bytes", "xxx"),
        ("while True: print('y')", "not a JSON object", "y"),
        ("text = '{\"round\": 7,'", "not a JSON object", '{"round": 7,'),
        ("text = 'null'", "not a JSON object", "null"),
        ("text = '{\"a\":' * 99999", "not a JSON object", '{"a":'),
        ("sys.stdout.buffer.write(b'\\xff\\xfe')", "not a JSON object", "\ufffd"),
        ("continue", "replied out of order, for round 8", '{"round": 8'),
        ("reply['round'] = '7'", 'without "round" as a whole number', '{"round": "7"'),
        ("reply['used'] = True", 'without "used" as a whole number', '{"round": 7'),
        ("reply['used'] = 10**30", 'without "used" as a whole number', '{"round": 7'),
        ("del reply['payouts']", 'without "payouts" as a list', '{"round": 7'),
        ("reply['payouts'] *= 2", "a list of 2 for the payouts, and not 1", '{"round": 7'),
        ("reply['payouts'] = [2.2]", "not money as text", '{"round": 7'),
        ("reply['payouts'] = [None]", "not money as text", '{"round": 7'),
        ("reply['payouts'] = ['NaN']", "not money as text", '{"round": 7'),
    ],
)
def test_a_breakdown_names_its_round_and_shows_the_exchange(adapter, fault, words, reply):
    results = run(adapter(fault), timeout=4 if "within" in words else None)
    error = results.engine.error
    assert (results.verdict, [each.kind for each in results.findings]) == ("fail", ["engine-error"])
    assert (error.round, results.engine.forced_rounds) == (7, 6)
    assert words in error.summary
    assert error.request.startswith('{"round": 7, "deal": [7]')
    assert error.reply.startswith(reply)
    assert ("out of luck" in results.findings[0].message) == ("out of luck" in fault)


@pytest.mark.parametrize(
    ("after", "words"), [("print('{}')", "wrote more after"), ("sys.exit(3)", "exit code 3 after")]
)
def test_a_bad_end_is_no_pass(adapter, after, words):
    assert words in run(adapter(after=after)).engine.error.summary


@pytest.mark.parametrize(
    "habit",
    [
        "end = '\\r\\n\\r\\n'",
        "text = '\\ufeff' + json.dumps(reply); sys.stdout.reconfigure(encoding='utf-8')",
        "reply = {'debug': {'a': [1, None]}, **dict(reversed(reply.items()))}",
        "reply['payouts'] = [f'{due:.3E}' if due == Decimal(f'{due:.3E}') else f'{due:.20f}']",
        "reply['payouts'] = [repr(float(due) * (1 + 2e-16))]",
        "print('working', file=sys.stderr)",
    ],
)
def test_harmless_habits_give_the_same_digest(adapter, habit):
    plain = run(adapter())
    assert (plain.verdict, run(adapter(habit, when="True")).digest) == ("pass", plain.digest)


@pytest.mark.parametrize("payout", ["-1", "1e999", "9" * 30])
def test_an_absurd_payout_is_a_wrong_one(adapter, payout):
    results = run(adapter(f"reply['payouts'] = ['{payout}']", when="request['deal'] == [7]"))
    assert {each.kind for each in results.findings} == {"wrong-payout"}


def test_a_fault_that_hangs_on_no_round_is_said_to(adapter):
    results = run(
        adapter("reply['payouts'] = ['0']", when="request['round'] % 97 == 0"), rounds=3000
    )
    (fault,) = results.engine.faults
    assert (fault.rounds, fault.recurs) == ((results.engine.forced_rounds + 3000) // 97, False)
    assert fault.summary.endswith("in rounds that share no trait")


def test_a_program_that_lingers_is_ended_with_all_that_it_started(adapter):
    assert run(adapter(DETACH, after="time.sleep(600)")).verdict == "pass"
    assert all_gone()


def test_nothing_outlives_a_job_that_is_killed(adapter):
    command = adapter(f"{DETACH}time.sleep(600)")
    words = [sys.executable, "-m", "certify", "engine", "--game=prizes", "--timeout=600", "--"]
    with subprocess.Popen([*words, *command]) as job:
        try:
            wait_for(Path("pids").exists, 300)
        finally:
            job.kill()
    assert wait_for(all_gone, 30)


def test_a_program_that_changes_itself_gets_no_verdict(adapter):
    with pytest.raises(certify.JobError, match="changed while it was tested"):
        run(adapter(after="open('adapter.py', 'a').write('#')"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "give the program's command after --"),
        (["--", "no-such-program"], "no-such-program is no program"),
        (["--", "adapter.py"], "Name its interpreter first"),
        (["--", "python adapter.py; touch done"], "No shell is used"),
        (["--artifact=lost.jar", "--", sys.executable], "lost.jar: there is no such file"),
        (["--timeout=0", "--", sys.executable], "--timeout must be above 0"),
    ],
)
def test_a_bad_command_is_bad_input(cli, adapter, words, message):
    adapter()
    done = cli("engine", "--game=prizes", *words)
    assert (done.returncode, message in done.stderr) == (2, True)
    assert not Path("runs").exists()
