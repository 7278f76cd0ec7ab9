"""What is known of a log once it has been read. Every block of an audit gets it."""

from dataclasses import dataclass

from games.model import Model
from games.registry import compile_table
from games.table import Table


@dataclass(frozen=True)
class LogSetup:
    table: Table
    has_shoes: bool
    """Whether the log has a shoe column."""
    channels: int
    currencies: int
    first_rows: tuple[int, ...]
    """Of each file or sheet."""

    @property
    def model(self) -> Model:
        return compile_table(self.table)

    @property
    def by_shoe(self) -> bool:
        """Whether the cards are followed through each shoe."""
        return self.has_shoes and self.table.shares_shoes
