"""What operators usually call our columns, their transactions and their bets."""

import re
from collections.abc import Iterator, Mapping, Sequence

from certify.inputs.cards import hand
from certify.inputs.kinds import kind_of
from certify.logs.bet_names import BetNames
from certify.logs.suitless import suitless_in
from games.cards import NO_CARD

_USUAL = {
    "round": "round roundid gameroundid roundno roundnumber gameround gameid gameno gamenumber "
    "roundref gameref handid handno spinid drawid id",
    "table": "table tablename tableid tablecode gamename game gametitle gametype gamecode",
    "bet": "bet betname bettype betcode betspot beton market selection wagertype code spot",
    "stake": "stake betamount stakeamount wager wageramount betmoney wagered totalbet bet amount",
    "amount": "amount txamount transactionamount transamount transbalance money delta value sum",
    "type": "txtype transactiontype transtype tradetype type action operation kind event",
    "account": "account accountid userid playerid username user login customerid memberid member "
    "customer playername screenname player",
    "currency": "currency ccy currencycode cur",
    "time": "time placedat placedon bettime timestamp createdat createtime created datetime "
    "playdate startedat starttime ts date",
    "closed_at": "closedat betsclosedat closetime",
    "shoe": "shoe shoeid shoeno shoenumber bootno",
    "shoe_round": "shoeround roundinshoe handinshoe",
    "seat": "seat seatno seatid seatnumber box",
    "status": "status betstatus roundstatus",
    "channel": "channel platform device",
    "player": "player playercards playerhand pcards",
    "dealer": "dealer banker dealercards bankercards dealerhand bankerhand bcards dcards",
    "result": "result winningnumber number pocket dice alldices bustedat crashpoint outcome",
    "actions": "actions decisions moves",
    "cash_out": "cashout cashedout",
}
PAID = (
    *("payout", "payoutamount", "paid", "return", "returned", "totalwin", "win", "winamount"),
    *("winnings", "won", "prize", "winloss", "winlose", "net", "netwin", "netamount", "netresult"),
    *("profit", "pl", "pnl", "ggr", "housewin"),
)
"""Any of these could be gross or net."""
_SOUNDS_LIKE = {"house_net": "ggr|house", "net": "net|los[se]|profit|^pn?l$"}
_TYPES = {
    "void": "roll ?back|refund|cancel|void|revers",
    "ignore": "deposit|withdraw|bonus|tip|promo|transfer",
    "payout": "credit|win|pay|settle",
    "stake": "debit|bet|stake|wager",
}
_ONE_OF_SEVERAL = {
    "player": r"(?:p|player)(?:card|c)?([1-9])",
    "dealer": r"(?:b|d|banker|dealer)(?:card|c)?([1-9])",
    "result": r"(?:dice|die)([1-9])",
}
_ORDINALS = ("first", "second", "third")


def spellings(name: str) -> list[str]:
    """A nested field also goes by its last keys, and a unit may follow a name.

    >>> spellings("result.player.Cards (all)")
    ['resultplayercards', 'playercards', 'cards']
    """
    keys = re.sub(r"[(\[].*", "", name).casefold().split(".")
    return [re.sub(r"[\W_]", "", "".join(keys[at:])) for at in range(len(keys))]


def named_like(words: Sequence[str], names: Sequence[str]) -> list[str]:
    """The likeliest first. The last key alone is not enough for an id or a code."""
    exact = [name for word in words for name in names if spellings(name)[0] == word]
    inner = (name for word in words if len(word) > 4 for name in names if word in spellings(name))
    return list(dict.fromkeys([*exact, *inner]))


def guess_columns(samples: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """By our name: the export's columns. `samples` has some of each column's filled cells."""
    found: dict[str, list[str]] = {}
    for ours, pattern in _ONE_OF_SEVERAL.items():
        numbered = {m[1]: n for n in samples if (m := re.fullmatch(pattern, spellings(n)[-1]))}
        ordinals = named_like(_ORDINALS, list(samples)) if ours == "result" else []
        if len(several := [numbered[at] for at in sorted(numbered)] or ordinals) > 1:
            found[ours] = several
    taken = {name for own in found.values() for name in own}
    for ours in ("player", "dealer", "type", *_USUAL):
        if ours in found or (ours, "type" in found) in (("amount", False), ("stake", True)):
            continue
        for name in named_like(_USUAL[ours].split(), list(samples)):
            if name not in taken and samples[name] and _fits(ours, name, samples[name]):
                found[ours] = [name]
                taken.add(name)
                break
    dated = (n for n, own in samples.items() if own and {*map(kind_of, own)} == {"date"})
    if "time" not in found and (time := next((n for n in dated if n not in taken), None)):
        found["time"] = [time]
    return found


def _fits(ours: str, name: str, cells: Sequence[str]) -> bool:
    with_digits = sum(bool(re.search(r"\d", cell)) for cell in cells) / len(cells)
    if ours in ("player", "dealer"):
        coded = "card" in name.lower()
        return coded or bool(suitless_in(cells)) or 2 * sum(map(_is_hand, cells)) > len(cells)
    if ours == "type":
        return {"stake", "payout"} <= {*map(kind_of_transaction, cells)} or (
            bool(re.search("^(tx|trans|trade)", name, re.I))
        )
    if ours == "bet" and spellings(name)[-1] == "bet":
        return with_digits < 1 or any(re.search(r"[^\W\d]{4}", cell) for cell in cells)
    if ours == "status":
        return with_digits < 1
    return with_digits > 0.9 if ours in ("stake", "amount", "time", "result") else True


def _is_hand(text: str) -> bool:
    try:
        return len(hand(NO_CARD, text)) > 0
    except ValueError:
        return False


def kind_of_transaction(text: str) -> str | None:
    return next((kind for kind, words in _TYPES.items() if re.search(words, text, re.I)), None)


def meaning_by_name(name: str) -> str:
    """Of a column of money paid."""
    fitting = (e for e, words in _SOUNDS_LIKE.items() if re.search(words, spellings(name)[-1]))
    return next(fitting, "payout")


def bet_by_name(bets: BetNames, text: str) -> int | None:
    """A prefix such as BAC_ and a last word such as Bet are left off."""
    return next((at for name in _shortened(text) if (at := bets.find(name)) is not None), None)


def _shortened(text: str) -> Iterator[str]:
    """Only a code can be a prefix: "Super Banker" is not "Banker"."""
    text = re.sub(r"(?i)[\s_-]+bet$", "", text)
    yield text
    yield re.sub(r"^[^\W_]+[_.]", "", text)
