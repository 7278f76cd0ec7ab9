"""Slow theory, kept by table and by code version. A damaged entry is worked out again."""

import hashlib
import io
import json
import time
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from games.game import Game
from games.odds import StrategyChart, Theory
from games.table import Table
from rng.cache import folder_for, load, store

_WORTH_KEEPING = 0.1
"""Seconds."""
_NO_BEARING = {"game", "name", "title", "assumed", "declared", "bets", "min_stake", "max_stake"}
_NO_BEARING |= {"seats", "rounds_per_shoe", "cut_card"}
_NO_BEARING |= {"money_unit", "rounding", "big_small_close_after"}


def cached_theory(game: Game[Any, Any], table: Table) -> Theory:
    folder = folder_for("games")
    if folder is None:
        return game.theory(table)
    key = f"{game.tables}{table.model_dump_json(exclude=_NO_BEARING)}".encode()
    path = folder / f"{hashlib.sha256(key).hexdigest()[:32]}.theory"
    if (packed := load(path, key)) is not None:
        return _unpack(packed, game)
    started = time.perf_counter()
    theory = game.theory(table)
    if time.perf_counter() - started > _WORTH_KEEPING:
        store(path, key, _pack(theory, game))
    return theory


def _pack(theory: Theory, game: Game[Any, Any]) -> bytes:
    plain = asdict(replace(theory, ways={}))
    plain["ways"] = [theory.ways.get(each, 0) for each in game.outcomes]
    arrays = plain.pop("strategy")
    packed = io.BytesIO()
    np.savez_compressed(packed, json=np.frombuffer(json.dumps(plain).encode(), np.uint8), **arrays)
    return packed.getvalue()


def _unpack(packed: bytes, game: Game[Any, Any]) -> Theory:
    arrays = dict(np.load(io.BytesIO(packed)))
    plain = json.loads(arrays.pop("json").tobytes())
    plain["ways"] = {o: ways for o, ways in zip(game.outcomes, plain["ways"], strict=True) if ways}
    plain["charts"] = [StrategyChart(**chart) for chart in plain["charts"]]
    return Theory(**plain, strategy=arrays)
