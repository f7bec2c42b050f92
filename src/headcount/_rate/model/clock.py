"""The clock of a counter: its cumulative intensity, the count expected by each moment."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from headcount._core.arrays import Floats
from headcount._rate.model.cycle import WEEK, YEAR


@dataclass(frozen=True)
class Clock:
    """Draws of a rate: a slow drift, level between its `breaks`, times two cycles."""

    breaks: Floats
    drift: Floats
    """Numbers a day, by draw and cell. The first and last cells have no outer end."""
    week: Floats
    """The relative rate, by draw and slot of the week."""
    year: Floats
    """The relative rate, by draw and month of the year."""
    burst: Floats
    """By draw, the days over which bursts alone make a count vary by as much as its own size."""

    def thinned(self, every: int) -> Clock:
        """Keep one draw in so many."""
        parts = self.drift, self.week, self.year, self.burst
        return Clock(self.breaks, *(each[::every] for each in parts))

    def growth(self, first: float, last: float) -> Floats:
        """Return the slope of the line that best fits the log of the drift between two times."""
        times = np.linspace(first, last, 2 * self.breaks.size + 1)[1::2]
        centred = times - times.mean()
        return np.asarray(centred @ np.log(self.rate(times)) / (centred @ centred))

    def rate(self, times: Floats) -> Floats:
        """Return the drift, by time and draw."""
        return self.drift.T[np.searchsorted(self.breaks, times, side="right")]

    def expected(self, times: Floats) -> Floats:
        """Return the count expected since the earliest of `times`, by time and draw."""
        inside = (self.breaks > times.min()) & (self.breaks < times.max())
        cuts = np.union1d(times, self.breaks[inside])
        counts = self.rate(cuts[:-1]) * np.diff(cuts)[:, None]
        for cycle, profiles in ((WEEK, self.week), (YEAR, self.year)):
            counts *= np.maximum(cycle.means(np.eye(cycle.slots), cuts), 0).T @ profiles.T
        return np.pad(np.cumsum(counts, axis=0), ((1, 0), (0, 0)))[np.searchsorted(cuts, times)]

    def activity(self, times: Floats) -> Floats:
        """Return the posterior mean of the cycles' relative rate between consecutive `times`."""
        week, year = (each.mean(axis=0, keepdims=True) for each in (self.week, self.year))
        return np.ravel(WEEK.means(week, times) * YEAR.means(year, times))
