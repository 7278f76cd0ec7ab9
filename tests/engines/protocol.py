import json
import sys
from decimal import Decimal


class DealSpentError(Exception):
    pass


class Deal:
    def __init__(self, values):
        self.values, self.used = values, 0

    def one(self):
        return self.take(1)[0]

    def take(self, count):
        self.used += count
        if self.used > len(self.values):
            raise DealSpentError
        return self.values[self.used - count : self.used]


def answer(game, cashier, request):
    deal, bets = Deal(request["deal"]), request["bets"]
    for bet in bets:
        bet["stake"] = Decimal(bet["stake"])
    try:
        payouts = cashier.pay(game, bets, game.play(deal, request.get("actions", []), bets))
    except DealSpentError:
        # A faulty game can want more than it was sent. `used` then shows that.
        payouts = ["0"] * len(bets)
    return {"round": request["round"], "used": deal.used, "payouts": payouts}


def serve(game, cashier):
    """Flushes once for all the requests that came together."""
    rest = b""
    while chunk := sys.stdin.buffer.read1(1 << 16):
        *lines, rest = (rest + chunk).split(b"\n")
        replies = (answer(game, cashier, json.loads(line.decode())) for line in lines)
        sys.stdout.write("".join(json.dumps(reply) + "\n" for reply in replies))
        sys.stdout.flush()
