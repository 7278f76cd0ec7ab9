"""All that a plug-in imports from certify. docs/plugins.md explains each name.

These names are public API. Import them from here, because the modules that define them may change.
"""

from games.bets import Bet, Line
from games.game import Game
from games.model import Model
from games.odds import Theory
from games.result_log import result_log
from games.rounds import Draws, Rounds
from games.table import Table
from rng.jit import kernel
from rng.plugin_tests import PluginTest
from rng.shape import Shape
from rng.stream import Generator

__all__ = [
    "Bet",
    "Draws",
    "Game",
    "Generator",
    "Line",
    "Model",
    "PluginTest",
    "Rounds",
    "Shape",
    "Table",
    "Theory",
    "kernel",
    "result_log",
]
