"""The gaps between anchors: the mean rate over each, and how noisy a measure of it that is."""

from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from headcount._core.arrays import Floats
from headcount._numerics.special import normal_reach
from headcount._rate.model.anchors import Anchors, nearby_mean
from headcount._rate.model.cycle import busy_days

# A running median of five follows a change of pace, but not one or two odd gaps.
_WINDOW = 5
# A gap this many standard deviations from its neighbours holds a jump or a pause.
_SURPRISE = 3.5
# The neighbours of a gap that differ by this many have a change of pace between them.
_STEP = 2
# The deviation is measured on this share of the gaps, which leaves room for odd ones.
_ORDINARY_SHARE = 0.7
# Bursts are not instantaneous, so their noise levels off in gaps this short, beside the mean gap.
_SHORTEST = 0.05
# At this variance a gap's count already comes all at once.
_WILDEST_BURSTS = 2.0
# Only to guess its length, a gap's pace is taken to differ from its neighbours' by this share.
_USUAL_CHANGE = 0.3


class Gaps:
    """The stretches between consecutive anchors, with a known weekly `profile` taken out.

    Attributes
    ----------
    length
        In days.
    likely_length
        In days at the mean rate of the week. Where the anchors' times are in doubt, it leans
        towards the time that the count would take at the pace of the neighbouring gaps.
    log_rate
        The log of the numbers issued a day. Half a count is taken off, which makes it unbiased
        for the wait between Poisson arrivals. It is linearised around `likely_length`, because an
        error in a time adds to a length and does not multiply it.
    level
        The same, over all the gaps together.
    poisson
        The variance of `log_rate` if numbers are issued independently at a steady rate.
    burstiness
        The variance of `log_rate` that bursts add, relative to a gap of the mean length.
    """

    def __init__(self, anchors: Anchors, profile: Floats | None = None) -> None:
        self.time, self.time_variance = anchors.time, anchors.time_variance
        self.length = np.diff(self.time)
        self.mean_length = float(self.length.mean())
        count = np.diff(anchors.position) - 0.5
        busy = self.length if profile is None else busy_days(profile[None], self.time)[0]
        self._doubt = self.time_variance[1:] + self.time_variance[:-1]
        usual = count * nearby_mean(busy) / nearby_mean(count)
        leaning = self._doubt / (self._doubt + (_USUAL_CHANGE * np.maximum(busy, usual)) ** 2)
        self.likely_length = busy + leaning * (usual - busy)
        stretch = (busy - np.diff(anchors.lag)) / self.likely_length - 1
        self.log_rate = np.log(count / self.likely_length) - stretch
        self.level = float(np.log(count.sum() / self.length.sum()))
        self.poisson = 1 / count
        self.burstiness = 1 / (self.length / self.mean_length + _SHORTEST)

    def __len__(self) -> int:
        return self.length.size

    @property
    def _chance(self) -> Floats:
        return self.poisson + self._doubt / self.likely_length**2

    @cached_property
    def _usual(self) -> Floats:
        return self._chance + self.roughness(_ORDINARY_SHARE) * self.burstiness

    def burst_days(self, variance: Floats) -> Floats:
        """Turn the variance that bursts add to a mean gap's log rate into a `Clock.burst`."""
        return np.expm1(np.minimum(variance, _WILDEST_BURSTS)) * self.mean_length

    def roughness(self, share: float, weights: Floats | None = None) -> float:
        """Estimate the variance that bursts add to a gap of mean length.

        It is the variance under which the central `share` of a Gaussian would hold that same
        share of the steps from one gap's rate to the next.
        """
        chance, steps = self._chance, np.diff(self.log_rate)
        excess = (steps / normal_reach(share)) ** 2 - (chance[1:] + chance[:-1])
        needed = excess / (self.burstiness[1:] + self.burstiness[:-1])
        return max(float(np.quantile(needed, share, method="inverted_cdf", weights=weights)), 0)

    def bend(self) -> Floats:
        """Return the variance that each gap gains from a change of pace somewhere within it.

        That shows as a step between its two neighbours. Placed anywhere in the gap alike, a step
        moves the middle of the path as much as bursts with a twelfth of its square would.
        """
        if len(self) < 3:
            return np.zeros(len(self))
        usual = self._usual[2:] + self._usual[:-2]
        excess = (self.log_rate[2:] - self.log_rate[:-2]) ** 2 - _STEP**2 * usual
        return np.pad(np.maximum(excess, 0) / 12, 1)

    def surprise(self) -> Floats:
        """Return the variance that a jump or a pause adds to each gap: for most, zero.

        Charging it to that gap alone keeps one event from widening every other interval.
        """
        if len(self) < _WINDOW:
            return np.zeros(len(self))
        padded = np.pad(self.log_rate, _WINDOW // 2, mode="reflect")
        departure = self.log_rate - np.median(sliding_window_view(padded, _WINDOW), axis=1)
        return np.asarray(np.maximum(departure**2 - _SURPRISE**2 * self._usual, 0))
