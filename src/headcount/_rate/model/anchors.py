"""Anchors: the serials that pin the counter down, each issued at a time known only so well."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from headcount._core.arrays import Bools, Floats, Ints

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
    rank: Ints
    """The anchor's place, from 1, among the rows of its window."""
    ties: Ints
    """The number of rows in its window."""
    lag: Floats
    """The mean lag."""
    below: Ints
    """How much lower a masked serial's true position may be."""
    above: Ints
    series: Ints
    """A number that changes where the counter starts afresh, which hides the count in that gap."""

    @classmethod
    def of(cls, position: Ints, time: Floats, resolution: Floats, prompt: float = 1) -> Anchors:
        """Pin the counter with rows that are in order, a share `prompt` of all those seen.

        Rows that nothing has overtaken are the promptest. Under exponential lags, their own mean
        lag is close to ``1 - prompt**2`` times their spacing, which is exact at both extremes.
        """
        starts = np.flatnonzero(np.diff(time, prepend=-np.inf))
        sizes = np.diff(starts, append=time.size)
        rank, ties = np.arange(time.size) - np.repeat(starts, sizes) + 1, np.repeat(sizes, sizes)
        # A time of day is as good as exact, unless the counter is seen to move within it.
        width = np.where((resolution < 1) & (ties == 1), 0.0, resolution)
        lag, zeros = np.zeros(time.size), np.zeros(time.size, np.int64)
        if prompt < 1:
            middle = time + width * rank / (ties + 1)
            # Within a date, only the highest serial tells how far the counter has come.
            spacing = np.maximum(nearby_mean(np.gradient(middle)), width)
            # Real lags have a long tail, so a row that trails its neighbours may be later still.
            trailing = [behind_neighbours(position, middle, reach) for reach in (1, 2)]
            lag = (1 - prompt**2) * np.max([spacing, *trailing], axis=0)
        return cls(position, time, width, rank, ties, lag, zeros, zeros, zeros)

    def __len__(self) -> int:
        return self.position.size

    def __getitem__(self, rows: Ints) -> Anchors:
        return Anchors(*(column[rows] for column in vars(self).values()))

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
    def time(self) -> Floats:
        """The expected time within each window, before any lag."""
        return self.opens + self.width * self.rank / (self.ties + 1)

    @property
    def time_variance(self) -> Floats:
        """The variance of each anchor's time, from its window and its lag."""
        share = self.rank / (self.ties + 1)
        return self.width**2 * share * (1 - share) / (self.ties + 2) + self.lag**2

    @property
    def restarts(self) -> Bools:
        """Whether the counter starts afresh in each gap."""
        return np.asarray(np.diff(self.series) != 0)

    def bridged(self) -> Anchors:
        """Give each gap with a restart a rough count, at the median pace of the nearest others."""
        if not self.restarts.any():
            return self
        count, length = np.diff(self.position), np.diff(self.time)
        hidden, seen = np.flatnonzero(self.restarts), np.flatnonzero(~self.restarts)
        # The nearest may all lie on one side, so as many are compared from each.
        wanted = 2 * _NEIGHBOURS
        width = min(2 * wanted, seen.size)
        first = (np.searchsorted(seen, hidden) - wanted).clip(0, seen.size - width)
        around = seen[first[:, None] + np.arange(width)]
        order = np.argsort(np.abs(around - hidden[:, None]), kind="stable")
        near = np.take_along_axis(around, order[:, :wanted], axis=1)
        count[hidden] = np.ceil(np.median(count[near] / length[near], axis=1) * length[hidden])
        return replace(self, position=np.cumsum([self.position[0], *count]))

    def outline(self, most_gaps: int) -> Ints:
        """Return the rows of fewer anchors, spread evenly over both the rows and the time."""
        # The rows of one window say nothing of the rate within it, so the middle one is enough.
        rows = np.flatnonzero(self.rank == (self.ties + 1) // 2)
        if rows.size <= most_gaps + 1:
            return rows
        time = self.time[rows]
        progress = (time - time[0]) / (time[-1] - time[0]) + np.linspace(0, 1, rows.size)
        return rows[np.unique(np.searchsorted(progress, np.linspace(0, 2, most_gaps + 1)))]
