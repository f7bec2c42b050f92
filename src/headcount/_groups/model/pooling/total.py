"""The total of all groups.

The groups' posteriors are added by seeded simulation, with a one-factor Gaussian copula for the
trend that they share. That alone would rely on the learnt prior's shape, and a small error in the
shape, repeated in every group, soon outgrows the total's own uncertainty. So the sum is given an
unknown common error, which is measured against the unbiased estimate of the total. With few groups
that changes little. With many, it makes the total right for any distribution of sizes.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._distributions.base import DiscreteDistribution
from headcount._distributions.discrete import Discrete
from headcount._distributions.sums import Total
from headcount._groups.model.pooling.posteriors import Posteriors
from headcount._groups.model.pooling.summaries import Summaries
from headcount._numerics.convolution import TAIL, CdfTable
from headcount._numerics.special import normal_cdf, normal_reach, normal_scores

DRAWS = 4096
"""Enough to place the ends of a 90% interval to about 1% of its width."""

MOST_SIMULATED = 512
"""Beyond this, the most uncertain groups are simulated, and a sample stands for the others."""

SCORES = np.linspace(-4.5, 4.5, 73)
"""Normal scores at which each group's quantiles are tabulated."""

SHAPE_ERROR = 0.1
"""The prior standard deviation of the common error, as a part of the numbers not seen."""

HALF_WEIGHT_GROUPS = 20
"""With this many groups' worth of variance, the unbiased estimate's own counts for half."""

WINSORISED = 0.01
"""The highest draws are capped when their mean is taken, as an outlier can make one huge."""

FEW_TOTALS = 100
"""If no draw's excess is above this, the draws are the distribution; else they are smoothed."""

BANDWIDTH = 0.25
"""The smoothing kernel's standard deviation, as a part of that of the draws."""

PosteriorsOf = Callable[[Ints], Posteriors]


def total_of(
    groups: Summaries, bounds: tuple[int, int], posteriors_of: PosteriorsOf, correlation: float
) -> DiscreteDistribution:
    """Return the distribution of the sum of the groups' sizes, each of which is within `bounds`."""
    least = np.maximum(groups.covered, bounds[0])
    lower, upper = sum(least.tolist()), bounds[1] * len(groups)
    draws = _simulate_excess(groups, least, posteriors_of, correlation)
    draws = np.minimum(draws.round(), float(upper - lower))
    if draws.max() <= FEW_TOTALS:
        return Discrete(np.array([lower + int(draw) for draw in draws]))
    return Total(lower, upper, _smooth(np.log1p(draws)))


def _smooth(logs: Floats) -> CdfTable:
    """Make a binned kernel estimate from the logs of 1 + excess, shrunk to keep their variance."""
    low, middle, high = np.quantile(logs, [0.16, 0.5, 0.84])
    width = max(BANDWIDTH * (high - low) / 2, np.exp(-middle) / 2)
    _, bins, counts = np.unique(logs // width, return_inverse=True, return_counts=True)
    centres = middle + (np.bincount(bins, logs) / counts - middle) * np.sqrt(1 - BANDWIDTH**2)

    def sf(excess: Floats) -> Floats:
        return np.asarray(
            normal_cdf((centres - np.log(excess[:, None] + 1.5)) / width) @ counts / DRAWS
        )

    first, last = np.expm1(
        centres[[0, -1]] + normal_reach(1 - 2 * TAIL) * width * np.array([-1, 1])
    )
    return CdfTable.from_sf(sf, max(np.floor(first), 0.0), np.ceil(last))


def _simulate_excess(
    groups: Summaries, least: Ints, posteriors_of: PosteriorsOf, correlation: float
) -> Floats:
    """Draw the amount by which the total exceeds the sum of the groups' least counts."""
    rng = np.random.default_rng(0)
    total = np.zeros(DRAWS)
    for measured in np.unique(groups.gaps > 0):
        members = np.flatnonzero((groups.gaps > 0) == measured)
        part = groups[members]
        chosen, copies = _sample_by_uncertainty(part)
        posteriors = posteriors_of(members[chosen])
        draws = _add_up(posteriors, copies, correlation, rng)
        if measured:
            slack, variance = part.unbiased_slack()
            unbiased = np.maximum(slack - (least[members] - part.covered), 0)
            error_variance = (SHAPE_ERROR * copies @ posteriors.mean_excess) ** 2
            noise_variance = copies @ (unbiased[chosen] - posteriors.mean_excess) ** 2
            draws = _correct(
                draws, unbiased, variance, float(error_variance), float(noise_variance)
            )
        total += draws
    return total


def _add_up(
    posteriors: Posteriors, copies: Floats, correlation: float, rng: np.random.Generator
) -> Floats:
    """Draw sums of excesses, whose normal scores have one factor in common."""
    # Shuffling evenly spaced probabilities is less noisy than drawing them.
    strata = normal_scores(DRAWS)
    draws = np.full(DRAWS, (copies - np.sqrt(copies)) @ posteriors.mean_excess)
    # The scores are evenly spaced, so a score's place in a table needs no search.
    places = strata / (SCORES[1] - SCORES[0])
    common = np.sqrt(correlation) * places + (SCORES.size - 1) / 2
    own = np.sqrt(1 - correlation) * places
    tables = posteriors.excess_quantiles(normal_cdf(SCORES)) * np.sqrt(copies)[:, None]
    for table, slopes in zip(tables, np.diff(tables, append=tables[:, -1:]), strict=True):
        place = (common + rng.permutation(own)).clip(0, SCORES.size - 1)
        below = place.astype(np.intp)
        draws += table[below] + slopes[below] * (place - below)
    return draws


def _correct(
    draws: Floats, unbiased: Floats, variance: Floats, error_variance: float, noise_variance: float
) -> Floats:
    """Move the draws' mean and variance towards those that the unbiased estimates give.

    `error_variance` is that of the common error, and `noise_variance` that with which those
    estimates measure it. Their own variance counts only as far as many groups contribute to it.
    """
    winsorised = np.minimum(draws, np.quantile(draws, 1 - WINSORISED))
    if not (np.ptp(winsorised) and variance.any()):
        return draws
    shrinkage = error_variance / (error_variance + noise_variance)
    mean = (1 - shrinkage) * winsorised.mean() + shrinkage * unbiased.sum()
    effective_groups = variance.sum() ** 2 / (variance @ variance)
    variance_weight = shrinkage * effective_groups / (effective_groups + HALF_WEIGHT_GROUPS)
    spread = np.sqrt((1 - variance_weight) * winsorised.var() + variance_weight * variance.sum())
    # A power, unlike a linear stretch, keeps the draws positive.
    power = (spread / mean) / (winsorised.std() / winsorised.mean())
    corrected: Floats = mean * (draws / winsorised.mean()) ** power
    return corrected


def _sample_by_uncertainty(groups: Summaries) -> tuple[Ints, Floats]:
    """Sample groups in proportion to their uncertainty, with how many each one stands for."""
    scale = groups.covered / np.maximum(groups.gaps, 1)
    order = np.lexsort((groups.covered, scale))
    if len(groups) <= MOST_SIMULATED:
        return order, np.ones(len(groups))
    scale = scale[order] + scale.mean()
    chance = np.minimum(scale * MOST_SIMULATED / scale.sum(), 1)
    picked = np.diff(np.floor(chance.cumsum() + 0.5), prepend=0) > 0
    return order[picked], 1 / chance[picked]
