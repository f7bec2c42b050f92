"""Whether several labels share one counter, weighed by the evidence of each reading.

    separate  each label has its own counter, and their log sizes scatter as in pooling
    one size  each has its own, all equally long: editions, or prefixes that run to 99...9
    mixed     one counter, on which the labels fall in any order
    running   one counter, which runs evenly through one label after another

The evidence for separate counters is the product of the labels' own, times the density of their
sizes. For one counter it is that of all serials as one series, times the probability of the order
of the labels. Series of one size look just like mixed variants, but that they can repeat a number.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from headcount._core.arrays import Floats, Ints
from headcount._groups.model.evidence import GroupEvidence
from headcount._groups.model.pooling.hierarchy import spread_prior
from headcount._groups.model.pooling.summaries import GammaApproximation, approximate
from headcount._groups.model.priors import PRIORS
from headcount._numerics.special import log_sum_exp
from headcount._serials.model.priors import BLOCKS, CLUMPS, LATE, PLAIN, Beliefs

_LOG_SPREADS = np.arange(-5.0, 3.0, 0.5)
_PLACES, _ZOOMS = np.linspace(-1, 1, 15)[:, None], 4
"""The grid for the common level of the sizes, and how often it closes in on the peak."""


def weigh_counters(
    evidence: GroupEvidence, families: Sequence[Ints], *, mixable: bool, among: ArrayLike = 1
) -> Floats:
    """Return a row for each family: the probabilities of separate, mixed and running counters.

    A family that was picked from `among` several has only its share of the prior odds.
    """
    every = np.sort(np.concatenate(families))
    evidence.weigh(every)
    sizes = approximate(evidence.summaries[every], evidence.quantiles(every))
    samples = list(map(evidence.distinct, families))
    origins = np.array(list(map(evidence.origin, families)))
    merged = evidence.shared._replace(first=evidence.stated.first).weigh(
        [np.unique(np.concatenate(each)) for each in samples],
        Beliefs(evidence.numbering.weights, origins),
    )
    with np.errstate(divide="ignore"):
        even = np.log(np.delete(merged.models, [BLOCKS, CLUMPS], axis=1).sum(axis=1))
    logs, wholes = np.empty((len(families), 3)), merged.log_evidence - np.log(among)
    for at, (rows, whole) in enumerate(zip(families, wholes, strict=True)):
        batches = PRIORS.batches * (len(rows) - 1) * evidence.are_prefixes(rows)
        equal, one_size, mixed, running = _log_orders(samples[at], evidence.numbering.step, batches)
        # Series of about one size are seen about equally often or, as probably, in any shares.
        alike = log_alike(sizes.take(np.searchsorted(every, rows))) + np.logaddexp(0, equal)
        separate = np.logaddexp(_log_apart(evidence, rows) + alike - math.log(2), whole + one_size)
        logs[at] = separate, whole + mixed, whole + even[at] + running
    # Labels with starts of their own are not mixed, and those with one start do not run on.
    first = evidence.shared.first
    logs[:, [False, first == "unknown" or not mixable, isinstance(first, int)]] = -np.inf
    return np.asarray(np.exp(logs - log_sum_exp(logs, axis=1)[:, None]))


def _log_apart(evidence: GroupEvidence, rows: Ints) -> float:
    """Separate series each have a numbering of their own or, as probably, all are one run."""
    weights = np.array(evidence.numbering.weights or Beliefs().priors.weights)
    rows = rows[evidence.models[rows].any(axis=1)]
    logs = evidence.log_evidence[rows] + evidence.numbering.scatter
    alike = np.log(evidence.models[rows] / weights + 1e-300).sum(axis=0) + np.log(weights)
    return float(logs.sum() + np.logaddexp(0, log_sum_exp(alike[[PLAIN, LATE]])) - math.log(2))


def _log_orders(samples: Sequence[Ints], step: int, batches: float) -> tuple[float, ...]:
    """Weigh how the labels fall among the serials, given each label's own, in its natural order.

    Return the log Bayes factor on equal shares, and then the log of the prior odds times the
    probability of the labels' order: for series of one size, a mixed counter and a running one. The
    odds on full `batches` add to the first.
    """
    counts, serials = np.array([len(each) for each in samples]), np.concatenate(samples)
    labels, seen, highest = len(counts), len(serials), int(serials.max())
    factorials = sum(map(math.lgamma, counts + 1))
    mixed = factorials - math.lgamma(seen + 1)
    # The labels' shares are equal or, as probably, uniformly distributed. Unequal counts speak
    # against equal sizes, but equal counts may be a quota, and so speak for nothing.
    uniform = factorials + math.lgamma(labels) - math.lgamma(seen + labels)
    equal = min(math.log(2) - np.logaddexp(0, uniform + seen * math.log(labels)), 0)

    # The labels run in their natural order or, as probably, in any. A serial out of turn is a slip.
    found = np.repeat(np.arange(labels), counts)[np.argsort(serials, kind="stable")]
    orders = np.arange(labels), np.argsort([each[len(each) // 2] for each in samples])
    misplaced = np.array([np.sum(found != np.repeat(each, counts[each])) for each in orders])
    running = misplaced * math.log(PRIORS.slip / (labels - 1)) - [0, math.lgamma(labels + 1)]

    # A number under two labels is no further draw. It is chance, or on one counter a slip.
    twice, span = seen - len(np.unique(serials)), float(np.ptp(serials)) / step + 1
    chance = twice * math.log(seen / span)
    one_counter = math.log(PRIORS.one_counter) + chance + twice * math.log(PRIORS.slip)
    chance -= (seen**2 - counts @ counts) / (2 * span)
    # Each power of ten stands for a decade of sizes, under the density of log N at 99...9.
    room = (10 ** len(str(highest)) - 1 - highest) / step
    full = math.log(10) * seen * (span / (span + room)) ** seen
    one_size = math.log(PRIORS.one_size + batches * full) + equal + chance
    running = np.logaddexp(*running) - math.log(2)
    return equal, one_size + mixed, one_counter + mixed, one_counter + running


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
