"""The posteriors of many groups at once, each under its own mixture of log-normal priors.

The first few counts are summed. The rest is integrated in log N on Gauss-Legendre panels, laid
around the peak that each part of the prior makes with the likelihood, and the Euler-Maclaurin
term f'/24 turns that integral back into a sum over integers.
"""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev, legendre

from headcount._core.arrays import Floats
from headcount._distributions.counts import CountDistribution
from headcount._groups.model.pooling.summaries import Summaries
from headcount._numerics.chebyshev import invert

HEAD = 24
"""Counts summed one by one. A posterior that reaches past them is smooth from count to count."""

BREAKS = np.array([-6, -2.5, 0, 2.5, 7, 22])
"""Panel ends, in standard deviations from a peak's mean. The last is for an exponential tail."""

ORDER = 12
NODES, WEIGHTS = legendre.leggauss(ORDER)
TO_INTEGRAL = chebyshev.chebint(np.linalg.inv(chebyshev.chebvander(NODES, ORDER - 1)), lbnd=-1).T
"""Turns a panel's values into the Chebyshev series of the integral of their interpolant."""


class LogNormals(NamedTuple):
    """Normal distributions of log N, along the last axis. Any axis before it is for groups."""

    weight: Floats
    centre: Floats
    variance: Floats

    def log_density(self, count: Floats) -> Floats:
        """Return the log density of N, up to a constant. Groups are rows of `count`."""
        log_count = np.log(count)
        weight, centre, variance = (np.moveaxis(field, -1, 0)[..., None] for field in self)
        logs = (log_count - centre) ** 2
        logs *= -0.5 / variance
        logs += np.log(weight) - np.log(variance) / 2
        greatest = logs.max(axis=0)
        logs -= greatest
        density: Floats = np.log(np.exp(logs, out=logs).sum(axis=0)) + greatest - log_count
        return density


class PooledPrior(CountDistribution):
    """The distribution on lower..upper whose weights are a mixture's density."""

    _mixture: LogNormals

    def __init__(self, mixture: LogNormals, lower: int, upper: int) -> None:
        vars(self).update(lower=lower, upper=upper, _mixture=mixture)

    def landmarks(self) -> list[float]:
        return list(np.exp(self._mixture.centre))

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        return self._mixture.log_density(float(origin) + offset.ravel()).reshape(offset.shape)

    def describe(self) -> str:
        return "learnt from the other groups"


class Posteriors:
    """The distributions of each group's excess over its lowest possible count."""

    def __init__(self, groups: Summaries, priors: LogNormals, lower: int, upper: int) -> None:
        self._groups, self._priors = groups[:, None], priors
        self._least = np.maximum(self._groups.covered, lower)
        exact = upper <= np.iinfo(np.int64).max  # A near bound must be subtracted before rounding.
        self._room = ((upper if exact else float(upper)) - self._least).astype(float)
        self._junction = self._least + (HEAD - 0.5)
        self._ends = self._panel_ends()

        # A row holds the head, one more count for the slope at the junction, and the nodes.
        half = np.diff(self._ends)[:, :, None] / 2
        places = (self._ends[:, :-1, None] + half * (NODES + 1)).reshape(len(groups), -1)
        counts, excess = np.arange(HEAD + 1.0), self._excess(places)
        logs = self._log_weight(np.hstack([np.tile(counts, (len(groups), 1)), excess]))
        logs[:, HEAD + 1 :] += places + np.log(self._junction)  # dN = N d(log N)
        allowed = np.minimum(np.arange(logs.shape[1]), HEAD) <= self._room
        logs[~allowed] = -np.inf
        head, tail = np.hsplit(np.exp(logs - logs.max(axis=1, keepdims=True)), [HEAD + 1])
        self._density = tail.reshape(len(groups), -1, ORDER) * half

        self._cumulative = self._cells(head, self._density).cumsum(axis=1)
        moment = self._cells(head * counts, self._density * excess.reshape(self._density.shape))
        self.mean_excess: Floats = moment.sum(axis=1) / self._cumulative[:, -1]

    def excess_quantiles(self, probabilities: Floats) -> Floats:
        """Return whole-numbered quantiles, a row for each group."""
        target = self._cumulative[:, -1:] * probabilities
        in_head = (self._cumulative[:, None, :HEAD] < target[:, :, None]).sum(2)
        before = self._cumulative[:, HEAD:]
        panel = (before[:, None, 1:-1] < target[:, :, None]).sum(2)
        row = np.arange(len(target))[:, None]
        integrals = self._density[row, panel].reshape(-1, ORDER) @ TO_INTEGRAL
        points = invert(integrals, (target - before[row, panel]).ravel())
        share = (points.reshape(target.shape) + 1) / 2
        excess = self._excess(self._ends[row, panel] + share * np.diff(self._ends)[row, panel])
        # The sum up to n is the integral up to n + 1/2 less f'/24, which shifts n by f'/24f.
        log_slope = self._log_weight(excess + 0.5) - self._log_weight(excess - 0.5)
        in_tail = np.maximum(np.ceil(excess - 0.5 + np.tanh(log_slope / 2) / 12), HEAD)
        quantiles: Floats = np.where(in_head < HEAD, in_head, np.minimum(in_tail, self._room))
        return quantiles

    def _panel_ends(self) -> Floats:
        """Return the ends of the panels, as logs of N over its value at the junction."""
        approximation = self._groups.approximation()._replace(edge=np.log(self._least - 0.5))
        peaks = approximation.times_normal(self._priors.centre, self._priors.variance)
        ends = peaks.mean[:, :, None] + np.sqrt(peaks.variance)[:, :, None] * BREAKS
        ends = ends.reshape(len(ends), -1) - np.log(self._junction)
        last = np.log1p(np.maximum(self._room + 1 - HEAD, 0) / self._junction)
        return np.sort(np.hstack([last * [0, 0.5, 1], np.clip(ends, 0, last)]))

    def _excess(self, place: Floats) -> Floats:
        return HEAD - 0.5 + self._junction * np.expm1(place)

    def _log_weight(self, excess: Floats) -> Floats:
        log_likelihood = self._groups.log_likelihood(self._least - self._groups.covered + excess)
        return self._priors.log_density(self._least + excess) + log_likelihood

    def _cells(self, head: Floats, density: Floats) -> Floats:
        """Return the masses of the single counts, the Euler-Maclaurin term, and the panels."""
        junction = np.diff(head[:, -2:]) / 24 * (self._room >= HEAD)
        return np.hstack([head[:, :HEAD], junction, density @ WEIGHTS])
