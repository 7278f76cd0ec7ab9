"""A logged keno ticket, and the draw that settles it."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from games.cards import NO_CARD
from games.keno.engine import marker_for
from games.keno.rules import Catches, Keno
from games.log_columns import numbers_in
from games.log_spec import DealColumn, LogSpec, Tickets, outcome_law
from games.luck import by_stored_code
from games.model import Model
from games.numbers import spell_amount
from games.referee import Breach, Hands, Ruling, Side, lengths, settled
from games.variants import LoggedFault
from rng.arrays import Array, Bytes
from rng.jit import kernel


def log_spec(table: Keno, model: Model[Catches]) -> LogSpec:
    outcomes_of, catches = marker_for(table), np.array(model.outcomes)
    width = (max(table.drawn, *table.picks, 20) // 8 + 1) * 8
    offered = [int(each.bet.partition(":")[2]) for each in model.settlements]
    bet_of = np.full(width, -1)
    bet_of[offered] = range(len(offered))
    # By picks and catch: an outcome in which the ticket of that size has that catch.
    code_of = np.zeros((width, width), np.int32)
    for place, picks in enumerate(table.picks):
        code_of[picks, catches[:, place]] = range(len(catches))

    def referee(hands: Hands) -> Ruling:
        caught, off = _mark(hands.player, hands.dealer, table.balls, table.drawn)
        codes = code_of[lengths(hands.player), caught][:, None]
        balls = hands.dealer[:, : table.drawn] - np.uint8(1)
        balls[off] = range(table.drawn)
        cause = f"The draw is not {table.drawn} different balls of 1 to {table.balls}"
        breaches = [Breach("impossible-draw", cause, off)]
        dealt = outcomes_of(balls + np.uint8(1))
        return Ruling(
            settled(codes, breaches), breaches, dealt, balls, records=codes.view(np.uint8)
        )

    numbers = np.arange(1, width + 1)
    usual = np.where(numbers <= np.array(offered)[:, None], numbers, NO_CARD).astype(np.uint8)
    words = tuple(map(str, range(table.balls + 1)))
    event = {f"numbers 1 to {offered[-1]} win": model.settlements[-1].wins}
    picked = DealColumn("picks", "player", partial(_picks, table), words)
    return LogSpec(
        columns=(
            replace(picked, aliases=("spots", "ticket", "selected")),
            DealColumn("result", "dealer", _numbers, words, aliases=("drawn", "balls")),
        ),
        width=width,
        referee=referee,
        spell=_spell,
        law=outcome_law(model, event),
        variants=partial(_variants, table),
        tickets=Tickets(lambda tickets: bet_of[lengths(tickets)], usual),
        draw=table.shape,
        draw_name="balls",
        first_value=1,
        luck=by_stored_code(model.bets, model.outcomes, model.probabilities),
        write=lambda rounds, strategy: {"dealer": rounds.deals},
    )


def _numbers(text: str) -> list[int]:
    return numbers_in(re.sub(r"\b00\b", "0", text), "4 17 62")


def _picks(table: Keno, text: str) -> list[int]:
    picks = sorted(_numbers(text))
    if picks and picks[0] < 1:
        raise ValueError("holds 0, but balls are numbered from 1. Ask for a log that counts so.")
    if picks and picks[-1] > table.balls:
        raise ValueError(f"holds a number over {table.balls}. For more balls, pass --set balls=N.")
    if len(set(picks)) < len(picks):
        raise ValueError("holds a number twice, so it is no ticket.")
    return picks


def _spell(logged: Mapping[Side, bytes]) -> str:
    picks, drawn = (" ".join(map(str, side)) for side in (logged["player"], logged["dealer"]))
    return f"picks {picks}, drawn {drawn or 'missing'}"


def _variants(table: Keno, fault: LoggedFault) -> Iterator[str]:
    picks, balls = fault.deal["player"], fault.deal["dealer"]
    if fault.outcome is not None:
        pays = list(table.pays[str(len(picks))])
        pays[len({*picks} & {*balls})] = fault.returned
        yield f"pays.{len(picks)} = [{', '.join(map(spell_amount, pays))}]"
    elif 0 < len(balls) == len({*balls}) != table.drawn:
        yield f"drawn = {len(balls)}"


@kernel
def _mark(tickets: Bytes, draws: Bytes, balls: int, drawn: int) -> tuple[Bytes, Array]:
    """Each ticket's catch, and whether its draw is not `drawn` different balls."""
    caught, off = np.zeros(len(tickets), np.uint8), np.zeros(len(tickets), np.bool_)
    last_drawn_in = np.full(256, -1)
    for row in range(len(tickets)):
        off[row] = draws[row, drawn] != NO_CARD
        for place in range(drawn):
            ball = draws[row, place]
            off[row] |= not 1 <= ball <= balls or last_drawn_in[ball] == row
            last_drawn_in[ball] = row
        for number in tickets[row]:
            caught[row] += number != NO_CARD and last_drawn_in[number] == row
    return caught, off
