"""The likelihood of capture histories when individuals differ in catchability.

Individual i is caught on occasion j with log odds b_j + s z_i: the model known as M_th. If f_k
individuals were caught k times, with f_0 = N - seen, and n_j on occasion j, the histories have a
probability proportional to

    N! / f_0!  exp(sum of n_j b_j)  product of I_k^f_k,
    I_k = E[exp(k s z) / product over j of (1 + exp(b_j + s z))].

Each occasion's mean chance of capture p has the prior 1/p, which at s = 0 gives exactly the
hypergeometric likelihood. The z are integrated out by the trapezoid rule, the b by Laplace's
method, and s by quadrature. Only the ratio to s = 0 is kept, in which most of Laplace's error
cancels. No step is random.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._numerics.tabulation import log_integrals

SPREAD_SCALE = 1.0
"""The scale of the half-normal prior on s. At s = 1, the odds of catching the boldest and the
shyest of twenty individuals differ about fortyfold."""
GREATEST_SPREAD = 4.0

_UPPER_DEPTH = 45.0
"""In a vast population, those who are seen come from far up the curve."""
_QUADRATURE_ERROR = 1e-4
"""What the integrals over z may add to the log likelihood in all."""
_PLAIN_ACCURACY = 14.0
"""Minus the log of the trapezoid rule's error when its step equals the integrand's width."""
_LEAST_SPREAD = 1e-6
_BLOCK_CELLS = 16_000
"""Cells of the largest temporary array, so that it stays in the processor's cache."""
_SETTLED = 1e-6
"""Newton's method stops when it has less log likelihood than this to gain."""
_MOST_STEPS = 60


class Shape(NamedTuple):
    """A family of distributions for z, which are all standard normal at s = 0."""

    log_density: Callable[[Floats, Floats], Floats]
    """Of z and s, up to a constant."""
    extent: Callable[[float, float], tuple[float, float]]
    """Given s and a depth, the z on either side by which the log density has fallen that far."""


def _log_normal(z: Floats, spread: Floats) -> Floats:
    return np.broadcast_to(-z * z / 2, (spread.size, z.size))


def _normal_extent(spread: float, depth: float) -> tuple[float, float]:
    return -math.sqrt(2 * depth), math.sqrt(2 * depth)


def _log_gamma(z: Floats, spread: Floats) -> Floats:
    spread = np.maximum(spread, _LEAST_SPREAD)
    return (spread * z - np.expm1(spread * z)) / spread**2


def _gamma_extent(spread: float, depth: float) -> tuple[float, float]:
    spread = max(spread, _LEAST_SPREAD)
    reach = math.sqrt(2 * depth) + spread * depth
    return -reach, math.log1p(spread * reach) / spread


SHAPES = Shape(_log_normal, _normal_extent), Shape(_log_gamma, _gamma_extent)
"""Odds of capture that are log-normal, and odds that are gamma with coefficient of variation s.
The second has far more individuals who are almost never caught. Data can seldom tell the two
apart, so an interval from either alone is too narrow."""


class _Step(NamedTuple):
    log_integral: Floats
    change: Floats
    gain: Floats


class Catchability:
    """The model for one study.

    Parameters
    ----------
    catches
        n_j for each occasion; none is 0.
    frequencies
        f_k for each k from 1 that occurs.
    shape
        The distribution of z.
    """

    def __init__(
        self, catches: Sequence[int], frequencies: Mapping[int, int], shape: Shape
    ) -> None:
        self._shape = shape
        # Occasions with equal catches have equal b at the peak, so long studies stay cheap.
        self._catches, self._alike = np.unique(np.array(catches, dtype=float), return_counts=True)
        self._times = np.array([0, *frequencies], dtype=float)
        self._frequencies = np.array([0, *frequencies.values()], dtype=float)

    def log_likelihood(self, unseen: Floats, log_equal: Floats) -> Floats:
        """Return the log likelihood at each f_0, given that for equal catchability."""
        prior_total = math.erf(GREATEST_SPREAD / SPREAD_SCALE / math.sqrt(2))
        prior_total *= SPREAD_SCALE * math.sqrt(math.pi / 2)
        level = log_equal - self._log_fit(unseen, np.zeros(unseen.size)) - math.log(prior_total)

        def log_joint(which: Ints, spread: Floats) -> Floats:
            log_prior = -((spread / SPREAD_SCALE) ** 2) / 2
            return level[which] + self._log_fit(unseen[which], spread) + log_prior

        return log_integrals(log_joint, unseen.size, GREATEST_SPREAD)

    def _log_fit(self, unseen: Floats, spread: Floats) -> Floats:
        """Return the log likelihood at each f_0 and s, up to a term that is the same for all s."""
        result, order = np.empty(unseen.size), np.argsort(-spread, kind="stable")
        while order.size:
            z = self._nodes(spread[order[0]])
            size = 1 + _BLOCK_CELLS // (z.size * max(self._catches.size, self._times.size))
            size = min(size, int(np.count_nonzero(spread[order] >= spread[order[0]] / 2)))
            block, order = order[:size], order[size:]
            result[block] = self._laplace(unseen[block], spread[block], z)
        return result

    def _nodes(self, spread: float) -> Floats:
        """Space the z about as closely as the narrowest integrand is wide.

        Each individual adds the error of an integral to the log likelihood, so more of them need
        closer nodes and a longer tail.
        """
        accuracy = math.log(self._frequencies.sum() / _QUADRATURE_ERROR)
        lowest = self._shape.extent(spread, accuracy)[0]
        # A block holds s down to half of its greatest, and those reach further up.
        highest = self._shape.extent(spread / 2, _UPPER_DEPTH)[1]
        width = 1 / math.sqrt(1 + spread**2 * (1 + self._alike.sum() / 4))
        return np.arange(lowest, highest, width * min(_PLAIN_ACCURACY / accuracy, 1))

    def _laplace(self, unseen: Floats, spread: Floats, z: Floats) -> Floats:
        # One more unseen individual stands in for the prior while the peak is sought. At s = 0
        # that is exact, and it keeps the log likelihood concave in b.
        counts = np.tile(self._frequencies, (unseen.size, 1))
        counts[:, 0] = unseen + 1
        levels = self._first_guess(counts.sum(axis=1), spread)
        boldness, log_mass = spread[:, None] * z, self._shape.log_density(z, spread[:, None])
        log_mass = log_mass - np.log(np.exp(log_mass).sum(axis=1, keepdims=True))
        result, pending = np.empty(unseen.size), np.arange(unseen.size)
        reach, last = 1 + spread, np.zeros(levels.shape)
        for _ in range(_MOST_STEPS):
            step = self._step(
                levels[pending], boldness[pending], log_mass[pending], counts[pending]
            )
            result[pending] = step.log_integral
            # Far from the peak the surface is nearly flat, and a full step would overshoot.
            reach[pending] /= np.where(np.vecdot(step.change, last[pending]) < 0, 1.5, 1)
            longest = np.abs(step.change).max(axis=1)
            last[pending] = step.change / np.maximum(longest / reach[pending], 1)[:, None]
            levels[pending] += last[pending]
            if not (pending := pending[step.gain > _SETTLED]).size:
                break
        return result

    def _first_guess(self, size: Floats, spread: Floats) -> Floats:
        """Return the b that roughly give each occasion its catch."""
        log_odds = np.log(self._catches / (size[:, None] - self._catches))
        variance = spread[:, None] ** 2
        stretch = np.abs(log_odds) * (np.sqrt(1 + 0.35 * variance) - 1)
        guess: Floats = log_odds + np.sign(log_odds) * np.minimum(stretch, variance / 2)
        return guess

    def _step(self, levels: Floats, boldness: Floats, log_mass: Floats, counts: Floats) -> _Step:
        """Return Laplace's estimate from these b, and Newton's step towards the peak.

        The axes of the large arrays are the problem, then the occasion or k, then z.
        """
        mass = np.exp(log_mass)
        odds = np.exp(levels)[:, :, None] * np.exp(boldness)[:, None, :]
        missed = 1 / (1 + odds)
        caught = odds * missed
        variance = caught * missed
        log_never = -self._alike @ np.log1p(odds)

        terms = self._times[:, None] * boldness[:, None, :] + (log_never + log_mass)[:, None]
        peaks = terms.max(axis=2)
        weights = np.exp(terms - peaks[:, :, None])
        sums = weights.sum(axis=2)
        weights /= sums[:, :, None]
        logs = peaks + np.log(sums)
        # I_0 is raised to a vast power when it is close to 1, and needs all of its digits then.
        ever = -np.vecdot(np.expm1(log_never), mass)
        logs[:, 0] = np.where(ever < 0.5, np.log1p(-np.minimum(ever, 0.5)), logs[:, 0])

        crowd = counts[:, None, :] @ weights
        means = caught @ weights.mT
        slope = self._catches - np.vecdot(means, counts[:, None, :])
        own = np.vecdot(variance, crowd)
        shared = (caught * crowd) @ caught.mT - (means * counts[:, None, :]) @ means.mT
        bend = np.eye(self._alike.size) - shared * self._alike / own[:, :, None]
        change = np.linalg.solve(bend, (slope / own)[:, :, None])[:, :, 0]
        gain = (change * slope) @ self._alike / 2

        density = np.vecdot(variance, mass[:, None]) / np.vecdot(caught, mass[:, None])
        log_prior = np.log(density) @ self._alike - logs[:, 0]
        log_volume = -(np.linalg.slogdet(bend)[1] + np.log(own) @ self._alike) / 2
        log_peak = (levels * self._catches) @ self._alike + np.vecdot(counts, logs) + gain
        return _Step(log_peak + log_prior + log_volume, change, gain)
