"""The answers that pooling gives: each group's row and prior, the total, and what was learnt."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, Ints, systematic_sample
from headcount._core.errors import InputError
from headcount._distributions.counts import CountDistribution
from headcount._distributions.discrete import DiscreteDistribution
from headcount._groups.model.pooling.hierarchy import Hierarchy
from headcount._groups.model.pooling.posteriors import LogNormals, PooledPrior, Posteriors
from headcount._groups.model.pooling.summaries import (
    LEVELS,
    SCORES,
    Summaries,
    Tabulated,
    approximate,
    interpolated,
    whole_counts,
)
from headcount._groups.model.pooling.total import (
    STRATA_SCORES,
    add_up,
    from_draws,
    towards_unbiased,
)
from headcount._numerics.special import summary_levels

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
class Learnt:
    """The estimates of the hierarchical model."""

    typical: float
    """The size of an inlier, midway along the trend."""
    spread: float
    """The standard deviation of an inlier's log size about the trend."""
    growth: float
    """The factor by which the trend changes from its first position to its last."""
    follows_seen: bool
    """Whether size probably goes with the number of serials seen, and the prior allows for that."""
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
    tabulated
        The groups whose numbering is in doubt. Their summaries give only their least counts.
    """

    def __init__(
        self,
        groups: Summaries,
        trend: Floats | None = None,
        lower: int = 1,
        upper: int | None = None,
        tabulated: Tabulated = Tabulated(),  # noqa: B008
    ) -> None:
        self._groups, self._tabulated = groups, tabulated
        likelihoods = approximate(groups, tabulated)
        if not likelihoods.rate.any():
            raise InputError(
                "Every group has one serial and an unknown first number, which says nothing about "
                "its size. Give the first number, or more serials."
            )
        largest = max(lower, int(groups.covered.max()), int(np.exp(likelihoods.edge.max())))
        self._lower = max(lower, 1)
        self._upper = upper or UPPER_FACTOR * largest
        positions = np.zeros(len(groups)) if trend is None else trend
        self._hierarchy = Hierarchy(likelihoods, groups.draws, positions)

    def rows(self, prob: float) -> PooledRows:
        """Return each group's median, mean and equal-tailed interval."""
        probabilities = np.array(summary_levels(prob))
        least = np.maximum(self._groups.covered, self._lower)
        quantiles, mean = np.empty((len(least), 3)), np.empty(len(least))
        # Likelihoods are evaluated together for groups that have as many serials.
        order = np.argsort(self._groups.draws, kind="stable")
        for start in range(0, len(order), BLOCK):
            block = order[start : start + BLOCK]
            posteriors = self._posteriors(block)
            quantiles[block] = posteriors.excess_quantiles(probabilities)
            mean[block] = posteriors.mean_excess
        median, low, high = (whole_counts(least, each) for each in quantiles.T)
        return PooledRows(median, least + mean, low, high)

    def prior(self, index: int) -> CountDistribution:
        """Return the prior that the other groups give to one. Its serials update it to its row."""
        mixture = LogNormals(*(field[0] for field in self._hierarchy.priors(np.array([index]))))
        return PooledPrior(mixture, self._lower, self._upper)

    def total(
        self,
        some: Ints | None = None,
        tabulated: Tabulated | None = None,
        share: Floats | None = None,
    ) -> DiscreteDistribution[int]:
        """Return the distribution of the sum of the sizes of all groups, or of `some`.

        Parameters
        ----------
        tabulated
            Quantiles to use in place of the pool's own.
        share
            Equally likely values of a factor on all that was not seen, one for each draw.
        """
        chosen = np.arange(len(self._groups)) if some is None else some
        doubtful, quantiles = tabulated or self._tabulated
        wanted, plain = np.isin(doubtful, chosen), chosen[~np.isin(chosen, doubtful)]
        tables = self._reweighted(doubtful[wanted], quantiles[wanted])
        lower = sum(np.maximum(self._groups.covered[plain], self._lower).tolist())
        lower += sum(map(int, tables[:, 0]))
        correlation, rng = self._hierarchy.correlation, np.random.default_rng(0)
        # A maker numbers all groups alike, so errors about their numbering add in full.
        draws = np.interp(STRATA_SCORES, SCORES, (tables - tables[:, :1]).sum(axis=0))
        # Groups without a gap have only their priors, so a sample can stand for them.
        if (blind := plain[self._groups.gaps[plain] == 0]).size:
            tables = self._posteriors(systematic_sample(blind, BLOCK)).excess_quantiles(LEVELS)
            draws += add_up(tables, correlation, rng) * (len(blind) / len(tables))
        if (plain := plain[self._groups.gaps[plain] > 0]).size:
            slack, variance = self._groups[plain].unbiased_slack()
            slack = (slack - (self._lower - self._groups.covered[plain]).clip(0)).clip(0)
            simulated, rest = np.split(np.argsort(-variance), [BLOCK])
            tables = self._posteriors(plain[simulated]).excess_quantiles(LEVELS)
            sums = add_up(tables, correlation, rng) + slack[rest].sum()
            draws += towards_unbiased(sums, slack, variance)
        if share is not None:
            seen = min(int(self._groups.draws[chosen].sum()), lower)
            lower, draws = seen, (float(lower - seen) + draws) * rng.permutation(share)
        return from_draws(lower, self._upper * len(chosen), draws)

    def _reweighted(self, chosen: Ints, quantiles: Floats) -> Floats:
        """Turn quantiles under the prior 1/N into those under the pooled priors."""
        fine = np.linspace(SCORES[0], SCORES[-1], 4 * len(SCORES) - 3)
        tables = np.empty_like(quantiles)
        for start in range(0, len(chosen), BLOCK):
            block = slice(start, start + BLOCK)
            counts = interpolated(quantiles[block], len(fine)).clip(self._lower, float(self._upper))
            logs = self._hierarchy.priors(chosen[block]).log_density(counts) + np.log(counts)
            weights = np.exp(logs - logs.max(axis=1, keepdims=True) - fine**2 / 2)
            below = (weights.cumsum(axis=1) - weights / 2) / weights.sum(axis=1, keepdims=True)
            tables[block] = [np.interp(LEVELS, *each) for each in zip(below, counts, strict=True)]
        return tables.round()

    def curve(self, positions: Floats) -> Floats:
        """Return the typical size at each position."""
        means, _ = self._hierarchy.trend(self._hierarchy.features(positions))
        return np.asarray(np.exp(self._hierarchy.weight @ means))

    @property
    def outliers(self) -> Ints:
        """Those of the groups learnt from that are probably unlike the rest."""
        hierarchy = self._hierarchy
        return hierarchy.training[np.flatnonzero(hierarchy.weight @ hierarchy.nodes.inlier < 0.5)]

    @cached_property
    def learnt(self) -> Learnt:
        """The model's estimates, for the explanation."""
        hierarchy = self._hierarchy
        first, middle, last = self.curve(np.linspace(*hierarchy.span, 3)).tolist()
        return Learnt(
            typical=middle,
            spread=float(np.exp(hierarchy.weight @ np.log(hierarchy.spread))),
            growth=last / first,
            follows_seen=hierarchy.follows_seen,
            learnt_from=len(hierarchy.training),
            odd=len(self.outliers),
        )

    def _posteriors(self, chosen: Ints) -> Posteriors:
        priors = self._hierarchy.priors(chosen)
        return Posteriors(self._groups[chosen], priors, self._lower, self._upper)
