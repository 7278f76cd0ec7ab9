"""The commands in the README and the docs, run in order as a reader would type them."""

import re
import shlex
import shutil
import tomllib
import zipfile
from pathlib import Path

import pytest

from tests import labs, logs, slot_logs
from tests.certificates import self_signed
from tests.reference import ROOT

pytestmark = pytest.mark.slow


def commands_in(page, language="sh"):
    text = (ROOT / page).read_text(encoding="utf-8")
    blocks = [
        code for kind, code in re.findall(r"```(\w*)\n(.*?)```", text, re.S) if kind == language
    ]
    return re.findall(r"^certify (?!stream 1)(.*)", "".join(blocks).replace("\\\n", ""), re.M)


@pytest.fixture
def follow(cli, tmp_path, monkeypatch):
    """Returns each command's exit code. `smaller` swaps text, so that no job is a long one."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    self_signed(tmp_path, "lab")
    monkeypatch.setenv("CERTIFY_PASSPHRASE", "open sesame")

    def run(commands, smaller=()):
        codes, run.printed = [], ""
        for command in commands:
            for old, new in smaller:
                command = command.replace(old, new)
            typed, _, target = command.partition(" > ")
            done = cli(*shlex.split(typed, comments=True))
            if target:
                Path(target.split()[0]).write_bytes(done.raw)
            else:
                run.printed += done.stdout
            codes.append(done.returncode)
        return codes

    return run


def test_the_readme(follow):
    follow(["generate --seed readme --range 0..36 --draws 1M > spins.csv"])
    with zipfile.ZipFile("vendor.zip", "w") as archive:
        archive.write("spins.csv")
    smaller = [("1e8", "1e6 --seed readme"), ("selftest", "selftest --only lotto")]
    assert follow(commands_in("README.md"), smaller) == [0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0]
    assert Path("batch/report-r2-signed.pdf").exists()


def test_the_page_on_batches(follow):
    assert follow(commands_in("docs/batches.md")) == [0, 0]
    assert Path("raw.bin").stat().st_size == 12_000_000
    assert Path("lotto.txt").read_text().count("\n") == 1_000_000


def test_the_example_plan_and_table(follow, tables_only):
    commands = ["run examples/plan.toml --no-report", "theory --table examples/sic-bo-macau.toml"]
    assert follow(commands) == [0, 0]


def test_the_page_on_verifying(follow):
    assert follow(commands_in("docs/verify.md")) == [0, 0, 0, 1]
    (promised,) = re.findall("^- spins.txt.*", (ROOT / "docs/verify.md").read_text(), re.M)
    assert promised in follow.printed


@pytest.mark.parametrize("name", ["audit", "exports"])
def test_the_pages_on_audits(follow, name):
    page = (ROOT / f"docs/{name}.md").read_text(encoding="utf-8")
    ((command, promised),) = re.findall(r"\$ certify (.*?)\n(.*?)```", page, re.S)
    assert follow([command]) == [1]
    assert " ".join(promised.split()) in " ".join(follow.printed.split())


def test_the_pages_on_the_clients_software(follow):
    assert follow(commands_in("docs/engine.md")) == [0, 0]
    assert follow(commands_in("docs/collect.md"), [("100 ", "5 ")]) == [0, 0]


def test_the_page_on_replay(follow):
    before = [
        "run --game blackjack --rounds 1000 --seed page --details examples/details.toml --out DIR",
        "report DIR --sign lab.p12",
        "generate --seed page --range 0..36 --draws 1000 > spins.txt",
        "verify spins.txt --range 0..36 --out FILES",
    ]
    assert follow(before) == [3, 0, 0, 3]
    shutil.copy("DIR/report-signed.pdf", ".")
    smaller = [("1e9", "1e3"), ("DIR --input", "FILES --input")]
    assert follow(commands_in("docs/reports.md"), smaller) == [0] * 5


def test_the_page_on_slots(follow, tables_only):
    page = (ROOT / "docs/slots.md").read_text(encoding="utf-8")
    Path("game.toml").write_text(re.findall(r"```toml\n(.*?)```", page, re.S)[0])
    rows = slot_logs.by_spin(tomllib.loads(Path("game.toml").read_text()), 500)
    logs.write(Path("spins.csv"), slot_logs.only(rows, "stops"))
    assert follow(commands_in("docs/slots.md"), [("1e8", "1e6 --seed page")]) == [0, 0, 0, 3]
    assert "declared-mismatch" not in follow.printed


def test_the_pages_on_blackjack_and_on_raw_output(follow):
    assert follow(commands_in("docs/blackjack.md")) == [0]
    follow(["generate --seed page --bytes 1100000 > words.bin"])
    assert follow(commands_in("docs/raw-tests.md")) == [3, 3]


def test_the_pages_on_submissions_and_retests(follow):
    labs.set_up(Path())
    wheel = "generate --range 0..36 --draws 20000"
    follow([f"{wheel} --seed {n} > reel{n}.txt" for n in (1, 2)])
    follow([f"{wheel} --seed 3 --generator off-by-one > reel3.txt"])
    with zipfile.ZipFile("vendor.zip", "w") as archive:
        for number in (1, 2, 3):
            archive.write(f"reel{number}.txt")
    draft, *closing = commands_in("docs/submissions.md")
    assert follow([draft]) == [0]
    confirmed = re.sub(r"# *range = .*", 'range = "0..36"', Path("submission.toml").read_text())
    Path("submission.toml").write_text(confirmed)
    assert follow(closing, [("--out job", "--out job --profile small.toml")]) == [1, 0]
    follow([f"{wheel} --seed mended > reel3.txt"])
    assert follow(commands_in("docs/retests.md"), [("-of first", "-of job")]) == [0, 0]


def test_the_page_on_a_running_record(follow):
    header, *rows = Path("examples/export.csv").read_text().splitlines(keepends=True)
    shutil.copy("examples/operator.toml", ".")
    Path("march.csv").write_text("".join([header, *rows]))
    logs.write(Path("earlier.csv"), logs.log("roulette", 300))
    follow(["audit earlier.csv --game roulette --out old", "monitor old --out records/2024-02"])
    audit, record = follow(commands_in("docs/monitor.md"))
    assert (audit, record in (0, 1)) == (1, True)
    assert Path("records/2024-03/report.pdf").exists()


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/*.md")), ids=lambda page: page.name)
def test_every_flag_that_a_page_shows_is_one_that_its_command_takes(cli, page):
    """This holds for a command's outline too, and for one that needs a token or a cluster."""
    for command in (each for kind in ("", "sh") for each in commands_in(page, kind)):
        offered = cli(command.split()[0], "--help")
        flags = re.findall(r"(?<![\w-])--[a-z][a-z-]+", command.partition(" -- ")[0])
        assert offered.returncode == 0
        assert set(flags) <= set(re.findall(r"--[a-z-]+", offered.stdout))
