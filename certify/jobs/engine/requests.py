"""Requests as JSON Lines. Arrow joins the text, so a worker spends little on each round."""

import json
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from certify.inputs.arrow import Arrow, pa, pc
from certify.jobs.engine.exchange import Requests
from certify.jobs.money import Money, bets_among
from games.forcing.rounds import Lists
from games.model import Model
from rng.arrays import Array


class RequestText(NamedTuple):
    """The pieces of JSON that requests are made of, less the brackets of each list."""

    deal: Arrow
    actions: Arrow
    """These two are by round."""
    bet: Arrow
    terms: Arrow
    """These two are by bet. A name has no quotation marks."""

    @classmethod
    def of(cls, model: Model, requests: Requests) -> "RequestText":
        spec, rounds, bets = model.forcing, requests.rounds, requests.bets.values
        terms = pa.array([""]).take(np.zeros(len(bets), np.int64))
        if spec.terms:
            tickets, places = requests.settled_on
            keys = [f", {json.dumps(spec.terms(each))[1:-1]}" for each in tickets.terms.tolist()]
            own = np.where(bets_among(model, spec.own_bets)[bets], places, len(keys))
            terms = pa.array([*keys, ""]).take(own)
        names = pa.array([json.dumps(each.bet)[1:-1] for each in model.settlements])
        deal = _listed(rounds.deal, spec.value_text)
        actions = _listed(rounds.actions, spec.action_text)
        return cls(deal, actions, names.take(bets), terms)

    def lines(self, money: Money, requests: Requests, numbers: Array) -> Arrow:
        """Each ends in a line break."""
        stakes = _amounts(money, requests.stakes)
        bets = _joined('{"bet": "', self.bet, '", "stake": "', stakes, '"', self.terms, "}")
        return _joined(
            *('{"round": ', pa.array(numbers).cast(pa.string())),
            *(', "deal": [', self.deal, '], "actions": [', self.actions),
            *('], "bets": [', _by_round(requests.bets, bets), "]}\n"),
        )


def bytes_of(lines: Arrow) -> memoryview:
    _, offsets, text = lines.buffers()
    ends = np.frombuffer(offsets, np.int32)[lines.offset :]
    return memoryview(text or b"")[ends[0] : ends[len(lines)]]


def request_line(model: Model, requests: Requests, numbers: Array, at: int) -> str:
    one = requests[np.array([at])]
    line = RequestText.of(model, one).lines(Money.of(model.table), one, numbers[at : at + 1])
    return str(line[0].as_py()).strip()


def _joined(*pieces: Arrow | str) -> Arrow:
    return pc.binary_join_element_wise(*pieces, "")


def _by_round(lists: Lists, pieces: Arrow) -> Arrow:
    return pc.binary_join(pa.ListArray.from_arrays(lists.starts.astype(np.int32), pieces), ", ")


def _listed(lists: Lists, text_of: Callable[[int], str] | None) -> Arrow:
    coded = pa.array(lists.values).dictionary_encode()
    words = [json.dumps(text_of(n) if text_of else n) for n in coded.dictionary.to_pylist()]
    return _by_round(lists, pa.array(words, pa.string()).take(coded.indices))


def _amounts(money: Money, amounts: Array) -> Arrow:
    units = amounts // 10 ** (money.decimals - money.shown)
    digits = pc.ascii_lpad(pa.array(units).cast(pa.string()), money.shown + 1, "0")
    return (
        pc.binary_replace_slice(digits, -money.shown, -money.shown, ".") if money.shown else digits
    )
