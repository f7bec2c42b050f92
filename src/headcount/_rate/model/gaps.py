"""The gaps between anchors: the mean rate over each, and how noisy a measure of it that is."""

from collections.abc import Callable
from functools import cached_property
from statistics import NormalDist

import numpy as np

from headcount._core.arrays import Floats
from headcount._rate.model.anchors import Anchors, nearby_mean
from headcount._rate.model.clock import Clock
from headcount._rate.model.priors import PRIORS

# The time taken to fit the clock is cubic in the gaps, so it is learned from this many at most.
MOST_GAPS = 100
# More dates than this tell little more about the bursts.
_MOST_DATES = 20_000
# Bursts are not instantaneous, so their noise levels off in gaps this short, beside the mean gap.
_SHORTEST = 0.05
# At this variance a gap's count already comes all at once.
_LARGEST_BURSTS = 2.0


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
        doubt, usual = self._time_variance[1:] + self._time_variance[:-1], count * days_each
        leaning = doubt / (doubt + (PRIORS.change * np.maximum(busy, usual)) ** 2)
        self.likely_length = busy + leaning * (usual - busy)
        stretch = (busy - np.diff(anchors.lag)) / self.likely_length - 1
        self.log_rate = np.log(count / self.likely_length) - stretch
        self.level = float(np.log(count.sum() / self.length.sum()))
        self.poisson = 1 / count + (np.diff(anchors.guessed) / count) ** 2
        self._chance = self.poisson + doubt / self.likely_length**2
        self.burstiness = 1 / (self.length / self.mean_length + _SHORTEST)

    def __len__(self) -> int:
        return self.length.size

    @cached_property
    def timing_covariance(self) -> Floats:
        """The covariance of `log_rate` from the anchors' times, each of which ends two gaps."""
        stretch = np.diff(np.eye(len(self) + 1), axis=0) / self.likely_length[:, None]
        return np.asarray((stretch * self._time_variance) @ stretch.T)

    def burst_days(self, variance: Floats) -> Floats:
        """Turn the variance that bursts add to a mean gap's log rate into a `Clock.burst`."""
        # Rows tend to fall within large bursts and to split them, so gaps understate their size.
        variance = variance * (1 + PRIORS.size_bias * variance)
        return np.asarray(np.expm1(np.minimum(variance, _LARGEST_BURSTS)) * self.mean_length)

    def roughness(self, share: float, weights: Floats | None = None) -> Floats:
        """Estimate the variance that bursts add to a gap of mean length.

        It is the variance under which the central `share` of a Gaussian would hold that same
        share of the steps from one gap's rate to the next.
        """
        chance, steps = self._chance, np.diff(self.log_rate)
        excess = (steps / NormalDist().inv_cdf((1 + share) / 2)) ** 2 - (chance[1:] + chance[:-1])
        needed = excess / (self.burstiness[1:] + self.burstiness[:-1])
        return np.asarray(
            np.quantile(needed, share, method="inverted_cdf", weights=weights).clip(0)
        )

    def surprise(self) -> Floats:
        """Return the variance that each gap gains from an event: for most, zero.

        A rush, a pause or a change of pace within a gap sets it apart from both its neighbours.
        Charging it to that gap alone keeps one event from widening every other interval.
        """
        if len(self) < 3:
            return np.zeros(len(self))
        usual = self._chance + self.roughness(0.7) * self.burstiness
        excess = (np.diff(self.log_rate) ** 2 - 2 * (usual[1:] + usual[:-1])).clip(0)
        return np.pad(np.minimum(PRIORS.surprise * np.sqrt(excess[1:] * excess[:-1]), 1), 1)


class Bursts:
    """The days over which bursts alone make a count vary by as much as its own size."""

    def __init__(self, anchors: Anchors, clock: Clock) -> None:
        gaps = Gaps(anchors[anchors.outline(_MOST_DATES)], clock.activity)
        # Among late dates, what looks like an event is more likely a lag.
        self._extra = np.pad(gaps.surprise() * gaps.length, 1) * (not anchors.late)
        self._time, self._within, self._beyond = gaps.time, clock.burst, clock.burst
        if len(gaps) > MOST_GAPS:
            # The clock has not seen what happens within its gaps, so measure that apart, unless
            # lags hide it. The longer a gap, the likelier that a question is about it. Real bursts
            # have heavy tails, so their size is matched where intervals usually end.
            measured = gaps.burst_days(gaps.roughness(0.9, gaps.time[2:] - gaps.time[:-2]))
            self._within = np.maximum(measured, clock.burst * anchors.late)

    def days(self, times: Floats) -> Floats:
        """Return the length of a burst, by time and draw."""
        gap = np.searchsorted(self._time, times)
        inside = (gap > 0) & (gap < self._time.size)
        usual = np.where(inside[:, None], self._within, self._beyond)
        return np.asarray(usual + self._extra[gap, None])
