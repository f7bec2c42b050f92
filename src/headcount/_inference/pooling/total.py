"""The total of all groups.

Groups' posteriors are added by seeded simulation, tied together by the trend that they share.
That alone would trust the learnt prior's shape, and a small error in the shape, repeated in every
group, soon outgrows the total's own uncertainty. So the sum is given an unknown common error,
which is measured against the unbiased estimate of the total. With few groups that changes little.
With many, it makes the total right for any distribution of sizes.
"""

from __future__ import annotations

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
    rng = np.random.default_rng(0)
    draws = np.zeros(DRAWS)
    for measured in (True, False):
        members = np.flatnonzero((groups.gaps > 0) == measured)
        if not len(members):
            continue
        part = groups[members]
        chosen, copies = _representatives(part)
        posteriors = posteriors_of(members[chosen])
        if measured:
            unbiased = np.maximum(part.unbiased_slack() - (least[members] - part.covered), 0)
            draws += _checked_sum(posteriors, copies, correlation, unbiased, chosen, rng)
        else:
            draws += _sum(posteriors, copies, correlation, rng)
    return draws


def _sum(
    posteriors: Posteriors, copies: Floats, correlation: float, rng: np.random.Generator
) -> Floats:
    """Draw sums of excesses, whose normal scores have one factor in common."""
    from scipy.special import ndtr

    strata = _strata()
    draws = np.full(DRAWS, (copies - np.sqrt(copies)) @ posteriors.mean_excess)
    for table, count in zip(posteriors.excess_quantiles(ndtr(SCORES)), copies, strict=True):
        scores = np.sqrt(correlation) * strata + np.sqrt(1 - correlation) * rng.permutation(strata)
        draws += np.sqrt(count) * np.interp(scores, SCORES, table)
    return draws


def _checked_sum(
    posteriors: Posteriors,
    copies: Floats,
    correlation: float,
    unbiased: Floats,
    chosen: Ints,
    rng: np.random.Generator,
) -> Floats:
    """Draw sums with a common error, given how far the unbiased estimates' sum is from theirs."""
    expected = copies @ posteriors.mean_excess
    noise = copies @ (unbiased[chosen] - posteriors.mean_excess) ** 2
    doubt = (SHAPE_ERROR * expected) ** 2
    trust = float(doubt / (doubt + noise)) if doubt else 0.0
    # What the unbiased estimate has measured is no longer uncertain on account of the trend.
    draws = _sum(posteriors, copies, correlation * (1 - trust), rng)
    if middle := np.median(draws):
        error = np.sqrt(trust * noise) / expected * rng.permutation(_strata())
        draws *= (1 + trust * (unbiased.sum() / middle - 1)) * np.exp(error)
    return draws


def _strata() -> Floats:
    """Return normal scores at evenly spaced probabilities, which are shuffled instead of drawn."""
    from scipy.special import ndtri

    return ndtri((np.arange(DRAWS) + 0.5) / DRAWS)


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
