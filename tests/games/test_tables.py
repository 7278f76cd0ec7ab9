from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from games import theory_cache
from games.documents import DocumentError, flatten
from games.loading import build_table, read_table, shipped_table, shipped_text
from games.registry import GAMES, compile_table


@pytest.mark.parametrize(
    ("game", "settings", "words"),
    [
        ("baccarat", {"deks": 6}, "unknown key deks. Did you mean decks?"),
        ("baccarat", {"pays.tye": 9}, "unknown key pays.tye. Did you mean pays.tie?"),
        ("baccarat", {"pays.player-bonus": 9}, "Set one of pays.player-bonus.natural"),
        ("baccarat", {"pays.tie": -1}, "pays.tie = -1: cannot be negative"),
        ("baccarat", {"pays.tie": "nan"}, "pays.tie"),
        ("baccarat", {"pays.tie": "1e-999999999"}, "pays.tie"),
        ("baccarat", {"pays.tie": "3:0"}, "pays.tie"),
        ("baccarat", {"pays.tie": True}, "pays.tie"),
        ("baccarat", {"decks": 0}, "decks = 0"),
        ("baccarat", {"decks": True}, "decks = True"),
        ("baccarat", {"cut_card": 417}, "cut_card = 417"),
        ("baccarat", {"rounds_per_shoe": 70}, "rounds_per_shoe = 70"),
        ("baccarat", {"cut_card": 300, "rounds_per_shoe": 9}, "cannot both be set"),
        ("baccarat", {"declared.bnaker.rtp": 0.98}, "Did you mean banker?"),
        ("baccarat", {"declared.banker.rtp": 98.94}, '"98.94%"'),
        ("baccarat", {"declared.banker.edge": 0.01}, "unknown key declared.banker.edge"),
        ("baccarat", {"name": "../up"}, "name"),
        ("baccarat", {"min_stake": 5, "max_stake": 1}, "min_stake"),
        ("baccarat", {"bets": ["lucky-6"]}, "unknown bet lucky-6"),
        ("roulette", {"decks": 6}, "unknown key decks"),
        ("blackjack", {"seats": 8}, "seats = 8"),
        ("blackjack", {"cut_card": 500}, "cut_card = 500"),
        ("blackjack", {"rounds_per_shoe": 100}, "rounds_per_shoe = 100"),
        ("blackjack", {"strategy": "counting"}, "strategy = 'counting'"),
        ("blackjack", {"dealer_blackjack_takes": "some"}, "dealer_blackjack_takes"),
        ("three-card-poker", {"strategy": "QJT"}, "strategy = 'QJT'"),
        ("three-card-poker", {"decks": 2}, "decks = 2"),
        ("caribbean-stud", {"strategy": "bold"}, "strategy = 'bold'"),
        ("caribbean-stud", {"jackpot.to_meter": 0.605}, "jackpot.to_meter"),
    ],
)
def test_an_impossible_table_is_refused_by_its_key(game, settings, words):
    with pytest.raises(DocumentError) as error:
        shipped_table(game, settings)
    assert words in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_copy_takes_its_files_name_and_its_own_pays(tmp_path, encoding):
    path = tmp_path / "High roller.toml"
    path.write_text(
        shipped_text("baccarat").replace("\ntie = 8", "\ntie = 9"), encoding, newline="\r\n"
    )
    table = read_table(path)
    assert (table.name, table.pays["tie"]) == ("High-roller", 9)
    assert table.pays["banker"] == Fraction(19, 20)


def test_what_a_file_leaves_out_is_assumed_and_what_is_set_is_not():
    table = build_table({"game": "baccarat", "name": "x", "pays": {"tie": 9}}, "x", {"decks": 6})
    assert "pays.banker" in table.assumed
    assert not {"pays.tie", "decks"} & set(table.assumed)


def test_house_is_another_name_for_any_triple():
    table = shipped_table("sic-bo", {"declared.house.rtp": "86.1%", "bets": ["house", "total:*"]})
    assert list(table.declared) == ["any-triple"]
    assert len(compile_table(table).settlements) == 15


@pytest.mark.parametrize("name", GAMES)
def test_a_table_survives_being_stored(name):
    first = GAMES[name].compile(shipped_table(name)).bets[0].name
    table = shipped_table(name, {f"declared.{first}.rtp": "0.9700", "max_stake": "4/3"})
    again = build_table(table.model_dump(mode="json", exclude_none=True), name)
    assert again == table
    assert str(again.declared[first].rtp) == "0.9700"


@given(st.sampled_from(list(GAMES)), st.data())
def test_any_setting_gives_a_table_or_a_clear_error(name, data):
    key = data.draw(st.sampled_from(sorted(flatten(shipped_table(name).model_dump()))))
    plain = st.integers() | st.floats() | st.text() | st.booleans()
    value = data.draw(plain | st.lists(plain, max_size=2))
    try:
        assert shipped_table(name, {key: value}).name == name
    except DocumentError as error:
        message = str(error)
    else:
        return
    assert key.rpartition(".")[2] in message or key.partition(".")[0] in message


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: data[:99] + b"x" + data[100:]]
)
def test_a_damaged_theory_cache_is_rebuilt(tmp_path, monkeypatch, damage):
    monkeypatch.setattr(theory_cache, "folder_for", lambda package: tmp_path)
    monkeypatch.setattr(theory_cache, "_WORTH_KEEPING", 0)
    table = shipped_table("sic-bo")
    fresh = GAMES["sic-bo"].compile(table).theory
    (entry,) = tmp_path.iterdir()
    whole, written = entry.read_bytes(), entry.stat().st_ino
    assert GAMES["sic-bo"].compile(table).theory.ways == fresh.ways
    assert entry.stat().st_ino == written
    entry.write_bytes(damage(whole))
    assert GAMES["sic-bo"].compile(table).theory.ways == fresh.ways
    assert len(entry.read_bytes()) == len(whole)
    assert entry.read_bytes() != damage(whole)
