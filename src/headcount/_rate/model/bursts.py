"""How unevenly a counter runs around its clock: gap by gap, and beyond the data."""

import numpy as np

from headcount._core.arrays import Floats
from headcount._rate.model.anchors import Anchors
from headcount._rate.model.clock import Clock
from headcount._rate.model.gaps import Gaps
from headcount._rate.model.pace import MOST_GAPS

# Real bursts have heavy tails, so their size is matched where intervals usually end.
_CALIBRATED_SHARE = 0.9
# The past is cut into this many stretches, to see how much the pace changed from one to the next.
_STRETCHES = 12
# More rows with a time of day than this tell little more about the bursts.
_MOST_TIMES = 50_000


class Bursts:
    """The days over which bursts alone make a count vary by as much as its own size."""

    def __init__(self, anchors: Anchors, clock: Clock) -> None:
        if len(anchors) > _MOST_TIMES and anchors.width.max() < 1:
            anchors = anchors[anchors.outline(_MOST_TIMES)]
        gaps = Gaps(anchors, clock.activity)
        self._time = gaps.time
        local = gaps.outlier_variance() + gaps.change_variance()
        self._extra = np.pad(local * gaps.length, 1)

        self._within = clock.burst
        if len(gaps) > MOST_GAPS:
            # The clock has not seen what happens within its gaps, so measure that apart, unless
            # lags hide it. The longer a gap, the likelier that a question is about it.
            measured = _measure(gaps, weights=gaps.time[2:] - gaps.time[:-2])
            self._within = np.maximum(measured, clock.burst * anchors.late)
        # The clock excuses past rushes and pauses, but a forecast must expect more of them.
        stretches = Gaps(anchors[anchors.outline(_STRETCHES)], clock.activity)
        self._beyond = np.maximum(clock.burst, _measure(stretches))

    def days(self, times: Floats) -> Floats:
        """Return the length of a burst, by time and draw."""
        gap = np.searchsorted(self._time, times)
        inside = (gap > 0) & (gap < self._time.size)
        usual = np.where(inside[:, None], self._within, self._beyond)
        return np.asarray(usual + self._extra[gap, None])


def _measure(gaps: Gaps, weights: Floats | None = None) -> float:
    if len(gaps) < 2:
        return 0.0
    return float(gaps.burst_days(np.array(gaps.roughness(_CALIBRATED_SHARE, weights))))
