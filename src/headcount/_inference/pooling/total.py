"""The total of all groups.

Groups' posteriors are added by seeded simulation, tied together by the trend that they share.
That alone would trust the learnt prior's shape, and a small error in the shape, repeated in every
group, soon outgrows the total's own uncertainty. So the sum is given an unknown common error,
which is measured against the unbiased estimate of the total. With few groups that changes little.
With many, it makes the total right for any distribution of sizes.
"""

from collections.abc import Callable

import numpy as np

from headcount._common.arrays import Floats, Ints
from headcount._distributions.base import DiscreteDistribution
from headcount._distributions.discrete import Discrete
from headcount._distributions.mixture import LogNormalMixture, Mixture
from headcount._inference.pooling.posteriors import Posteriors
from headcount._inference.pooling.summaries import Summaries

DRAWS = 4096

MOST_SIMULATED = 512
"""Beyond this, the most uncertain groups are simulated, and a sample stands for the others."""

SCORES = np.linspace(-4.5, 4.5, 73)
"""Normal scores at which each group's quantiles are tabulated."""

SHAPE_ERROR = 0.1
"""The prior standard deviation of the common error, as a part of the numbers not seen."""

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
    return LogNormalMixture(_smooth(np.log1p(draws)), lower, upper, shift=lower - 1)


def _smooth(logs: Floats) -> Mixture:
    """Make a binned kernel estimate of the density, drawn in so that it is no wider than `logs`."""
    low, middle, high = np.quantile(logs, [0.16, 0.5, 0.84])
    width = max(BANDWIDTH * (high - low) / 2, np.exp(-middle) / 2)
    _, bins, counts = np.unique(logs // width, return_inverse=True, return_counts=True)
    centres = middle + (np.bincount(bins, logs) / counts - middle) * np.sqrt(1 - BANDWIDTH**2)
    return Mixture(counts / len(logs), centres, np.full(len(counts), width**2))


def _simulate_excess(
    groups: Summaries, least: Ints, posteriors_of: PosteriorsOf, correlation: float
) -> Floats:
    """Draw the amount by which the total exceeds the sum of the groups' least counts."""
    from scipy.special import ndtr, ndtri

    chosen, copies = _representatives(groups)
    posteriors = posteriors_of(chosen)
    means = posteriors.mean_excess
    rng = np.random.default_rng(0)
    strata = ndtri((np.arange(DRAWS) + 0.5) / DRAWS)

    tables = posteriors.excess_quantiles(ndtr(SCORES))
    unbiased = _unbiased_excess(groups, least)
    misses = np.where(groups.gaps[chosen] > 0, unbiased[chosen] - means, 0)
    noise = copies @ misses**2
    doubt = (SHAPE_ERROR * copies @ means) ** 2
    trust = doubt / (doubt + noise) if doubt else 0.0

    # What the unbiased estimate has measured is no longer uncertain on account of the trend.
    shared = correlation * (1 - trust)
    draws = np.full(DRAWS, (copies - np.sqrt(copies)) @ means)
    for table, count in zip(tables, copies, strict=True):
        scores = np.sqrt(shared) * strata + np.sqrt(1 - shared) * rng.permutation(strata)
        draws += np.sqrt(count) * np.interp(scores, SCORES, table)
    middle = np.median(draws)
    if middle == 0:
        return draws
    target = unbiased.sum() + (copies * means)[groups.gaps[chosen] == 0].sum()
    error = np.sqrt(trust * noise) / (copies @ means) * rng.permutation(strata)
    draws *= (1 + trust * (target / middle - 1)) * np.exp(error)
    return draws


def _unbiased_excess(groups: Summaries, least: Ints) -> Floats:
    """Estimate each group's excess without a prior; zero where it has no gap to go by."""
    measured = np.flatnonzero(groups.gaps > 0)
    excess = np.zeros(len(groups))
    excess[measured] = np.maximum(
        groups[measured].unbiased_slack() - (least - groups.covered)[measured], 0
    )
    return excess


def _representatives(groups: Summaries) -> tuple[Ints, Floats]:
    """Sample groups in proportion to their uncertainty, with how many each one stands for."""
    scale = groups.covered / np.maximum(groups.gaps, 1)
    order = np.lexsort((groups.covered, scale))
    if len(groups) <= MOST_SIMULATED:
        return order, np.ones(len(groups))
    scale = scale[order] + scale.mean()
    chance = np.minimum(scale * MOST_SIMULATED / scale.sum(), 1)
    picked = np.diff(np.floor(chance.cumsum() + 0.5), prepend=0) > 0
    return order[picked], 1 / chance[picked]
