"""Anchors: the serials that pin the counter down, each issued at a time known only so well."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from headcount._core.arrays import Bools, Floats, Ints
from headcount._rate.model.calendar import days
from headcount._rate.model.numbering import Numbering
from headcount._rate.model.rows import Rows

# What is usual near a row is measured over this many rows on either side.
_NEIGHBOURS = 4


def nearby_mean(values: Floats) -> Floats:
    """Average each value with its neighbours."""
    window = np.ones(2 * _NEIGHBOURS + 1)
    total, terms = (np.convolve(each, window) for each in (values, np.ones(values.size)))
    return np.asarray(total / terms)[_NEIGHBOURS:-_NEIGHBOURS]


def behind_neighbours(position: Ints, time: Floats, reach: int = 1) -> Floats:
    """Return how much later each row is than the line between those `reach` rows either side."""
    rows = np.arange(time.size)
    before, after = np.maximum(rows - reach, 0), np.minimum(rows + reach, rows[-1])
    share = (position - position[before]) / np.maximum(position[after] - position[before], 1)
    return np.asarray(time - time[before] - share * (time[after] - time[before]))


@dataclass(frozen=True)
class Anchors:
    """Positions on the counter, in rising order, with what is known of when each was reached.

    Times are days since 1970. A date such as "5 March" is a window, and the rows that share it
    fall in it like sorted uniform draws. A late date is later than the issue by an exponential lag.
    """

    position: Ints
    opens: Floats
    """The start of each anchor's window."""
    width: Floats
    time: Floats
    """The expected time within each window, before any lag."""
    rank: Ints
    """The anchor's place, from 1, among the rows of its window."""
    ties: Ints
    """The number of rows in its window."""
    lag: Floats
    """The mean lag."""
    below: Ints
    """How much lower a masked serial's true position may be."""
    above: Ints
    row: Ints
    """The anchor's place among the rows, or -1 if it stands for a restart by the calendar."""
    run: Ints
    """A number that changes at each restart or jump, which hides the count in that gap."""
    number: Ints
    """How far the anchor is from the last restart, if the counter has any."""
    guessed: Ints
    """How much of its position is the rough count of hidden gaps."""

    @classmethod
    def of(cls, position: Ints, rows: Rows, step: int = 1, delays: Floats | None = None) -> Anchors:
        """Pin the counter with rows that are in order. Late dates have the `delays` of the rest.

        Rows that nothing has overtaken are the promptest. If they are a share p of all, their mean
        lag is close to ``1 - p**2`` times their spacing, and no longer than that of the others.
        """
        size = len(rows)
        starts = np.flatnonzero(np.diff(rows.middles, prepend=-np.inf))
        sizes = np.diff(starts, append=size)
        rank, ties = np.arange(size) - np.repeat(starts, sizes) + 1, np.repeat(sizes, sizes)
        # A time of day is as good as exact, unless the counter is seen to move within it.
        width = np.where((rows.width < 1) & (ties == 1), 0.0, rows.width)
        time, lag = np.sort(rows.opens + width * rank / (ties + 1)), np.zeros(size)
        time[1:] += 1e-6 * (np.diff(time) == 0)
        if delays is not None:
            # One more row counts as overtaken, so that dates stated to be late get some lag.
            prompt = size / (size + delays.size + 1)
            # Within a date, only the highest serial tells how far the counter has come.
            spacing = np.maximum(nearby_mean(np.gradient(time)), width)
            # Real lags have a long tail, so a row that trails its neighbours may be later still.
            trailing = [behind_neighbours(position, time, reach) for reach in (1, 2)]
            lag = (1 - prompt**2) * np.max([spacing, *trailing], axis=0)
            lag = np.minimum(lag, np.abs(delays).mean()) if delays.size else lag
        whole = rows.below // step, rows.above // step, np.arange(size), *np.zeros((3, size), int)
        return cls(position, rows.opens, width, time, rank, ties, lag, *whole)

    def restarting(
        self, numbering: Numbering, origin: int = 0, step: int = 1, *, leading: bool = False
    ) -> Anchors:
        """Mark the restarts, and pin those that the calendar dates: the first only if `leading`."""
        if not numbering.room:
            return self
        run, number = np.divmod(origin + step * self.position, numbering.room)
        anchors = replace(self, run=run, number=np.maximum(number // step, 1))
        if not numbering.calendar:
            return anchors
        first = np.flatnonzero(np.diff(run, prepend=run[0] - leading))
        start = np.floor(self.time[first]).astype("datetime64[D]")
        start = days(start.astype(f"datetime64[{numbering.calendar}]"))
        apart = (anchors.number[first] > 1) & (start < self.time[first])
        first, start = first[apart], start[apart]
        pins = replace(anchors[first], opens=start, time=start, row=np.full(first.size, -1))
        zeros, ones = np.zeros(first.size, np.int64), np.ones(first.size, np.int64)
        columns = vars(pins) | dict.fromkeys(("width", "lag", "below", "above"), zeros)
        columns |= dict.fromkeys(("rank", "ties", "number"), ones)
        columns["position"] = pins.position - pins.number + 1
        return Anchors(*(np.insert(old, first, columns[at]) for at, old in vars(anchors).items()))

    def __len__(self) -> int:
        return self.position.size

    def __getitem__(self, rows: Ints) -> Anchors:
        return Anchors(*(column[rows] for column in vars(self).values()))

    @property
    def windows(self) -> Floats:
        """The starts of the windows, and their ends."""
        return np.array([self.opens, self.opens + self.width])

    @property
    def late(self) -> bool:
        """Whether the dates may be later than the issue."""
        return bool(self.lag.any())

    @property
    def masked(self) -> bool:
        """Whether any position is known only to lie in a range."""
        return bool(self.below.any() or self.above.any())

    @property
    def position_variance(self) -> Floats:
        """The greatest variance that each anchor's position can have within its range."""
        return np.asarray(((self.below + self.above) / 2) ** 2)

    @property
    def time_variance(self) -> Floats:
        """The variance of each anchor's time, from its window and its lag."""
        share = self.rank / (self.ties + 1)
        return self.width**2 * share * (1 - share) / (self.ties + 2) + self.lag**2

    @property
    def bounding(self) -> Ints:
        """The first and the last anchor of each date, which alone bound the counter."""
        return np.flatnonzero((self.rank == 1) | (self.rank == self.ties))

    @property
    def hidden(self) -> Bools:
        """Whether a restart or a jump hides the count of each gap."""
        return np.asarray(np.diff(self.run) != 0)

    def bridged(self) -> Anchors:
        """Give each hidden gap a rough count, at the pace of the nearest others."""
        if not (hidden := self.hidden).any():
            return self
        count, length, seen = np.diff(self.position), np.diff(self.time), np.flatnonzero(~hidden)
        pace = nearby_mean(count[seen].astype(float)) / nearby_mean(length[seen])
        count[hidden] = np.ceil(np.interp(np.flatnonzero(hidden), seen, pace) * length[hidden])
        position, guessed = np.cumsum([np.append(0, each) for each in (count, count * hidden)], 1)
        return replace(self, position=self.position[0] + position, guessed=guessed)

    def outline(self, most_gaps: int) -> Ints:
        """Return the rows of fewer anchors, spread evenly over both the rows and the time."""
        # The rows of one window say nothing of the rate within it, so the middle one is enough.
        rows = np.flatnonzero(self.rank == (self.ties + 1) // 2)
        if rows.size <= most_gaps + 1:
            return rows
        time = self.time[rows]
        progress = (time - time[0]) / (time[-1] - time[0]) + np.linspace(0, 1, rows.size)
        return rows[np.unique(np.searchsorted(progress, np.linspace(0, 2, most_gaps + 1)))]
