"""The answers that pooling gives: each group's row and prior, the total, and what was learnt."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, Ints
from headcount._distributions.base import DiscreteDistribution
from headcount._distributions.counts import CountDistribution
from headcount._groups.model.pooling.hierarchy import Hierarchy
from headcount._groups.model.pooling.mixture import Mixture, PooledPrior
from headcount._groups.model.pooling.posteriors import Posteriors
from headcount._groups.model.pooling.summaries import Summaries
from headcount._groups.model.pooling.total import total_of
from headcount._numerics.special import normal_reach

UPPER_FACTOR = 10**6
"""No group is taken to be this many times the largest yet seen, so that every moment exists."""

BLOCK = 256
"""Groups worked on at a time, few enough for their quadrature nodes to stay in the cache."""


class PooledRows(NamedTuple):
    """Each group's answer. Quantiles are 64-bit integers, or floats if one is too large."""

    median: NDArray[Any]
    mean: Floats
    low: NDArray[Any]
    high: NDArray[Any]


@dataclass(frozen=True)
class PoolFit:
    """The estimates of the hierarchical model."""

    typical: float
    """The size of an inlier, midway along the trend."""
    spread: float
    """The standard deviation of an inlier's log size about the trend."""
    growth: float
    """The factor by which the trend changes from its first position to its last."""
    follows_seen: bool
    """Whether size clearly goes with the number of serials seen, and the prior allows for that."""
    learnt_from: int
    odd: int
    """How many of the groups learnt from are probably unlike the rest."""


class Pool:
    """Groups whose log sizes scatter about one level, or about a smooth trend.

    Parameters
    ----------
    groups
        What each group's serials say.
    trend
        Each group's position along the trend, in any unit.
    lower, upper
        Bounds on every group's size.
    """

    def __init__(
        self,
        groups: Summaries,
        trend: Floats | None = None,
        lower: int = 1,
        upper: int | None = None,
    ) -> None:
        self._groups = groups
        self._lower = max(lower, 1)
        self._upper = upper or UPPER_FACTOR * max(lower, int(groups.covered.max()))
        self._hierarchy = Hierarchy(groups, np.zeros(len(groups)) if trend is None else trend)

    def rows(self, prob: float) -> PooledRows:
        """Return each group's median, mean and equal-tailed interval."""
        probabilities = np.array([0.5, (1 - prob) / 2, (1 + prob) / 2])
        least = np.maximum(self._groups.covered, self._lower)
        quantiles, mean = np.empty((len(least), 3)), np.empty(len(least))
        # Likelihoods are evaluated together for groups that have as many serials.
        order = np.argsort(self._groups.draws, kind="stable")
        for start in range(0, len(order), BLOCK):
            block = order[start : start + BLOCK]
            posteriors = self._posteriors(block)
            quantiles[block] = posteriors.excess_quantiles(probabilities)
            mean[block] = posteriors.mean_excess
        fits = (least + quantiles[:, 2]).max() < 2.0**63
        median, low, high = least + quantiles.T.astype(np.int64 if fits else float)
        return PooledRows(median, least + mean, low, high)

    def prior(self, index: int) -> CountDistribution:
        """Return the prior that the other groups give to one. Its serials update it to its row."""
        mixture = Mixture(*(field[0] for field in self._hierarchy.priors(np.array([index]))))
        return PooledPrior(mixture, self._lower, self._upper)

    def total(self, some: Ints | None = None) -> DiscreteDistribution:
        """Return the distribution of the sum of the sizes of all groups, or of `some`."""
        chosen = np.arange(len(self._groups)) if some is None else some
        bounds, correlation = (self._lower, self._upper), self._hierarchy.correlation()
        return total_of(
            self._groups[chosen], bounds, lambda part: self._posteriors(chosen[part]), correlation
        )

    def curve(self, positions: Floats, prob: float = 0.9) -> tuple[Floats, Floats, Floats]:
        """Return the typical size at each position, and the ends of its interval."""
        mean, variance = self._hierarchy.trend(self._hierarchy.design.features(positions))
        margin = normal_reach(prob) * np.sqrt(variance)
        return np.exp(mean), np.exp(mean - margin), np.exp(mean + margin)

    @property
    def outliers(self) -> Ints:
        """Those of the groups learnt from that are probably unlike the rest."""
        nodes = self._hierarchy.nodes
        return self._hierarchy.training[np.flatnonzero(nodes.weight @ nodes.inlier < 0.5)]

    @cached_property
    def fit(self) -> PoolFit:
        """The model's estimates, for the explanation."""
        nodes, design = self._hierarchy.nodes, self._hierarchy.design
        start, stop = design.span or (0.0, 0.0)
        first, middle, last = self.curve(np.linspace(start, stop, 3))[0].tolist()
        return PoolFit(
            typical=middle,
            spread=float(np.exp(nodes.weight @ np.log(nodes.spread))),
            growth=last / first,
            follows_seen=design.seen_baseline is not None,
            learnt_from=nodes.inlier.shape[1],
            odd=len(self.outliers),
        )

    def _posteriors(self, chosen: Ints) -> Posteriors:
        priors = self._hierarchy.priors(chosen)
        return Posteriors(self._groups[chosen], priors, self._lower, self._upper)
