"""Mixtures of counts in closed form, for one sample or many at once.

Each component is N = least + floor(X - e/2), but no less than `least`, where::

    P(X > x) = (1 + y)^-k (1 + e k y / (1 + y)),    y = (x / scale)^c

With c = 1 that is the posterior of one run of numbers from k gaps, with a known start (e = 0) or
an unknown one (e = 1). With e = 0 and k = 1 + 1/c it is Burr's distribution, which stands for a
count of which only the median and the spread of the logarithm are known.
"""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from headcount._core.arrays import Floats, Ints

_LOGISTIC = math.pi / math.sqrt(3)
"""The standard deviation of the logistic distribution."""
_SUMMED = np.arange(1.0, 18)
"""The terms of a mean that are added one by one. The rest are an integral."""
_POINTS = 600
"""About so many values cost no more than the calls to NumPy that compute them."""
_FARTHEST = 690.0
"""The log of the greatest quantile that is looked for."""


class Components(NamedTuple):
    """The parameters of the formula above, as arrays of one shape."""

    least: Floats
    scale: Floats
    shape: Floats
    power: Any
    ends: Any

    @classmethod
    def of_run(cls, covered: Floats, gaps: Floats, unknown: Any) -> Components:
        """Return the count of a run that has so many `gaps` over `covered` numbers.

        The scale makes it agree with the exact posterior, both where the serials are sparse and
        in the chance that no number lies beyond them.
        """
        draws = gaps + unknown
        rate = np.log1p(draws / (covered - draws + 1)) / draws
        return cls(covered, 1 / np.expm1(rate) - 1 / (draws + 1) - unknown / 2, gaps, 1.0, unknown)

    @classmethod
    def of_moments(cls, least: Floats, centre: Floats, spread: Floats) -> Components:
        """Return the count for which log X has this median and about this standard deviation."""
        power = _LOGISTIC / spread
        shape = 1 + 1 / power
        scale = np.exp(centre - np.log(np.expm1(math.log(2) / shape)) / power)
        return cls(least, scale, shape, power, 0.0)

    def moments(self, seen: Floats) -> tuple[Floats, Floats]:
        """Return about the median and the standard deviation of log(N - seen + 1/2)."""
        beyond = self.scale * np.expm1((1 + self.ends) * math.log(2) / self.shape) ** (
            1 / self.power
        )
        unseen = self.least - seen + beyond
        spread = np.where(
            self.power == 1, 1 / math.log(2) / np.sqrt(1 + self.ends), _LOGISTIC / self.power
        )
        return np.log(unseen), spread * beyond / unseen

    def select(self, chosen: Any) -> Components:
        """Index every array alike."""
        return Components(*(each[chosen] for each in self))

    def _log1p_y(self, x: Floats) -> Floats:
        return np.asarray(np.logaddexp(0.0, self.power * np.log(x / self.scale)))

    def _tail(self, x: Floats) -> Floats:
        """Return P(X > x)."""
        log = self._log1p_y(x)
        both: Floats = 1 - self.ends * self.shape * np.expm1(-log)
        return np.exp(-self.shape * log) * both

    def sf(self, excess: Floats) -> Floats:
        """Return P(N > least + excess)."""
        return np.where(excess < 0, 1.0, self._tail(np.maximum(excess, 0) + (1 + self.ends / 2)))

    def log_pmf(self, excess: Floats) -> Floats:
        """Return log P(N = least + excess), without taking any difference of nearly equal terms."""
        k, first = self.shape, excess == 0
        x = np.where(first, 1.0, excess) + self.ends / 2
        log = self._log1p_y(x)
        share = -np.expm1(-log)
        # Over one unit 1 + y grows by the factor exp(rise). The first unit reaches down to y = 0.
        rise = np.log1p(share * np.expm1(np.minimum(self.power * np.log1p(1 / x), _FARTHEST)))
        rise, log, share = np.where(first, log, rise), log * ~first, share * ~first
        one_end = -np.expm1(-k * rise)
        both = np.where(
            k * rise < 1e-4,
            k * (k + 1) * rise**2 * (1 / 2 - (2 * k + 1) * rise / 6),
            one_end + k * np.exp(-k * rise) * np.expm1(-rise),
        )
        mass = np.where(self.ends, both - k * share * np.expm1(-(k + 1) * rise), one_end)
        return np.asarray(np.log(mass) - k * log)

    def mean(self) -> Floats:
        """Return E[N], by the Euler-Maclaurin formula for the sum of P(N > n)."""
        terms = self._tail(_SUMMED[:, None] + self.ends / 2)
        x, k = _SUMMED[-1] + (self.ends - 1) / 2, self.shape
        log = self._log1p_y(x)
        run = np.exp((1 - k) * log) * (1 + self.ends * k) / np.maximum(k - 1, 0)
        run = self.scale * (run - self.ends * np.exp(-k * log))
        rest = np.where(self.power == 1, run, self.scale - x * np.exp(-log / self.power))
        rest += (terms[-1] - terms[-2]) / 24
        return np.asarray(self.least + terms[:-1].sum(axis=0) + rest)


class Mixture:
    """The distribution of a count for each of some samples, under the prior 1/N.

    Parameters
    ----------
    rows
        The sample that each component belongs to, in order. Every sample has at least one.
    weights
        The components' weights, which are scaled to a sum of 1 in each sample.
    """

    def __init__(self, rows: Ints, weights: Floats, components: Components) -> None:
        totals = np.bincount(rows, weights)
        self.rows, self.weights, self.components = rows, weights / totals[rows], components
        self._starts = np.searchsorted(rows, np.arange(len(totals)))

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, rows: Ints) -> Mixture:
        """Return the mixture of some samples, which are given in order."""
        places = np.full(len(self), -1)
        places[rows] = np.arange(len(rows))
        kept = places[self.rows] >= 0
        return Mixture(places[self.rows[kept]], self.weights[kept], self.components.select(kept))

    @cached_property
    def least(self) -> Floats:
        """The least possible count of each sample."""
        return np.minimum.reduceat(self.components.least, self._starts)

    @cached_property
    def above(self) -> Floats:
        """How far each component's least count lies above its sample's."""
        return self.components.least - self.least[self.rows]

    def _sf(self, excess: Floats) -> Floats:
        """Return P(N > least + excess), with the samples along the last axis."""
        terms = self.weights * self.components.sf(excess[..., self.rows] - self.above)
        return np.add.reduceat(terms, self._starts, axis=-1)

    def cdf(self, n: Floats) -> Floats:
        """Return P(N <= n), for a row of counts for each sample."""
        return 1 - self._sf(np.floor(n).T - self.least).T

    def mean(self) -> Floats:
        """Return each sample's mean, which may be infinite."""
        with np.errstate(divide="ignore"):
            return np.add.reduceat(self.weights * self.components.mean(), self._starts)

    def quantiles(self, levels: ArrayLike) -> Floats:
        """Return a row for each sample, with the least count whose cdf reaches each level."""
        return self.least[:, None] + self.excesses(levels)

    def excesses(self, levels: ArrayLike) -> Floats:
        """Return the `quantiles` less `least`, which floats do not round however large that is."""
        tails = 1 - np.asarray(levels, dtype=float)[:, None]
        # A bracket on log(N - least + 2) is cut into equal parts, and into more if samples are few.
        cuts = max(_POINTS // (tails.size * len(self.rows)), 2)
        shares = (np.arange(1, cuts) / cuts)[:, None, None]
        _, scale, shape, power, _ = self.components
        reach = 2 * (2 - np.log(tails.min())) / (power * np.minimum(shape, 1))
        reach = np.maximum.reduceat(reach + np.log(self.above + scale + 2), self._starts)
        low = np.ones((len(tails), len(self)))
        high = low * np.ceil(np.exp(np.minimum(reach, _FARTHEST)))
        while (high - low > np.maximum(1, high * 1e-13)).any():
            tried = np.minimum(np.ceil(low * (high / low) ** shares), np.ceil(high - 1))
            short = self._sf(tried - 2) > tails
            low = np.maximum(np.where(short, tried, low).max(axis=0), low)
            high = np.where(short, high, tried).min(axis=0)
        return high.T - 2
