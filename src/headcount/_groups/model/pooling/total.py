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
from headcount._groups.model.pooling.summaries import SCORES
from headcount._groups.model.priors import PRIORS
from headcount._numerics.convolution import CdfTable
from headcount._numerics.special import normal_cdf, normal_scores

DRAWS = 4096
"""Enough to place the ends of a 90% interval to about 1% of its width."""

STRATA = (np.arange(DRAWS) + 0.5) / DRAWS
STRATA_SCORES = normal_scores(DRAWS)
"""Evenly spaced probabilities, and their normal scores. To shuffle is less noisy than to draw."""

FEW_VALUES = 100
"""If no draw's excess is above this, the draws are the distribution; else they are smoothed."""

BANDWIDTH = 0.25
"""The smoothing kernel's standard deviation, as a part of that of the draws."""


def add_up(tables: Floats, correlation: float, rng: np.random.Generator) -> Floats:
    """Draw sums of terms, each of which is a row of quantiles at `SCORES`."""
    common, own = np.sqrt(correlation) * STRATA_SCORES, np.sqrt(1 - correlation) * STRATA_SCORES
    draws = np.zeros(DRAWS)
    for table in tables[np.lexsort(tables.T)]:  # The order of the groups must not matter.
        draws += np.interp(common + rng.permutation(own), SCORES, table)
    return draws


def towards_unbiased(draws: Floats, unbiased: Floats, variance: Floats) -> Floats:
    """Average each quantile geometrically with that of the sum of the `unbiased` estimates."""
    if not unbiased.any():
        return draws
    groups = variance.sum() ** 2 / (variance @ variance)
    weight = groups / (groups + PRIORS.unbiased)
    # That sum has about a gamma distribution, whose cube root is normal (Wilson and Hilferty 1931).
    spread = np.sqrt(variance.sum()) / unbiased.sum() / 3
    roots = 1 - spread**2 + spread * STRATA_SCORES[draws.argsort().argsort()]
    quantiles = unbiased.sum() * roots.clip(0) ** 3
    return np.asarray(draws.clip(0) ** (1 - weight) * quantiles**weight)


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
    # The kernels are summed at a few points for each width, between which log odds are straight.
    grid = np.unique(np.add.outer(centres // width, np.arange(-7, 8, 0.25))) * width
    knots = np.unique(np.expm1(grid).round().clip(0))
    above = normal_cdf((centres - np.log(knots[:, None] + 1.5)) / width) @ counts / len(logs)
    above = above.clip(1e-15, 1 - 1e-15)
    log_odds = np.maximum.accumulate(np.log((1 - above) / above))
    return Total(lower, upper, CdfTable(knots[0], knots - knots[0], log_odds))
