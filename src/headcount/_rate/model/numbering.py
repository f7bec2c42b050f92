"""How serials lie on one rising counter, if they restart or their blocks are out of turn."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from headcount._core.arrays import Bools, Ints


def _zero() -> Ints:
    return np.zeros(1, np.int64)


@dataclass(frozen=True)
class Numbering:
    """Blocks of serials in the order of their issue. A serial's place in that order only rises.

    Attributes
    ----------
    starts, shifts
        The first place of each block, and what turns its places into serials.
    room
        Where the counter restarts after an unknown count, the places go on at a multiple of this.
    calendar
        NumPy's unit for the year, month or day at whose start it restarts, if any.
    ahead
        The first and last serial of each block that was taken ahead of the counter.
    """

    starts: Ints = field(default_factory=_zero)
    shifts: Ints = field(default_factory=_zero)
    room: int | None = None
    calendar: str | None = None
    ahead: tuple[tuple[int, int], ...] = ()

    @property
    def restarts(self) -> bool:
        """Whether the serials were found to start afresh."""
        return self.starts.size > 1 and self.room is not None

    def serials(self, places: Ints) -> Ints:
        """Return the serial at each place."""
        return places + self.shifts[self._block(places)] if self.starts.size > 1 else places

    def places(self, serials: Ints) -> tuple[Ints, Ints, Bools]:
        """Return each time that one of the serials comes round: which, its place, and if issued.

        One that no block holds is not issued, and has the place of the next higher block.
        """
        places = serials[:, None] - self.shifts
        inside = self._block(places) == np.arange(self.starts.size)
        nowhere = ~inside.any(axis=1)
        firsts = self.starts + self.shifts
        following = np.where(firsts > serials[nowhere, None], firsts, 2**62).argmin(axis=1)
        inside[nowhere, following], places[nowhere, following] = True, self.starts[following]
        which = np.nonzero(inside)[0]
        return which, places[inside], ~nowhere[which]

    def swapped(self, first: int, second: int, end: int) -> Numbering:
        """Let the places from `second` up to `end` come before those from `first`.

        Examples
        --------
        >>> Numbering().swapped(2, 3, 5).serials(np.arange(6))
        array([0, 1, 3, 4, 2, 5])
        """
        starts = np.union1d(self.starts, [first, second, end])
        moved = swap(starts, first, second, end)
        order = np.argsort(moved)
        low, high = self.serials(np.array([second, end - 1])).tolist()
        shifts = (self.serials(starts) - moved)[order]
        return replace(self, starts=moved[order], shifts=shifts, ahead=(*self.ahead, (low, high)))

    def _block(self, places: Ints) -> Ints:
        return np.maximum(np.searchsorted(self.starts, places, side="right") - 1, 0)


def swap(places: Ints, first: int, second: int, end: int) -> Ints:
    """Return where `places` go in `Numbering.swapped`."""
    cases = [places < first, places < second, places < end]
    return np.asarray(places + np.select(cases, [0, end - second, first - second], 0))
