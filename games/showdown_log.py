"""A logged round of poker against a dealer.

A dealer's cards that the log leaves out are made up from the rest of the deck, by a hash of the
round's id and cards. They settle no bet. But an honest deal, completed so, has exactly the odds
of theory, whichever hands the players chose to fold.
"""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from games.cards import CARD_NAMES, DECK, NO_CARD, spell
from games.log_columns import DEALER, PLAYER, spell_hands
from games.log_spec import (
    BetLimits,
    Contest,
    DealColumn,
    HiddenCard,
    LogSpec,
    outcome_law,
    wins_of_bets,
)
from games.luck import in_one_step
from games.made_up import below, seed_of
from games.model import Model
from games.odds import Strategy
from games.referee import Breach, Hands, Luck, Referee, Ruling, Side, lengths, settled
from games.rounds import Dealer, Rounds
from games.showdown import FIVE_CARD_HANDS, End, Showdown
from rng.arrays import Array, Bytes, Floats
from rng.jit import kernel
from rng.shape import Shape

PLAY, FOLD = b"PF"
ACTION_WORDS = {PLAY: "play", FOLD: "fold"}
_CHOICES = dict.fromkeys(("play", "raise", "call", "p", "r"), PLAY) | {"fold": FOLD, "f": FOLD}
UP_CARD, FOLDED, PLAYED, HIDES, SORTS, _AT_BEST = range(5, 11)
"""A hand's record, after the player's cards: the dealer's first card as logged, whether the player
folded, the end without a fold, whether this log hides that first card or sorts the dealer's hand,
and in two bytes the outcome at best play."""

_CONTESTS = np.array([end for end in End if end is not End.FOLD])


def at_best(records: Bytes) -> Array:
    return records.view(np.uint16)[:, _AT_BEST // 2]


def poker_log(
    model: Model[Showdown],
    size: int,
    referee: Referee,
    *,
    chosen: tuple[str, ...],
    luck: Luck,
    poor_play: Strategy,
    beside: Mapping[str, tuple[str, ...]],
) -> LogSpec:
    """For hands of `size` cards. The other arguments are fields of the log spec or its limits."""
    scores, ends = model.scores, np.array([outcome.end for outcome in model.outcomes])
    names = {each.hand: model.describe(each).partition(",")[0] for each in model.outcomes}
    hands = {f"{name} dealt": scores == hand for hand, name in names.items()}
    shared = np.array([outcome.shared for outcome in model.outcomes])
    for best in range(1, shared.max() + 1):
        hands[f"{FIVE_CARD_HANDS[best]} in both hands"] = shared == best
    own = {"a pair or better": scores > 0}
    contests = [
        Contest(f"{name}, {end.words}", scores >= least, (scores >= least) & (ends == end))
        for least, name in ((1, "a pair or better"), (2, "over a pair"))
        for end in (End.UNQUALIFIED, End.WIN, End.LOSE)
    ]
    law, law_if_hidden = (
        replace(outcome_law(model, events), rare_events=hands)
        for events in (wins_of_bets(model, " at best play") | own, own)
    )

    def write(rounds: Rounds, strategy: Strategy) -> dict[str, Bytes]:
        actions = np.where(ends[rounds.outcomes] == End.FOLD, FOLD, PLAY).astype(np.uint8)
        player, dealer = np.split(rounds.deals, 2, axis=1)
        return {"player": player, "dealer": dealer, "actions": actions}

    # No choice moves a side bet, and a jackpot is judged by its hits.
    unplayed = {each.bet for each in model.settlements if not model.jackpot_on(each)} - {*chosen}

    def with_side_bets(
        records: Bytes, opens: Array, shuffled: Array, chances: Floats
    ) -> Mapping[str, Floats]:
        sides = {
            bet.name: in_one_step(bet, model.outcomes, chances)[at_best(records)]
            for bet in model.bets
            if bet.name in unplayed
        }
        return {**luck(records, opens, shuffled, chances), **sides}

    most_staked = max(line.staked for bet in model.settlements for line in bet.lines)
    words = [ACTION_WORDS.get(code) for code in range(PLAY + 1)]
    actions = DealColumn("actions", "actions", _choice, words, if_blank="Write play or fold.")
    return LogSpec(
        columns=(PLAYER, DEALER, actions),
        referee=referee,
        breaches=("wrong-draw",),
        limits=BetLimits(beside=beside),
        spell=_spell,
        law=law,
        hidden_card=HiddenCard(hides_too_many, law_if_hidden, contests, values=size, roles=1),
        draw=Shape(DECK, 2 * size, 1),
        draw_name="cards",
        draws_as_dealt=False,
        value_names=CARD_NAMES,
        roles=("players' cards", "dealer's cards"),
        chosen=chosen,
        added_stakes={PLAY: int(most_staked) - 1},
        luck=with_side_bets,
        write=write,
        poor_play=poor_play,
    )


def _choice(text: str) -> list[int]:
    if text and text.lower() not in _CHOICES:
        raise ValueError("is neither play nor fold.")
    return [_CHOICES[text.lower()]] if text else []


def _spell(logged: Mapping[Side, bytes]) -> str:
    actions = "".join(ACTION_WORDS[code] for code in logged["actions"])
    return spell_hands(spell(logged["player"]), logged["dealer"], "dealer", actions)


def poker_referee(
    model: Model[Showdown], size: int, best: Dealer, always: Dealer, shows: bool
) -> Referee:
    """`best` plays by the table's strategy, and `always` never folds. With `shows`, players see
    the dealer's first card before they choose."""
    # Without the dealer's cards, every end is open, and so is every hand that both could make.
    firsts = np.array([n for n, each in enumerate(model.outcomes) if each[:2] == (0, End.FOLD)])
    columns = max(len(firsts), len(_CONTESTS))
    any_shared, any_end = np.resize(firsts, columns), np.resize(_CONTESTS, columns)
    per_shared = len(model.outcomes) // len(firsts)

    def referee(hands: Hands) -> Ruling:
        held, shown = lengths(hands.player), lengths(hands.dealer)
        packets = np.hstack([hands.player[:, :size], hands.dealer[:, :size]])
        _complete(packets, np.append(np.flatnonzero(hands.opens), len(packets)), hands.salt)
        played = always(packets).outcomes.astype(np.int32)
        end, whole = played % len(End), (shown == size)[:, None]
        outcomes = np.where(whole, played - end, (played - end) % per_shared + any_shared)
        outcomes += np.where(hands.actions[:, :1] == FOLD, End.FOLD, np.where(whole, end, any_end))
        breaches = [
            Breach("wrong-draw", f"A player's hand does not hold {size} cards", held != size),
            Breach("wrong-draw", f"The dealer's hand holds over {size} cards", shown > size),
        ]
        cards = packets.copy()
        cards[~hands.closes, size:] = NO_CARD
        roles = np.tile(np.arange(2, dtype=np.uint8).repeat(size), (len(cards), 1))
        dealt, blind = best(packets).outcomes[:, 0], int((shown == 0).sum()) if shows else 0
        sorts = shows and _looks_sorted(hands.dealer[hands.opens & (shown == size), :size])
        records = np.zeros((len(packets), 16), np.uint8)
        records[:, :size], records[:, UP_CARD] = packets[:, :size], hands.dealer[:, 0]
        records[:, FOLDED], records[:, PLAYED] = hands.actions[:, 0] == FOLD, end[:, 0]
        at_best(records)[:], records[:, SORTS] = dealt, sorts
        records[:, HIDES] = hides_too_many(blind, len(packets))
        return Ruling(
            settled(outcomes, breaches),
            breaches,
            dealt,
            packets,
            cards,
            roles,
            blind,
            len(packets) if sorts else 0,
            records,
        )

    return referee


def hides_too_many(hidden: int, hands: int) -> bool:
    """Whether so many hands hide a card that the player saw, that the rest are no fair sample.
    A few move a count by a small part of its SD, and must not switch any test off."""
    return hidden > math.sqrt(hands) / 10


def _looks_sorted(dealers: Bytes) -> bool:
    """In the order dealt, two ranks or suits stand as often one way round as the other. Sorted by
    any rule, they mostly stand one way. A few hands look sorted too, which is the safe side."""
    for kinds, count in ((dealers >> 2, 13), (dealers & 3, 4)):
        pairs = np.bincount(kinds[:, 1] * count + kinds[:, -1], minlength=count**2)
        pairs = pairs.reshape(count, count)
        if np.abs(pairs - pairs.T).sum() >= pairs.sum() - pairs.trace():
            return True
    return False


@kernel
def _complete(packets: Bytes, starts: Array, salt: Array) -> None:
    """Fills each empty place of a round's `packets` with a card that the round has not used. Each
    row is a player's hand and then the dealer's, and `starts` gives each round's first row. It also
    shuffles each hand, since a log may have sorted it."""
    size, state = packets.shape[1] // 2, np.zeros(1, np.uint64)
    for number in range(len(starts) - 1):
        first, stop = starts[number], starts[number + 1]
        used = 0
        for row in range(first, stop):
            for card in packets[row]:
                used |= 1 << card if card != NO_CARD else 0
        state[0] = seed_of(salt[first], used)
        for row in range(first, stop):
            for at in range(0, 2 * size if row == first else size, size):
                for place in range(size):
                    while packets[row, at + place] == NO_CARD:
                        card = below(state, DECK)
                        if not used >> card & 1 or used == (1 << DECK) - 1:
                            packets[row, at + place], used = card, used | 1 << card
                    here, other = at + place, at + below(state, place + 1)
                    packets[row, here], packets[row, other] = (
                        packets[row, other],
                        packets[row, here],
                    )
            for place in range(size, 2 * size):
                packets[row, place] = packets[first, place]
