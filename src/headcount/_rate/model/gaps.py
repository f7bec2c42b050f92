"""The gaps between anchors: the mean rate over each, and how noisy a measure of it that is."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from headcount._core.arrays import Floats
from headcount._numerics.special import normal_reach
from headcount._rate.model.anchors import Anchors, nearby_mean

# A running median of five follows a change of pace, but not one or two odd gaps.
_WINDOW = 5
# A gap this many standard deviations from its neighbours is an outlier: a rush or a pause.
_OUTLIER, _OUTLIER_PRIOR = 3.5, 0.02
# The neighbours of a gap that differ by this many have a change of pace between them.
_STEP = 2
# The deviation is measured on this share of the gaps, which leaves room for odd ones.
_ORDINARY_SHARE = 0.7
# Bursts are not instantaneous, so their noise levels off in gaps this short, beside the mean gap.
_SHORTEST = 0.05
# Rows tend to fall within large bursts and to split them, so the gaps understate a large variance.
_SIZE_BIAS = 3.0
# At this variance a gap's count already comes all at once.
_LARGEST_BURSTS = 2.0
# Only to guess its length, a gap's pace is taken to differ from its neighbours' by this share.
_USUAL_CHANGE = 0.3


class Gaps:
    """The stretches between consecutive anchors, with the `activity` of known cycles taken out.

    Attributes
    ----------
    length
        In days.
    likely_length
        In days at the cycles' mean rate. Where the anchors' times are in doubt, it leans
        towards the time that the count would take at the pace of the neighbouring gaps.
    log_rate
        The log of the numbers issued a day. Half a count is taken off, which makes it unbiased
        for the wait between Poisson arrivals. It is linearised around `likely_length`, because an
        error in a time adds to a length and does not multiply it.
    level
        The same, over all the gaps together.
    poisson
        The variance of `log_rate` if numbers are issued independently at a steady rate. A
        hidden gap has only a rough count, and so a variance that leaves it almost no weight.
    burstiness
        The variance of `log_rate` that bursts add, relative to a gap of the mean length.
    """

    def __init__(
        self, anchors: Anchors, activity: Callable[[Floats], Floats] | None = None
    ) -> None:
        self.time = anchors.time
        self.length = np.diff(self.time)
        self.mean_length = float(self.length.mean())
        count = np.maximum(np.diff(anchors.position), 1) - 0.5
        busy = self.length if activity is None else self.length * activity(self.time)
        days_each = nearby_mean(busy) / nearby_mean(count)
        # Doubt about a masked serial is as good as doubt about when the imputed one was issued.
        masked = anchors.position_variance * np.append(days_each, days_each[-1]) ** 2
        self._time_variance = anchors.time_variance + masked
        self._doubt, usual = self._time_variance[1:] + self._time_variance[:-1], count * days_each
        leaning = self._doubt / (self._doubt + (_USUAL_CHANGE * np.maximum(busy, usual)) ** 2)
        self.likely_length = busy + leaning * (usual - busy)
        stretch = (busy - np.diff(anchors.lag)) / self.likely_length - 1
        self.log_rate = np.log(count / self.likely_length) - stretch
        self.level = float(np.log(count.sum() / self.length.sum()))
        self.poisson = 1 / count + (np.diff(anchors.guessed) / count) ** 2
        self.burstiness = 1 / (self.length / self.mean_length + _SHORTEST)

    def __len__(self) -> int:
        return self.length.size

    @cached_property
    def timing_covariance(self) -> Floats:
        """The covariance of `log_rate` from the anchors' times, each of which ends two gaps."""
        stretch = np.diff(np.eye(len(self) + 1), axis=0) / self.likely_length[:, None]
        return np.asarray((stretch * self._time_variance) @ stretch.T)

    @property
    def _chance(self) -> Floats:
        return np.asarray(self.poisson + self._doubt / self.likely_length**2)

    @cached_property
    def _usual(self) -> Floats:
        return self._chance + self.roughness(_ORDINARY_SHARE) * self.burstiness

    def burst_days(self, variance: Floats) -> Floats:
        """Turn the variance that bursts add to a mean gap's log rate into a `Clock.burst`."""
        variance = variance * (1 + _SIZE_BIAS * variance)
        return np.asarray(np.expm1(np.minimum(variance, _LARGEST_BURSTS)) * self.mean_length)

    def roughness(self, share: float, weights: Floats | None = None) -> float:
        """Estimate the variance that bursts add to a gap of mean length.

        It is the variance under which the central `share` of a Gaussian would hold that same
        share of the steps from one gap's rate to the next.
        """
        chance, steps = self._chance, np.diff(self.log_rate)
        excess = (steps / normal_reach(share)) ** 2 - (chance[1:] + chance[:-1])
        needed = excess / (self.burstiness[1:] + self.burstiness[:-1])
        return max(float(np.quantile(needed, share, method="inverted_cdf", weights=weights)), 0)

    def change_variance(self) -> Floats:
        """Return the variance that each gap gains from a change of pace somewhere within it.

        That shows as a step between its two neighbours. Placed anywhere in the gap alike, a step
        moves the middle of the path as much as bursts with a twelfth of its square would.
        """
        if len(self) < 3:
            return np.zeros(len(self))
        usual = self._usual[2:] + self._usual[:-2]
        excess = (self.log_rate[2:] - self.log_rate[:-2]) ** 2 - _STEP**2 * usual
        return np.pad(np.maximum(excess, 0) / 12, 1)

    def outlier_variance(self, explained: Floats | float = 0.0) -> Floats:
        """Return the variance that a rush or a pause adds to each gap: for most, zero.

        Charging it to that gap alone keeps one event from widening every other interval.
        """
        if len(self) < _WINDOW:
            return np.zeros(len(self))
        residual = self.log_rate - explained
        windows = sliding_window_view(np.pad(residual, _WINDOW // 2, mode="reflect"), _WINDOW)
        departure = residual - np.sort(windows)[:, _WINDOW // 2]
        return np.asarray(np.maximum(departure**2 - _OUTLIER**2 * self._usual, 0))

    def log_outlier_prior(self, variance: Floats) -> float:
        """Return the log prior of outliers with this `variance`. Slight ones count in part."""
        outliers = (
            np.minimum(variance / (_OUTLIER**2 * self._usual), 1).sum() if variance.any() else 0
        )
        return float(outliers * np.log(_OUTLIER_PRIOR))
