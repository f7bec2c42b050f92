"""Proportions that are drawn from one Beta distribution, which is learnt from them all.

That Beta has an unknown mean, with a flat prior, and an unknown spread, roughly the standard
deviation of the log odds, with a chi prior. Both are integrated out on a grid. The light
tail matters: a table of zeros is otherwise best explained by proportions of exactly zero.
"""

from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._groups.model.pooling.learning import MOST_TEACHERS, evenly

SPREAD_SCALE, SPREAD_FREEDOM = 1.0, 1.5
"""Of the spread's chi prior. At a spread of 1, one group in ten has odds off by a factor of 5.

One degree of freedom would favour no spread at all, and make intervals too short in small tables.
"""

LEAST_SPREAD = 1e-3

ODD_PRIOR = 0.5
"""An odd group has Jeffreys's prior, whatever the others are."""

FEWEST_PER_ODD = 50
"""One group of the table is expected to be odd, but no more than one in this many."""

STEPS = np.linspace(-2.8, 2.8, 25)
"""An axis of the grid has nodes at sinh of these, in standard deviations: dense in the middle."""

ROUNDS, MOST_ZOOM = 6, 4
"""The grid is moved onto the posterior this often, shrinking by no more than this factor."""

SLIGHT_CHANCE = 0.05
"""This much of a group's chance of being odd is ignored. It lies outside the usual intervals, yet
would be most of the variance of a small proportion."""

MOST_STRENGTH = 1e14
"""The greatest a + b that a Beta may have."""

MOST_CELLS = 3_000_000
"""Nodes times groups to average over. In a long table the heaviest few nodes are enough."""


class Population(NamedTuple):
    """The candidates for the Beta distribution, with their unscaled posterior weights."""

    log_weight: Floats
    a: Floats
    b: Floats


def pooled_posterior(successes: Floats, trials: Floats) -> tuple[Floats, Floats]:
    """Return, for each group, the parameters of the Beta with its posterior's mean and variance."""
    # As complex numbers, pairs are sorted and compared in one fast call.
    records, record_of = np.unique(successes + 1j * (trials - successes), return_inverse=True)
    odd_share = 1 / max(len(trials), FEWEST_PER_ODD)
    teachers = record_of if len(records) <= MOST_TEACHERS else evenly(np.sort(record_of))
    taught, copies = np.unique(teachers, return_counts=True)
    population = _learn(records[taught].real, records[taught].imag, copies, odd_share)
    a, b = _update(population, records.real, records.imag, odd_share)
    return a[record_of], b[record_of]


def _learn(hits: Floats, misses: Floats, copies: Ints, odd_share: float) -> Population:
    """Weigh a grid over the log odds of the mean and the log spread."""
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
        log_likelihood = np.logaddexp(*_readings(a, b, hits, misses, odd_share)) @ copies
        log_weight = log_prior + log_likelihood + np.log(np.cosh(steps)).sum(axis=0)
        weight = softmax(log_weight)
        centre = nodes @ weight
        scale = np.maximum(np.sqrt((nodes - centre[:, None]) ** 2 @ weight), scale / MOST_ZOOM)
    return Population(log_weight, a, b)


def _readings(
    a: Floats, b: Floats, hits: Floats, misses: Floats, odd_share: float
) -> tuple[Floats, Floats]:
    """Return the log probability of each record and of its being ordinary, and the same for odd."""
    from scipy.special import betaln

    ordinary = betaln(a[:, None] + hits, b[:, None] + misses) - betaln(a, b)[:, None]
    odd = betaln(ODD_PRIOR + hits, ODD_PRIOR + misses) - betaln(ODD_PRIOR, ODD_PRIOR)
    return ordinary + np.log1p(-odd_share), odd + np.log(odd_share)


def _update(
    population: Population, hits: Floats, misses: Floats, odd_share: float
) -> tuple[Floats, Floats]:
    """Average each record's conjugate update over the nodes, and over its being odd."""
    from scipy.special import log_expit, logsumexp, softmax

    heaviest = np.argsort(-population.log_weight)[: max(MOST_CELLS // len(hits), 1)]
    log_weight, a, b = (field[heaviest] for field in population)
    ordinary, odd = _readings(a, b, hits, misses, odd_share)
    logs = log_weight[:, None] + log_expit(ordinary - odd)
    if_ordinary = _merge(softmax(logs, axis=0), a[:, None] + hits, b[:, None] + misses)
    chance = np.exp(logsumexp(logs, axis=0) - logsumexp(log_weight)) / (1 - SLIGHT_CHANCE)
    chance = np.minimum(chance, 1)
    if_odd = ODD_PRIOR + hits, ODD_PRIOR + misses
    return _merge(np.stack([chance, 1 - chance]), *np.stack([if_ordinary, if_odd], axis=1))


def _merge(weight: Floats, a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Return the Beta with the mean and variance of each column's mixture."""
    total = a + b
    mean, rest = (weight * a / total).sum(axis=0), (weight * b / total).sum(axis=0)
    variance = (weight * (a * b / total**2 / (total + 1) + (a / total - mean) ** 2)).sum(axis=0)
    strength = np.minimum(mean * rest / variance - 1, MOST_STRENGTH)
    return mean * strength, rest * strength
