"""A plug-in that cannot be used gets one clear message, and stops no job that does not use it."""

import pytest

import certify

USING = {
    "game": ["theory", "mine"],
    "generator": ["generate", "--generator=mine", "--seed=s", "--bytes=9"],
    "test": ["run", "--game=roulette", "--test=mine", "--rounds=100"],
}
GENERATOR = "from certify.plugins import Generator\nTHING = Generator('Mine', lambda key: {})"


def one_line(done):
    assert "Traceback" not in done.stderr
    (line,) = [line for line in done.stderr.splitlines() if line.startswith("certify: ")]
    return line


@pytest.mark.parametrize("kind", USING)
@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import a_missing_library", "No module named 'a_missing_library'"),
        ("def broken(:", "SyntaxError"),
        ("import sys; sys.exit(1)", "SystemExit"),
        ("OTHER = 1", "has no attribute 'THING'"),
        ("THING = 42", "int"),
    ],
)
def test_one_that_cannot_be_loaded(site, cli, tables_only, kind, code, cause):
    site.install("lab_own", kind, "mine", code)
    done = cli(*USING[kind])
    assert done.returncode == 2
    assert f"the {kind} mine from lab_own 2.0 cannot be loaded" in one_line(done)
    assert cause in one_line(done)
    assert "NOT USABLE" in cli("plugins").stdout
    other = cli("run", "--game=roulette", "--rounds=100", "--seed=s", "--no-report")
    assert (other.returncode, "mine" in other.stderr) == (3, False)


def test_one_that_takes_a_name_of_ours_is_ignored(site, cli):
    site.install("lab_game", "game", "roulette", "raise RuntimeError")
    with pytest.warns(UserWarning, match="roulette from lab_game 2.0 is ignored"):
        assert certify.theory("roulette").bets[0].expected_net == "-1/37"
    assert "Give the plug-in's another name" in cli("plugins").stdout


def test_two_that_take_one_name(site, cli):
    for package in ("lab_one", "lab_two"):
        site.install(package, "generator", "mine", GENERATOR.format("bytes"))
    done = cli(*USING["generator"])
    assert done.returncode == 2
    assert "lab_one 2.0 and lab_two 2.0 each add a generator named mine" in one_line(done)


def test_a_generator_that_gives_too_few_bytes(site, cli):
    site.install("lab_own", "generator", "mine", GENERATOR.format("lambda count: b'x'"))
    done = cli("run", "--game=roulette", "--generator=mine", "--rounds=100")
    assert done.returncode == 4
    assert "it gave 1 bytes, where 200 were asked for" in one_line(done)


@pytest.mark.parametrize(
    ("file", "old", "new", "cause"),
    [
        ("engine.py", "outcomes=_CODES[", "outcomes=99 + _CODES[", "outcome codes must be"),
        ("engine.py", "2 * np.bincount", "np.bincount", "add up to its deals"),
        ("engine.py", "min(rounds, _AT_ONCE)", "1 // 0", "ZeroDivisionError"),
        ("engine.py", "min(rounds, _AT_ONCE)", "0", "played no round"),
        ("engine.py", "THROW, count)", "type(THROW)(6, 2, 1), count)", "not among its model's"),
        ("engine.py", "draws.draws(THROW, count)", "np.zeros((count, 2), int)", "without taking"),
        ("engine.py", "return Rounds(", "return dict(", "gave dict where Rounds is needed"),
        ("theory.py", "{each: _weight(each) for each in OUTCOMES}", "[1]", "must be a dict"),
        ("theory.py", "{each: _", "{each[0]: _", "which is none of its outcomes"),
        ("rules.py", 'Line("tie"', 'Line("win"', "two lines named 'win'"),
        ("rules.py", "Fraction(0)", "0.1", "an int or a Fraction"),
        ("rules.py", 'return Line("tie", Fraction(0))', "return", "gives None and not a Line"),
        ("rules.py", 'Bet("dont-pass"', 'Bet("pass"', "the same name"),
        ("__init__.py", "decision.come_out,", "decision.come_out / 2,", "'float' object"),
        ("__init__.py", "decision.come_out,", "0,", "into 2 to 1,000 classes"),
        ("theory.py", "36 * _SCALE", "35 * _SCALE", "add up to its total"),
        ("rules.py", 'table.pays["pass"]', 'table.pays["line"]', "KeyError: 'line'"),
    ],
)
def test_a_game_that_goes_wrong_gives_no_verdict(example, cli, file, old, new, cause):
    example.edit(f"craps/{file}", old, new)
    done = cli("run", "--game=craps", "--rounds=1000", "--seed=s")
    assert done.returncode in (2, 4)
    assert "the game craps from certify-example-plugin 1.0" in one_line(done)
    assert cause in one_line(done)
    assert "guarded.py" not in one_line(done)


def test_a_game_need_not_read_logs(example, cli):
    example.edit("craps/__init__.py", "make_log=lambda", "make_log=None and (lambda")
    example.edit("craps/__init__.py", "first_value=1,\n        )", "first_value=1))")
    assert cli("theory", "craps").returncode == 0
    done = cli("audit", "log.csv", "--game=craps")
    assert (done.returncode, "cannot be audited" in one_line(done)) == (2, True)
