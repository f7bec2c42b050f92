"""Whether several labels share one counter, weighed by the evidence of each reading.

    separate  each label has its own counter, and their log sizes scatter as in pooling
    batches   each has its own, and all but the last are full, as when B0001 follows A9999
    mixed     one counter, on which the labels fall in any order
    running   one counter, which runs evenly through one label after another

The evidence for separate counters is the product of the labels' own, times the density of their
sizes. For one counter it is that of all serials as one series, times the probability of the order
of the labels.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._groups.model.pooling.hierarchy import spread_prior
from headcount._groups.model.pooling.summaries import GammaApproximation
from headcount._groups.model.priors import PRIORS
from headcount._numerics.special import log_sum_exp

_LOG_SPREADS = np.arange(-5.0, 3.0, 0.5)
_PLACES, _ZOOMS = np.linspace(-1, 1, 15)[:, None], 4
"""The grid for the common level of the sizes, and how often it closes in on the peak."""


class Evidence(NamedTuple):
    """The log evidence of the serials, without regard to how labels or sizes relate."""

    apart: float
    """Summed over the labels."""
    merged: float
    even: float
    """As one series, and as one that is evenly sampled and has no holes."""


def log_readings(samples: Sequence[Ints], sizes: GammaApproximation, evidence: Evidence) -> Floats:
    """Return the log posterior weights of separate counters, a mixed one, and a running one.

    Parameters
    ----------
    samples
        Each label's sorted distinct serials, in the natural order of the labels.
    sizes
        What each label's serials say of its size, if it has a counter of its own.
    """
    counts, serials = np.array([len(each) for each in samples]), np.concatenate(samples)
    labels = np.repeat(np.arange(len(samples)), counts)[np.argsort(serials, kind="stable")]
    odds = math.log(PRIORS.one_counter)
    separate = np.logaddexp(
        log_alike(sizes), math.log(PRIORS.batches * (len(samples) - 1)) + _log_batches(sizes)
    )
    separate += _log_counts(counts, sizes.log_size) if sizes.rate.all() else 0
    mixed = sum(map(math.lgamma, counts + 1)) - math.lgamma(len(serials) + 1)
    # The labels run in their natural order or, as probably, in any. A serial out of turn is a slip.
    orders = np.arange(len(samples)), np.argsort([each[len(each) // 2] for each in samples])
    misplaced = np.array([np.sum(labels != np.repeat(each, counts[each])) for each in orders])
    running = misplaced * math.log(PRIORS.slip / (len(samples) - 1)) - math.log(2)
    running[1] -= math.lgamma(len(samples) + 1)
    # On one counter, a number under two labels is a slip too, and no further draw.
    twice = len(serials) - len(np.unique(serials))
    odds += twice * math.log(PRIORS.slip * len(serials) / (float(np.ptp(serials)) + 1))
    return np.array(
        [
            evidence.apart + separate,
            evidence.merged + odds + mixed,
            evidence.even + odds + np.logaddexp(*running),
        ]
    )


def _log_counts(counts: Ints, log_sizes: Floats) -> float:
    """Return the log Bayes factor on separate series from how many serials each label has.

    The labels' shares are equal or, as probably, anything. Separate series are as probably seen in
    proportion to their sizes.
    """
    labels, seen = len(counts), int(counts.sum())
    anything = sum(map(math.lgamma, [*counts + 1, labels])) - math.lgamma(seen + labels)
    usual = np.logaddexp(anything, -seen * math.log(labels)) - math.log(2)
    in_proportion = counts @ (log_sizes - log_sum_exp(log_sizes))
    return float(np.logaddexp(0, in_proportion - usual) - math.log(2))


def log_alike(sizes: GammaApproximation) -> float:
    """Return the log density of the log sizes, if they are normal about an unknown level.

    It is averaged over each size's posterior, and over the prior of the spread.
    """
    sizes = sizes.take(np.flatnonzero(sizes.rate > 0))
    if len(sizes.rate) < 2:
        return 0.0
    constant = sizes.shape @ np.log(sizes.rate) - sum(map(math.lgamma, sizes.shape))
    spread = np.exp(_LOG_SPREADS)
    centre = np.full(len(spread), sizes.log_size.mean())
    reach = np.ptp(sizes.log_size) + 4 * (spread + 1)
    for _ in range(_ZOOMS):
        levels, step = centre + reach * _PLACES, reach * (_PLACES[1] - _PLACES[0])
        logs = sizes.times_normal(levels[..., None], spread[:, None] ** 2).log_mass.sum(axis=-1)
        weights = np.exp(logs - log_sum_exp(logs))
        centre = (weights * levels).sum(axis=0)
        reach = np.maximum(4 * np.sqrt((weights * (levels - centre) ** 2).sum(axis=0)), step)
    logs = log_sum_exp(logs) + np.log(step * spread_prior(_LOG_SPREADS))
    return float(log_sum_exp(logs) + constant)


def _log_batches(sizes: GammaApproximation) -> float:
    """Return the same if all but the last are a power of ten less one, and the last is less."""
    log_full = math.log(10 ** math.ceil(sizes.edge.max() / math.log(10)) - 0.25)
    edge, shape, rate = sizes.take(np.flatnonzero(sizes.rate[:-1] > 0))
    if not len(edge) or edge.max() >= log_full:
        return -math.inf
    room = rate * (log_full - edge)
    logs = (shape - 1) @ np.log(room) + np.sum(np.log(rate) - room) - sum(map(math.lgamma, shape))
    # Each power of ten stands for a decade of the level.
    return float(logs + min(sizes.edge[-1] - log_full, 0) + math.log(math.log(10)))
