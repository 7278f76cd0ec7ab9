"""A set of raw words or draws, ready for its batteries."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from certify.inputs.data import RowFile
from reports.data_sets import Reading
from rng.arrays import Array
from rng.battery import Battery, Flaw
from rng.outcomes import OutcomeBattery
from rng.outcomes.design import Design
from rng.raw import Words
from rng.sampling import dtype_for
from rng.shape import Shape


@dataclass(frozen=True)
class View:
    """A file's rows, as a battery wants them. It is small, and can be sent to a worker."""

    file: RowFile
    together: int = 1
    """So many of the file's single values make one draw."""
    bins: tuple[int, int] | None = None
    """For floats: the width of a bin, and how many there are."""

    def read(self, start: int, count: int) -> Array:
        rows = self.file.read(start * self.together, count * self.together)
        if self.together > 1:
            rows = rows.reshape(count, self.together, *rows.shape[2:])
        if self.bins:
            rows = (rows // self.bins[0]).astype(dtype_for(self.bins[1]))
        return rows


def _unknown(row: int) -> None:
    return None


@dataclass(frozen=True)
class Sample:
    reading: Reading
    form: Words | OutcomeBattery
    rows: View
    """The values as they were read."""
    batteries: Sequence[tuple[Battery, View]]
    shortfalls: list[str]
    nist_only: bool = False
    line_of: Callable[[int], int | None] = _unknown
    key_of: Callable[[int], str | None] = _unknown
    not_covered: Sequence[str] = ()
    source: str | None = None
    """The file, member or sheet that it was read from, which other data sets may share."""
    from_a_shoe: bool = False
    """Whether its values are cards, or are drawn without replacement."""
    advise: Callable[[list[Flaw]], list[Flaw]] = list
    """Gives the same flaws, with what only the file can add: lines, and the flags to try."""
    on_workers: bool | None = None
    """Whether the workers can read its rows. None for rows in the scratch folder."""

    def for_worker(self) -> "Sample":
        """Without what only findings need: the lines, the keys and the advice."""
        return replace(self, line_of=_unknown, key_of=_unknown, advise=list)

    @property
    def name(self) -> str:
        return self.reading.name

    @property
    def design(self) -> Design:
        """A raw word counts as a draw of one value."""
        form = self.form
        return Design(Shape(1 << form.bits), form.count) if isinstance(form, Words) else form.design

    @property
    def designed_rows(self) -> View:
        """The values that `design` describes. For floats, those are the numbers of their bins."""
        return self.rows if isinstance(self.form, Words) else self.batteries[0][1]
