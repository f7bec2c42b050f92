"""What the model needs of a table of serials: a summary of each group, and a way to its rows."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Bools, Floats, Ints


class Spacings(NamedTuple):
    """What the numbering needs to know of each group's distinct serials, one entry a group."""

    seen: Ints
    lowest: Ints
    highest: Ints
    widest: Ints
    """The widest gap. Like `log_gaps`, it is 0 for a lone serial."""
    log_gaps: Floats
    """The sum of the gaps' natural logarithms."""

    @property
    def divisor(self) -> Ints:
        """A multiple of the gaps' greatest common divisor, which no engine has as an aggregate."""
        divisor: Ints = np.gcd(self.highest - self.lowest, self.widest)
        return divisor

    def take(self, groups: Ints | Bools | slice) -> "Spacings":
        """Return the entries of some `groups`."""
        return Spacings._make(column[groups] for column in self)


class RowCounts(NamedTuple):
    """How many rows of the data held a serial, a blank, or an unreadable value that was skipped."""

    listed: int
    blanks: int
    skipped: int


class GroupedSerials(Protocol):
    """Groups that are known by their summaries, and whose rows cost a pass over the data."""

    spacings: Spacings
    series: NDArray[Any]
    listed: Ints
    row_counts: RowCounts

    @property
    def masked(self) -> Mapping[int, Ints]: ...
    def off_step(self, step: int) -> Bools: ...
    def serials(self, groups: Ints) -> list[Ints]: ...
