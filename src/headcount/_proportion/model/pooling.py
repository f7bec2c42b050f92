"""The hierarchical beta-binomial model (Gelman and others, Bayesian Data Analysis, section 5.3).

    successes_i ~ Binomial(trials_i, p_i)
    p_i ~ (1 - e) Beta(a, b) + e Beta(1/2, 1/2),  a = 1 / (s^2 (1 - m)),  b = 1 / (s^2 m)

The mean m has a flat prior, and the spread s, roughly the standard deviation of the log odds, a
chi prior. Both are integrated out on a grid. The light tail matters: a table of zeros is otherwise
best explained by proportions of exactly zero. The share e of outliers is fixed.
"""

import numpy as np

from headcount._core.arrays import Floats, Ints, systematic_sample
from headcount._distributions.beta import LARGEST
from headcount._numerics.special import log_multichoose

MOST_TRAINING_GROUPS = 2000
"""With more different pairs of counts than this, the prior is fitted to a sample of groups."""

SPREAD_SCALE, SPREAD_FREEDOM = 1.0, 1.5
"""Of the spread's chi prior. At a spread of 1, one group in ten has odds off by a factor of 5.

One degree of freedom would favour no spread at all, and make intervals too short in small tables.
"""

LEAST_SPREAD = 1e-3

OUTLIER_PRIOR = 0.5
"""An outlier has Jeffreys's prior, whatever the others are."""

FEWEST_PER_OUTLIER = 50
"""One group of the table is expected to be an outlier, but no more than one in this many."""

STEPS = np.linspace(-2.8, 2.8, 25)
"""An axis of the grid has nodes at sinh of these, in standard deviations: dense in the middle."""

ROUNDS, MOST_ZOOM = 6, 4
"""The grid is moved onto the posterior this often, shrinking by no more than this factor."""

IGNORED_CHANCE = 0.05
"""This much of a group's chance of being an outlier is ignored. It lies outside the usual
intervals, yet would be most of the variance of a small proportion."""

MOST_CELLS = 3_000_000
"""Nodes times groups to average over. In a long table the heaviest few nodes are enough."""


def describe_pooling() -> str:
    """Describe the model for a paper."""
    return (
        "The proportions come from one beta distribution (Gelman and others 2013), whose mean has "
        f"a flat prior and whose spread in log odds has a chi prior of scale {SPREAD_SCALE:g} with "
        f"{SPREAD_FREEDOM:g} degrees of freedom. One group in the table, or in "
        f"{FEWEST_PER_OUTLIER} if there are fewer, is expected to be an outlier. These were "
        "integrated out on a grid, and each posterior was approximated by the beta distribution "
        "with its mean and variance."
    )


def pooled_posterior(successes: Floats, trials: Floats) -> tuple[Floats, Floats]:
    """Return, for each group, the parameters of the Beta with its posterior's mean and variance."""
    # As complex numbers, pairs are sorted and compared in one fast call.
    records, record_of = np.unique(successes + 1j * (trials - successes), return_inverse=True)
    outlier_share = 1 / max(len(trials), FEWEST_PER_OUTLIER)
    training = record_of
    if len(records) > MOST_TRAINING_GROUPS:
        training = systematic_sample(np.sort(record_of), MOST_TRAINING_GROUPS)
    used, copies = np.unique(training, return_counts=True)
    grid = _hyperposterior(records[used].real, records[used].imag, copies, outlier_share)
    a, b = _update(grid, records.real, records.imag, outlier_share)
    return a[record_of], b[record_of]


def _hyperposterior(hits: Floats, misses: Floats, copies: Ints, outlier_share: float) -> Floats:
    """Return the log weight, a and b of each node of a grid over the mean and the spread."""
    from scipy.special import log_expit, softmax

    log_odds = np.log((hits + 0.5) / (misses + 0.5))
    centre, scale = np.array([np.median(log_odds.repeat(copies)), -1.0]), np.ones(2)
    steps = np.stack(np.meshgrid(STEPS, STEPS)).reshape(2, -1)
    for _ in range(ROUNDS):
        odds, log_spread = nodes = centre[:, None] + scale[:, None] * np.sinh(steps)
        spread = np.hypot(np.exp(log_spread), LEAST_SPREAD)
        a, b = (1 + np.exp(odds)) / spread**2, (1 + np.exp(-odds)) / spread**2
        log_prior = log_expit(odds) + log_expit(-odds) + SPREAD_FREEDOM * log_spread
        log_prior -= (spread / SPREAD_SCALE) ** 2 / 2
        log_likelihood = np.logaddexp(*_log_components(a, b, hits, misses, outlier_share)) @ copies
        log_weight = log_prior + log_likelihood + np.log(np.cosh(steps)).sum(axis=0)
        weight = softmax(log_weight)
        centre = nodes @ weight
        scale = np.maximum(np.sqrt((nodes - centre[:, None]) ** 2 @ weight), scale / MOST_ZOOM)
    return np.array([log_weight, a, b])


def _log_components(
    a: Floats, b: Floats, hits: Floats, misses: Floats, outlier_share: float
) -> tuple[Floats, Floats]:
    """Return the log probability of each record and of its being an inlier, and an outlier."""
    inlier = _log_beta_binomial(a[:, None], b[:, None], hits, misses)
    jeffreys = np.array([[OUTLIER_PRIOR]])
    outlier = _log_beta_binomial(jeffreys, jeffreys, hits, misses)
    return inlier + np.log1p(-outlier_share), outlier + np.log(outlier_share)


def _log_beta_binomial(a: Floats, b: Floats, hits: Floats, misses: Floats) -> Floats:
    """Return log probabilities, for a column of parameters and a row of counts.

    Differences of SciPy's `betaln` lose the third decimal at 1e12, and many copies multiply that.
    """

    def factor(z: Floats, counts: Floats) -> Floats:
        distinct, position = np.unique(counts, return_inverse=True)
        return log_multichoose(z, distinct)[:, position]

    return factor(a, hits) + factor(b, misses) - factor(a + b, hits + misses)


def _update(
    grid: Floats, hits: Floats, misses: Floats, outlier_share: float
) -> tuple[Floats, Floats]:
    """Average each record's conjugate update over the nodes, and over its being an outlier."""
    from scipy.special import log_expit, logsumexp, softmax

    log_weight, a, b = grid[:, np.argsort(-grid[0])[: max(MOST_CELLS // len(hits), 1)]]
    inlier, outlier = _log_components(a, b, hits, misses, outlier_share)
    logs = log_weight[:, None] + log_expit(inlier - outlier)
    if_inlier = _match_moments(softmax(logs, axis=0), a[:, None] + hits, b[:, None] + misses)
    chance = np.exp(logsumexp(logs, axis=0) - logsumexp(log_weight)) / (1 - IGNORED_CHANCE)
    chance = np.minimum(chance, 1)
    if_outlier = OUTLIER_PRIOR + hits, OUTLIER_PRIOR + misses
    return _match_moments(
        np.stack([chance, 1 - chance]), *np.stack([if_inlier, if_outlier], axis=1)
    )


def _match_moments(weight: Floats, a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Return the Beta with the mean and variance of each column's mixture."""
    total = a + b
    mean, rest = (weight * a / total).sum(axis=0), (weight * b / total).sum(axis=0)
    variance = (weight * (a * b / total**2 / (total + 1) + (a / total - mean) ** 2)).sum(axis=0)
    concentration = np.minimum(mean * rest / variance - 1, LARGEST)
    return mean * concentration, rest * concentration
