"""A slot's table: strips and pays from vendors' sheets, and what is refused."""

import re
from copy import deepcopy
from itertools import zip_longest

import openpyxl
import pytest

from certify import InputError
from certify.table_files import table_in
from games.documents import DocumentError
from tests import slot_logs

SLOT = slot_logs.shipped("slot")
REELS = [f"Reel {n}" for n in range(1, 6)]
STRIPS = [list(row) for row in zip_longest(*SLOT["reels"])]
WEIGHTS = [[1 + (3 * stop) % 5 for stop in range(len(strip))] for strip in SLOT["reels"]]
PAYS = [[symbol, *(own.get(n) for n in "2345")] for symbol, own in SLOT["pays"].items()]


@pytest.fixture
def load(tmp_path):
    def table(sheets, **keys):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            text = "".join(",".join(str(e or "") for e in row) + "\n" for row in rows)
            (tmp_path / f"{name}.csv").write_text(text)
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "par.xlsx")
        return table_in(slot_logs.saved(SLOT | keys, tmp_path / "game.toml"))

    return table


def weighted():
    pairs = (column for both in zip(SLOT["reels"], WEIGHTS, strict=True) for column in both)
    return [[e for name in REELS for e in (name, "Weight")], *map(list, zip_longest(*pairs))]


LAYOUTS = {
    "plain": [REELS, *STRIPS],
    "titled and numbered": [
        ["Base game strips"],
        [],
        [None, "Stop", "R1", "R2", "R3", "R4", "R5"],
        *([None, stop + 1, *row] for stop, row in enumerate(STRIPS)),
    ],
    "across the page": [[name, *strip] for name, strip in zip(REELS, SLOT["reels"], strict=True)],
    "with weights": weighted(),
    "padded with dashes": [REELS, *([e or "-" for e in row] for row in STRIPS)],
    "out of order": [row[::-1] for row in (REELS, *STRIPS)],
    "an empty row among numbered stops": [
        ["Stop", *REELS],
        *(each for n, row in enumerate(STRIPS) for each in [[], [n + 1, *row]][n != 9 :]),
    ],
}


@pytest.mark.parametrize("named", ["Base.csv", "par.xlsx#Base"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_strips_are_read_as_vendors_lay_them_out(load, layout, named):
    table = load({"Notes": [["Rev. B"]], "Base": LAYOUTS[layout]}, reels=named)
    assert list(map(list, table.reels)) == SLOT["reels"]
    assert list(map(list, table.weights or [])) == (WEIGHTS if "weights" in layout else [])
    assert re.fullmatch(rf"reels: {named}, SHA-256 \w{{64}}", table.files[0])


def test_a_range_picks_one_set_of_strips(load):
    rows = [[*row, None, *row[::-1]] for row in STRIPS]
    sheets = {"Reels": [[*REELS, None, *REELS], *rows]}
    with pytest.raises(DocumentError, match=r"cell G1: .* name the cells to read"):
        load(sheets, reels="par.xlsx#Reels")
    table = load(sheets, reels="par.xlsx#Reels!G1:K99")
    assert list(map(list, table.reels)) == SLOT["reels"][::-1]


@pytest.mark.parametrize(
    "rows",
    [
        [["Symbol", 2, 3, 4, 5], *PAYS],
        [["Pay table"], ["Symbol", "5x", "4x", "3x", "2x"], *([s, *own[::-1]] for s, *own in PAYS)],
        [
            ["Symbol", "Count", "Pays"],
            *([s, int(n), pay] for s, own in SLOT["pays"].items() for n, pay in own.items()),
        ],
    ],
)
def test_pays_are_read_from_a_sheet(load, rows):
    pays = {s: {int(n): pay for n, pay in own.items()} for s, own in SLOT["pays"].items()}
    assert load({"Pays": rows}, pays="par.xlsx#Pays").pay_table == pays
    assert load({"Pays": rows}, pays="Pays.csv").pay_table == pays


def test_a_ragged_sheet_names_its_cell(load):
    rows = deepcopy(LAYOUTS["plain"])
    rows[7][2] = None
    with pytest.raises(DocumentError, match="cell C8: it is empty, but its reel goes on"):
        load({"Base": rows}, reels="par.xlsx#Base")
    with pytest.raises(InputError, match=r"no sheet named Free\. Its sheets are Sheet, Base"):
        load({"Base": rows}, reels="par.xlsx#Free")


@pytest.mark.parametrize("heading", ["2E+00", "n/a", None])
def test_pays_under_a_spoilt_heading_are_not_dropped(load, heading):
    with pytest.raises(DocumentError, match="cell B1: it is no count"):
        load({"Pays": [["Symbol", heading, 3, 4, 5], *PAYS]}, pays="Pays.csv")


@pytest.mark.parametrize("slip", ["key.", "KEY", "\uff4bey", "key\0"])
def test_a_slip_in_a_symbol_does_not_become_a_blank(load, slip):
    with pytest.raises(DocumentError, match="the strips hold"):
        load({}, reels=[[slip, *strip] for strip in SLOT["reels"]])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([REELS, [35, 36, 37, 36, 35], *STRIPS], "row 1 of the strips holds 35, 36, 37"),
        ([REELS, ["Symbol"] * 5, *STRIPS], "row 1 of the strips holds Symbol"),
        ([REELS, *STRIPS[:20], REELS, *STRIPS[20:]], "cell A22: the heading stands here again"),
        (
            [["Stop", *REELS], *([n + (n > 10), *row] for n, row in enumerate(STRIPS, 1))],
            "cell A12: stop 12 comes after stop 10",
        ),
    ],
)
def test_what_is_no_stop_is_not_read_as_one(load, rows, message):
    with pytest.raises(DocumentError, match=message):
        load({"Base": rows}, reels="par.xlsx#Base")


def test_a_symbol_whose_pays_are_merged_away_is_not_left_unpaid(load):
    with pytest.raises(DocumentError, match="cell B10: ten has no pays"):
        load({"Pays": [["Symbol", 2, 3, 4, 5], *PAYS, ["ten"]]}, pays="par.xlsx#Pays")


ENDLESS = {"reels": [["A"]] * 5, "pays": {"A": {"3": 1}}, "cascade": {"multipliers": [1]}}
NO_FEATURES = {key: SLOT[key] for key in ("game", "rows", "cost", "pays_by", "lines")}


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (SLOT | {"pays": SLOT["pays"] | {"bell": {"3": 5}}}, "pays.bell: bell is on no strip"),
        (SLOT | {"lines": [[1] * 5, [0, 1, 3, 1, 0]]}, "lines, entry 2: row 3 is outside"),
        (SLOT | {"lines": [[1] * 4]}, "lines, entry 1: it has 4 rows for 5 reels"),
        (SLOT | {"weights": [[1]] * 5}, "weights, reel 1: there are 1 weights for 35 stops"),
        (SLOT | {"wild": {"symbol": "wild", "multipler": 2}}, "multipler"),
        (
            SLOT | {"scatters": [{"symbol": "star", "free_spins": {"1": 3}}]},
            "free_spins: a free spin awards 1.\\d+ further spins on average, so the feature never",
        ),
        (NO_FEATURES | ENDLESS, "cascade: from the stops 0 0 0 0 0, it still wins after 200"),
        (
            SLOT | {"cascade": {"multipliers": [1]}, "reels": [e * 30 for e in SLOT["reels"]]},
            r"it would take about [\d.]+ years on one core.* --set method=estimate",
        ),
    ],
)
def test_a_bad_table_ends_with_exit_2_and_names_the_key(cli, tmp_path, game, message):
    path = slot_logs.saved(game, tmp_path / "game.toml")
    for command in ("theory", "run"):
        done = cli(command, "--table", path)
        assert (done.returncode, bool(re.search(message, done.stderr))) == (2, True), done.stderr
    assert not (tmp_path / "runs").exists()


def test_a_workbook_in_place_of_a_table_is_told_how_to_be_named(cli):
    openpyxl.Workbook().save("vendor.xlsx")
    done = cli("theory", "--table", "vendor.xlsx")
    assert (done.returncode, 'reels = "vendor.xlsx#SHEET"' in done.stderr) == (2, True)


@pytest.mark.parametrize("is_paid", [False, True])
def test_the_par_sheet_says_when_wilds_alone_win_nothing(cli, tmp_path, is_paid):
    game = {"game": "slot", "title": "T", "rows": 1, "cost": 1, "pays_by": "lines"}
    game |= {"lines": [[0, 0, 0]], "reels": [["a", "b", "w"]] * 3, "wild": {"symbol": "w"}}
    game["pays"] = {symbol: {"3": 1} for symbol in ("abw" if is_paid else "ab")}
    shown = cli("theory", "--table", slot_logs.saved(game, tmp_path / "game.toml")).stdout
    assert "w is wild" in shown
    assert ("wilds alone win nothing" in " ".join(shown.split())) != is_paid
