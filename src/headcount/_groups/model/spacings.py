"""What the model needs of a table of serials: a summary of each group, and a way to its rows."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

from headcount._core.arrays import Bools, Floats, Ints


class Spacings(NamedTuple):
    """What the numbering needs to know of each group's distinct serials, one entry a group."""

    seen: Ints
    lowest: Ints
    highest: Ints
    divisor: Ints
    """The greatest common divisor of the gaps between neighbours, or of some of them."""
    widest: Ints
    """The widest gap. Like `divisor` and `log_gaps`, it is 0 for a lone serial."""
    log_gaps: Floats
    """The sum of the gaps' natural logarithms."""

    def take(self, groups: Ints | Bools | slice) -> "Spacings":
        """Return the entries of some `groups`."""
        return Spacings._make(column[groups] for column in self)


class Tally(NamedTuple):
    """How many rows of the data held a serial, a blank, or an unreadable value that was skipped."""

    listed: int
    blanks: int
    skipped: int


class GroupedSerials(Protocol):
    """Groups that are known by their summaries, and whose rows cost a pass over the data."""

    spacings: Spacings
    listed: Ints
    tally: Tally

    @property
    def masked(self) -> Mapping[int, Ints]: ...
    def check_step(self, step: int) -> int: ...
    def serials(self, groups: Ints) -> list[Ints]: ...
