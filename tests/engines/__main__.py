import sys
from importlib import import_module

from tests.engines import faults

FAMILIES = {
    "baccarat.Baccarat": "baccarat no-commission-baccarat ez-baccarat",
    "blackjack.Blackjack": "blackjack american-blackjack",
    "roulette.Roulette": "roulette american-roulette french-roulette",
    "dice.SicBo": "sic-bo",
    "dice.Craps": "craps",
    "table_poker.ThreeCard": "three-card-poker three-card-poker-bonus",
    "table_poker.Stud": "caribbean-stud five-card-stud",
    "video_poker.VideoPoker": "video-poker bonus-poker double-double-bonus deuces-wild joker-poker",
    "instant.Keno": "keno",
    "instant.Prizes": "prizes",
    "instant.Crash": "crash",
    "slots.Slot": "slot ways-slot cascade-slot",
}
GAMES = {name: family for family, names in FAMILIES.items() for name in names.split()}


def load(path):
    """Imports late, so that a fault is planted first."""
    module, name = path.split(".")
    return getattr(import_module(f"tests.engines.{module}"), name)


def main(name=None, *settings):
    if name not in GAMES:
        sys.exit(f"usage: python -m tests.engines GAME [KEY=VALUE ...]\ngames: {' '.join(GAMES)}")
    options = dict(setting.split("=", 1) for setting in settings)
    if "fault" in options:
        fault = faults.BY_NAME[options.pop("fault")]
        faults.plant(fault)
        options = dict(setting.split("=", 1) for setting in fault.options) | options
    # The game goes first, since a slot's max_win is not money.
    game = load(GAMES[name])(name, options)
    cashier = load("money.Cashier")(options)
    if options:
        sys.exit(f"unknown options: {' '.join(options)}")
    load("protocol.serve")(game, cashier)


if __name__ == "__main__":
    main(*sys.argv[1:])
