"""The clock of a counter: how many numbers it is expected to have issued by each moment."""

from dataclasses import dataclass

import numpy as np

from headcount._core.arrays import Floats
from headcount._rate.model.cycle import busy_days


@dataclass(frozen=True)
class Clock:
    """Draws of a rate: a slow drift, level between its `breaks`, times a weekly profile."""

    breaks: Floats
    drift: Floats
    """Numbers a day, by draw and cell. The first and last cells have no outer end."""
    profile: Floats
    """The relative rate, by draw and slot of the week."""
    burst: Floats
    """By draw, the days over which bursts alone make a count vary by as much as its own size."""

    def rate(self, times: Floats) -> Floats:
        """Return the drift at each time, by draw."""
        return self.drift[:, np.searchsorted(self.breaks, times, side="right")]

    def expected(self, times: Floats) -> Floats:
        """Return the count expected between the earliest of `times` and each, by draw."""
        inside = (self.breaks > times.min()) & (self.breaks < times.max())
        cuts = np.union1d(times, self.breaks[inside])
        in_each_slot = busy_days(np.eye(self.profile.shape[1]), cuts)
        counts = self.rate(cuts[:-1]) * (self.profile @ in_each_slot)
        running = np.pad(np.cumsum(counts, axis=1), ((0, 0), (1, 0)))
        return running[:, np.searchsorted(cuts, times)]
