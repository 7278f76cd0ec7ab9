"""A file as people really save it gives the same array as a clean one."""

import bz2
import datetime
import gzip
import json
import lzma
import random

import pytest

from tests.certify.inputs.savers import lines, parquet, xlsx, zipped, zstd

SOURCE = random.Random(3)
DRAWS = [SOURCE.sample(range(1, 50), 4) for _ in range(30)]
NAMES = ["n1", "n2", "n3", "n4"]
DAYS = [datetime.date(2024, 1, 1) + datetime.timedelta(at) for at in range(30)]
TABLE = [["Draw", "Date", *NAMES]] + [[at + 1, DAYS[at], *draw] for at, draw in enumerate(DRAWS)]
CSV = lines(TABLE)
RECORDS = [{"id": at, "at": str(DAYS[at]), "balls": draw} for at, draw in enumerate(DRAWS)]


def in_a_cell(joint, form="{}"):
    cells = [form.format(joint.join(map(str, draw))) for draw in DRAWS]
    return "date,numbers\n" + lines(zip(DAYS, cells, strict=True))


def with_remark(remark):
    return lines([[*NAMES, "note"], *([*draw, remark] for draw in DRAWS)])


HABITS = {
    "bare": lines(DRAWS),
    "spaces": lines(DRAWS, "   "),
    "dashes": lines(DRAWS, "-"),
    "brackets": "".join(f"[{a} {b} {c} {d}]\n" for a, b, c, d in DRAWS),
    "header": CSV,
    "no header": lines(TABLE[1:]),
    "numbered lines": "".join(f"{n}: {lines([d], ' ')}" for n, d in enumerate(DRAWS, 1)),
    "semicolons": lines(TABLE, ";"),
    "tabs": lines(TABLE, "\t"),
    "bars": lines(TABLE, " | "),
    "aligned": lines(([f"{cell!s:>11}" for cell in row] for row in TABLE), ""),
    "crlf": lines(TABLE, end="\r\n"),
    "cr": lines(TABLE, end="\r"),
    "blank rows": lines(TABLE, end="\n \n,,,,,\n"),
    "trailing separator": lines(TABLE, end=",\n"),
    "no last line end": CSV.strip(),
    "ctrl-z": CSV + "\x1a",
    "title": "Lotto 4/49, run 7\nExported,2024-05-01\nRows,30\n\n" + CSV,
    "padded title": "Lotto,,,\n" + lines(DRAWS),
    "sep line": "sep=;\n" + lines(TABLE, ";"),
    "quotes": lines([f'"{cell}"' for cell in row] for row in TABLE),
    "zero padding": lines([f"{value:03}" for value in draw] for draw in DRAWS),
    "points": lines([f"{value}.0" for value in draw] for draw in DRAWS),
    "decimal commas": lines(([f"{value},0" for value in draw] for draw in DRAWS), ";"),
    "exponents": lines([f"{value:e}" for value in draw] for draw in DRAWS),
    "full width": lines(DRAWS).replace("1", "\uff11"),
    "pandas": ",0,1,2,3\n" + lines([at, *draw] for at, draw in enumerate(DRAWS)),
    "reversed columns": lines(row[::-1] for row in TABLE),
    "cell with spaces": in_a_cell(" "),
    "cell with bars": in_a_cell("|"),
    "cell with dashes": in_a_cell(" - "),
    "cell with commas": in_a_cell(", ", '"[{}]"'),
    "line break in a remark": with_remark('"one, ""two""\nthree"'),
    "utf-8 mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "utf-16 unmarked": CSV.encode("utf-16-be"),
    "utf-32": CSV.encode("utf-32"),
    "western": with_remark("Numéro tiré").encode("cp1252"),
    "cyrillic": with_remark("Тираж лотереи").encode("cp1251"),
    "japanese": with_remark("抽選結果のポイント表").encode("cp932"),
    "gzip": gzip.compress(CSV[:99].encode()) + gzip.compress(CSV[99:].encode()),
    "zstd": zstd(CSV[:99].encode()) + zstd(CSV[99:].encode()),
    "bzip2": bz2.compress(CSV.encode()),
    "xz": lzma.compress(CSV.encode()),
    "gzip in zip": zipped({"a.gz": gzip.compress(CSV.encode()), "__MACOSX/._a.gz": "x"}),
    "xlsx": xlsx(cover=[["Our results"]], draws=[["Lotto"], [], *TABLE]),
    "json rows": json.dumps(DRAWS),
    "json rows under names": json.dumps([NAMES, *DRAWS]),
    "json records": json.dumps(RECORDS, indent=2),
    "json object": json.dumps({"range": [1, 49], "tags": ["a", "b", "c"], "r": {"d": DRAWS}}),
    "json lines": "".join(json.dumps(record) + "\n" for record in RECORDS),
    "json lines of rows": "".join(json.dumps(draw) + "\n" for draw in DRAWS),
    "parquet columns": parquet(day=DAYS, **dict(zip(NAMES, zip(*DRAWS, strict=True), strict=True))),
    "parquet lists": parquet(id=range(30), balls=DRAWS),
}


@pytest.mark.parametrize("chunk", [None, 7])
@pytest.mark.parametrize("habit", HABITS)
def test_the_same_draws(read, tiny_chunks, habit, chunk):
    if chunk:
        tiny_chunks(chunk)
    data = read(HABITS[habit], range=(1, 49))
    rows = data.rows.read(0, data.count)
    assert rows.shape == (30, 4)
    assert rows.tobytes() == bytes(value - 1 for draw in DRAWS for value in draw)


def test_a_name_in_a_code_page_can_be_asked_for(values):
    table = "Тираж;Выпавшее число\n7;4\n3;2\n"
    assert values(table.encode("cp1251"), columns=("выпавшее число",)) == [[4], [2]]
    assert values("x;Numéro\n7;4\n3;2\n".encode("cp1252"), columns=("numéro",)) == [[4], [2]]
