"""One counter under several prefixes, as a reading beside a counter for each.

A series that shares another's counter either carries on from it, or lies within it, or is mixed
with it from the start and so ends where it does. Each series gets the Bayes factor of such a link,
averaged over those that begin lower, of which the label before its own has half of the prior. The
share of the links that are real has a U-shaped beta prior, as a register tends to have one counter
or else one for each prefix. Separate series also end alike if they are batches of one size, as when
A9999 is followed by B0001.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Floats
from headcount._serials.model.doubt import log_ramp
from headcount._serials.model.start import log_late_density

MOST_SERIES = 60
"""More prefixes than this under one label are codes, not variants of a product."""

_SHARED, _SEPARATE = 0.3, 0.9
"""The beta prior on the share of the links that are real."""
_CARRIES_ON, _WITHIN, _MIXED = 0.55, 0.1, 0.35
"""The prior on the kind of link."""
_VARIANTS, _BATCHES = 0.1, 0.2
"""The prior on all the series being mixed on one counter, and on all being batches of one size."""
_FULL = 0.9
"""The chance that a batch is full, as the last is not."""
_SHARING_DOUBT = 0.3
"""The odds on any sharing at which doubt begins."""
_SAME_NUMBER = 0.01
"""The odds that one counter shows the same number under two prefixes, by a slip."""
_LEAST_SHARE = 0.02


class Series(NamedTuple):
    """One prefix: its distinct serials, and the first number that it would have on its own."""

    serials: Sequence[int]
    origin: int
    chance: float
    """Of that first number, against a start anywhere."""

    @property
    def spacing(self) -> float:
        """The mean gap between its serials, or 0 for a lone one."""
        return (self.serials[-1] - self.serials[0]) / max(len(self.serials) - 1, 1)


class Sharing(NamedTuple):
    """One reading: its probability, and the positions of the series on each counter."""

    probability: float
    counters: list[list[int]]


def sharings(series: Sequence[Series], *, prefixed: bool) -> list[Sharing]:
    """Return the ways in which `series` may share counters, the most probable first.

    Unless they are `prefixed`, the user named them as groups, so they are not mixed from the start.
    """
    order = sorted(range(len(series)), key=lambda at: series[at].serials[0])
    links, log_wholes = [], np.log([_VARIANTS, _BATCHES])
    for place, upper in enumerate(order[1:], 1):
        lowers = order[:place]
        prior = np.array([1 + place * (lower == upper - 1) for lower in lowers], dtype=float)
        factors = np.array([_log_links(series[at], series[upper], prefixed) for at in lowers]).T
        factors += np.log(prior / prior.sum())
        log_link, *log_whole = np.logaddexp.reduce(factors, axis=1)
        links.append((log_link, lowers[factors[0].argmax()], upper))
        log_wholes += log_whole
    links.sort(reverse=True)
    count, counter = len(links), list(range(len(series)))
    logs, found = [math.log(1 - _VARIANTS - _BATCHES)], [[[at] for at in counter]]
    for real, (log_factor, lower, upper) in enumerate(links):
        odds = (_SHARED + real) / (_SEPARATE + count - real - 1)
        logs.append(logs[-1] + log_factor + math.log(odds))
        counter = [counter[lower] if each == counter[upper] else each for each in counter]
        members = ([at for at, own in enumerate(counter) if own == each] for each in set(counter))
        found.append(sorted(members))
    logs[-1], logs[0] = np.logaddexp([logs[-1], logs[0]], log_wholes)
    logs = [each - logs[0] for each in logs]
    doubt = math.exp(min(np.logaddexp.reduce(logs[1:]), 10)) / _SHARING_DOUBT
    weights = np.append(0.0, np.add(logs[1:], log_ramp(doubt)))
    weights = np.exp(weights - np.logaddexp.reduce(weights))
    kept = [at for at in np.argsort(-weights, kind="stable")[:4] if weights[at] >= _LEAST_SHARE]
    return [Sharing(float(weights[at] / weights[kept].sum()), found[at]) for at in kept]


def _log_links(lower: Series, upper: Series, prefixed: bool) -> Floats:
    """Return the log Bayes factors on `upper` being linked to `lower`, its variant, or a batch."""
    (bottom, top), start = (lower.serials[0], lower.serials[-1]), upper.serials[0]
    (alone, from_origin), (late, early) = map(_start_densities, (upper, lower))
    gaps = len(lower.serials) + len(upper.serials) - 2
    spacing = (top - bottom + upper.serials[-1] - start) / gaps if gaps else top / 2
    # The step from one series to the next is a gap like the others, and so Lomax.
    scale, shape = max(spacing, lower.spacing / 2, upper.spacing / 2, 1), min(gaps + 1, 3)
    tail = (1 + abs(start - top) / (scale * shape)) ** -(shape + 1)
    shared = _CARRIES_ON * (0.9 if start > top else 0.1) / scale * tail
    if lower.spacing and upper.spacing:
        # One counter is seen at much the same rate throughout, and two need not be.
        change = math.log(upper.spacing / lower.spacing)
        noise = 1 / (len(lower.serials) - 1) + 1 / (len(upper.serials) - 1)
        shared *= 0.2 + 0.8 * _normal(change, noise + 0.2) / _normal(change, noise + 3)
    within, mixed, batch = (start <= top) / (top - bottom + spacing + 1), 0.0, 1.0
    if prefixed and lower.origin == upper.origin:
        mixed, full = _same_end_factors(lower, upper)
        batch = 1 - _FULL + _FULL * full * from_origin / (alone + from_origin)
    shared += _WITHIN * within + _MIXED * from_origin * mixed
    # Variants are mixed from the first number, or else from a late start of their own.
    variant = from_origin * mixed + (1 - upper.chance) * within * late / (late + early)
    same = len(set(lower.serials).intersection(upper.serials))
    overlap = max(min(top, upper.serials[-1]) - start, 0)
    # Separate counters would show some numbers twice by chance, as a Poisson count.
    expected = overlap / max(lower.spacing * upper.spacing, 1) * bool(lower.spacing * upper.spacing)
    twice = min(expected + same * math.log(_SAME_NUMBER), 0) if same else expected
    factors = np.array([shared, variant]) / (alone + from_origin)
    return np.append(np.log(factors + 1e-300) + twice, math.log(batch))


def _start_densities(series: Series) -> tuple[float, float]:
    """Return the probability of a series' lowest serial and a late start, and of it and none."""
    start, gaps = series.serials[0], len(series.serials) - 1
    lead, span = start - series.origin, series.serials[-1] - start
    late = (1 - series.chance) * math.exp(log_late_density(float(start)))
    if lead < 0:
        return late, 0.0
    if not gaps:
        return late, series.chance * math.exp(log_late_density(float(lead)))
    return late, series.chance * gaps / span * math.exp(-(gaps + 1) * math.log1p(lead / span))


def _same_end_factors(lower: Series, upper: Series) -> tuple[float, float]:
    """Return the Bayes factors on two series from one start having one end: mixed, or as batches.

    Variants differ in how common they are, and batches are seen about equally often. Separate
    series are often alike in size and in the count seen, or sampled at one rate.
    """
    (short, few), (long, many) = sorted(
        (each.serials[-1] - each.origin + 1, len(each.serials)) for each in (lower, upper)
    )
    ratio, counts, noise = math.log(long / short), math.log(many / few), 1 / few**2 + 1 / many**2
    # On one counter, the log of each top over the last number is exponential with its count.
    together = few * many / (few + many) * math.exp(-few * ratio)
    unequal, equal = _normal(counts, 4), _normal(counts, 0.05 + 1 / few + 1 / many)
    alike = 0.4 * _normal(ratio, 0.05 + noise) + 0.2 * _normal(ratio, 4)
    unlike = 0.25 * _normal(ratio - counts, 0.4 + noise) + 0.15 * _normal(ratio, 4)
    apart = alike * equal + unlike * unequal + 1e-300
    return together * unequal / apart, together * equal / apart


def _normal(x: float, variance: float) -> float:
    return math.exp(-x * x / (2 * variance)) / math.sqrt(2 * math.pi * variance)
