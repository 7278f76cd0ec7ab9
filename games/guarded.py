"""A plug-in's model, with all that it hands back checked. Our kernels trust their subscripts."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np

from games.cards import NO_CARD
from games.game import Game
from games.log_spec import CardList, DealColumn, LogSpec
from games.model import Model
from games.odds import Strategy
from games.rounds import Draws, Engine, Rounds
from games.table import Table
from rng.arrays import Array
from rng.plugins import Plugin, blamed_on_plugin, expect
from rng.shape import Shape

_Arguments = ParamSpec("_Arguments")
_Returned = TypeVar("_Returned")


def guarded_model(game: Game[Any], table: Table, plugin: Plugin) -> Model:
    def blamed(function: Callable[_Arguments, _Returned]) -> Callable[_Arguments, _Returned]:
        @wraps(function)
        def call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Returned:
            with blamed_on_plugin(str(plugin)):
                return function(*args, **kwargs)

        return call

    with blamed_on_plugin(str(plugin)):
        theirs = expect(game.compile(table), Model)
        if len(set(theirs.outcomes)) < len(theirs.outcomes):
            raise ValueError("two of its outcomes are the same")
        if not (theirs.bets and theirs.draws):
            raise ValueError("it needs at least one bet, and the shape of at least one draw")
        if theirs.progressive:
            raise ValueError("a plug-in cannot have a progressive jackpot")

    def make_engine(strategy: Strategy) -> Engine:
        engine = theirs.make_engine(strategy)

        def play(draws: Draws, rounds: int) -> Rounds:
            watched = _WatchedDraws(draws)
            try:
                with blamed_on_plugin(str(plugin)):
                    return _checked(engine(watched, rounds), theirs)
            finally:
                if watched.error:  # the stream's own error says more than the engine's
                    raise watched.error

        return play

    def make_log(model: Model) -> LogSpec:
        assert theirs.make_log
        log = expect(theirs.make_log(model), LogSpec)
        return replace(
            log,
            columns=tuple(_guarded_column(column, plugin) for column in log.columns),
            referee=blamed(log.referee),
        )

    model = replace(
        theirs,
        table=table,
        make_theory=blamed(theirs.make_theory),
        make_engine=blamed(make_engine),
        make_log=blamed(make_log) if theirs.make_log else None,
        score_label=blamed(theirs.score_label),
        decisions=blamed(theirs.decisions) if theirs.decisions else None,
        spell=blamed(theirs.spell),
        describe=blamed(theirs.describe),
        plugin=plugin,
    )
    # Both are worked out now, so that a fault in them is named before a job starts.
    blamed(lambda: (model.settlements, model.scores))()
    return model


class _WatchedDraws:
    """Remembers an error of the stream, which is no fault of the engine that asked."""

    def __init__(self, draws: Draws) -> None:
        self._draws = draws
        self.error: Exception | None = None

    def draws(self, shape: Shape, count: int) -> Array:
        shape, count = expect(shape, Shape), max(0, int(count))
        try:
            return self._draws.draws(shape, count)
        except Exception as error:
            self.error = error
            raise


def _checked(rounds: Rounds, model: Model) -> Rounds:
    """With arrays of the types that are hashed and stored."""
    seats = model.table.seat_count
    outcomes = _within(expect(rounds, Rounds).outcomes, len(model.outcomes), "outcome codes")
    outcomes = outcomes.reshape(-1, seats).astype(model.code_type)
    if not len(outcomes):
        raise ValueError("its engine played no round")
    deals, lengths = _bytes(rounds.deals, "deals"), rounds.lengths
    if lengths is None:
        deals = deals.reshape(outcomes.size, -1)
    else:
        deals, lengths = deals.ravel(), _bytes(lengths, "lengths").ravel()
        if (len(lengths), lengths.sum(dtype=np.int64)) != (outcomes.size, len(deals)):
            raise ValueError("its lengths must be one for each outcome, and add up to its deals")
    places = None if rounds.places is None else _bytes(rounds.places, "places")
    if (None if places is None else len(places)) != (
        len(outcomes) if model.table.has_cut_card else None
    ):
        raise ValueError("its rounds must have places if the table has a cut card, and only then")
    return Rounds(outcomes, deals, lengths, places)


def _guarded_column(column: DealColumn, plugin: Plugin) -> DealColumn:
    if isinstance(parse := column.parse, CardList):
        return column

    def checked(text: str) -> list[int]:
        with blamed_on_plugin(str(plugin)):
            try:
                values = np.array(list(parse(text)), np.int64)
            except ValueError as error:  # this says what is wrong with the cell
                complaint = error
            else:
                return list(_within(values, NO_CARD, "logged values").tolist())
        raise complaint

    return replace(column, parse=checked)


def _within(values: Array, limit: int, what: str) -> Array:
    values = np.ascontiguousarray(values)
    if values.size and (
        values.dtype.kind not in "biu" or values.min() < 0 or values.max() >= limit
    ):
        raise ValueError(f"its {what} must be whole numbers from 0 to {limit - 1:,}")
    return values


def _bytes(values: Array, what: str) -> Array:
    return _within(values, 256, what).astype(np.uint8, copy=False)
