"""Sums of many groups, by seeded simulation from tables of their quantiles.

The groups' errors are joined by a one-factor Gaussian copula. A sum of pooled posteriors relies on
the learnt prior's shape, and a small error in that, repeated in every group, soon outgrows the
sum's own uncertainty. So the more groups there are, the more it follows their unbiased estimates.
"""

from __future__ import annotations

import numpy as np

from headcount._core.arrays import Floats
from headcount._distributions.discrete import Discrete, DiscreteDistribution
from headcount._distributions.sums import Total
from headcount._groups.model.pooling.summaries import SCORE_WEIGHTS, SCORES
from headcount._groups.model.priors import PRIORS
from headcount._numerics.convolution import TAIL, CdfTable
from headcount._numerics.special import normal_cdf, normal_reach, normal_scores

DRAWS = 4096
"""Enough to place the ends of a 90% interval to about 1% of its width."""

MOST_SIMULATED = 256
"""Beyond so many groups, the least uncertain are added as one normal term."""

FEW_VALUES = 100
"""If no draw's excess is above this, the draws are the distribution; else they are smoothed."""

BANDWIDTH = 0.25
"""The smoothing kernel's standard deviation, as a part of that of the draws."""


def add_up(tables: Floats, correlation: float, rng: np.random.Generator) -> Floats:
    """Draw sums of terms, each of which is a row of quantiles at `SCORES`."""
    # Shuffling evenly spaced probabilities is less noisy than drawing them.
    strata = normal_scores(DRAWS)
    common, own = np.sqrt(correlation) * strata, np.sqrt(1 - correlation) * strata
    mean = tables @ SCORE_WEIGHTS
    deviation = np.sqrt((tables - mean[:, None]) ** 2 @ SCORE_WEIGHTS)
    simulated, rest = np.split(np.lexsort((mean, -deviation)), [MOST_SIMULATED])
    draws = mean[rest].sum() + common * (tables[rest] @ (SCORES * SCORE_WEIGHTS)).sum()
    draws += np.linalg.norm(deviation[rest]) * rng.permutation(own)
    for table in tables[simulated]:
        draws += np.interp(common + rng.permutation(own), SCORES, table)
    return np.asarray(draws)


def towards_unbiased(draws: Floats, unbiased: Floats, variance: Floats) -> Floats:
    """Move the draws' mean and variance towards those of the sum of the `unbiased` estimates."""
    # One outlier can make the highest draws huge, so those are capped in the moments.
    capped = np.minimum(draws, np.quantile(draws, 0.99))
    if not (np.ptp(capped) and variance.any()):
        return draws
    groups = variance.sum() ** 2 / (variance @ variance)
    weight = groups / (groups + PRIORS.unbiased)
    mean = (1 - weight) * capped.mean() + weight * unbiased.sum()
    spread = np.sqrt((1 - weight) * capped.var() + weight * variance.sum())
    # A power, unlike a linear stretch, keeps the draws positive.
    power = (spread / mean) / (capped.std() / capped.mean())
    moved: Floats = mean * (draws / capped.mean()) ** power
    return moved


def from_draws(lower: int, upper: int | None, excess: Floats) -> DiscreteDistribution[int]:
    """Return the distribution on lower..upper of which these are draws, less `lower`.

    It is a binned kernel estimate in log(1 + excess), shrunk to keep the variance.
    """
    excess = excess.round().clip(0, None if upper is None else float(upper - lower))
    if excess.max() <= FEW_VALUES:
        return Discrete(np.array([lower + int(draw) for draw in excess]))
    logs = np.log1p(excess)
    low, middle, high = np.quantile(logs, [0.16, 0.5, 0.84])
    width = max(BANDWIDTH * (high - low) / 2, np.exp(-middle) / 2)
    _, bins, counts = np.unique(logs // width, return_inverse=True, return_counts=True)
    centres = middle + (np.bincount(bins, logs) / counts - middle) * np.sqrt(1 - BANDWIDTH**2)
    reach = normal_reach(1 - 2 * TAIL) * width
    # The kernels are summed at a few points for each width, between which log odds are straight.
    grid = np.unique(np.add.outer(centres // width, np.arange(-7, 8, 0.25))) * width
    above = normal_cdf((centres - grid[:, None]) / width) @ counts / len(logs)
    above = above.clip(1e-300, 1 - 1e-16)
    log_odds = np.log1p(-above) - np.log(above)

    def sf(x: Floats) -> Floats:
        return np.asarray(1 / (1 + np.exp(np.interp(np.log(x + 1.5), grid, log_odds))))

    first, last = np.expm1([centres[0] - reach, centres[-1] + reach])
    return Total(lower, upper, CdfTable.from_sf(sf, max(np.floor(first), 0.0), np.ceil(last)))
