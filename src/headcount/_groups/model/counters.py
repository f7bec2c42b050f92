"""One counter under several prefixes, as a reading beside a counter for each.

A series that shares another's counter either carries on from it, or lies within it, or is mixed
with it from the start and so ends where it does. Each series gets the Bayes factor of its best such
link to one that begins lower. The share of the links that are real has a U-shaped beta prior, as a
register tends to have one counter or else one for each prefix.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from headcount._serials.model.doubt import log_ramp
from headcount._serials.model.start import log_late_density

MOST_SERIES = 60
"""More prefixes than this under one label are codes, not variants of a product."""

_SHARED, _SEPARATE = 0.3, 0.9
"""The beta prior on the share of the links that are real."""
_CARRIES_ON, _WITHIN, _MIXED = 0.55, 0.1, 0.35
"""The prior on the kind of link."""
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

    Unless they are `prefixed`, the user named them as groups, so they can only carry on.
    """
    order = sorted(range(len(series)), key=lambda at: series[at].serials[0])
    links = [
        max(
            (_log_link(series[lower], series[upper], prefixed), lower, upper)
            for lower in order[:place]
        )
        for place, upper in enumerate(order[1:], 1)
    ]
    links.sort(reverse=True)
    count, counter = len(links), list(range(len(series)))
    logs, found = [0.0], [[[at] for at in counter]]
    for real, (log_factor, lower, upper) in enumerate(links):
        odds = (_SHARED + real) / (_SEPARATE + count - real - 1)
        logs.append(logs[-1] + log_factor + math.log(odds))
        counter = [counter[lower] if each == counter[upper] else each for each in counter]
        members = ([at for at, own in enumerate(counter) if own == each] for each in set(counter))
        found.append(sorted(members))
    doubt = math.exp(min(np.logaddexp.reduce(logs[1:]), 10)) / _SHARING_DOUBT
    weights = np.append(0.0, np.add(logs[1:], log_ramp(doubt)))
    weights = np.exp(weights - np.logaddexp.reduce(weights))
    kept = [at for at in np.argsort(-weights, kind="stable")[:4] if weights[at] >= _LEAST_SHARE]
    return [Sharing(float(weights[at] / weights[kept].sum()), found[at]) for at in kept]


def _log_link(lower: Series, upper: Series, prefixed: bool) -> float:
    """Return the log Bayes factor on `upper` sharing the counter of `lower`, which begins lower."""
    (bottom, top), start = (lower.serials[0], lower.serials[-1]), upper.serials[0]
    alone = (1 - upper.chance) * math.exp(log_late_density(float(start)))
    from_origin = upper.chance * _lead_density(upper, start - upper.origin)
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
    shared += _WITHIN / (top - bottom + spacing + 1) * (prefixed and start <= top)
    if prefixed and lower.origin == upper.origin:
        shared += _MIXED * from_origin * _same_end_factor(lower, upper)
    same = len(set(lower.serials).intersection(upper.serials))
    overlap = max(min(top, upper.serials[-1]) - start, 0)
    # Separate counters would show some numbers twice by chance, as a Poisson count.
    expected = overlap / max(lower.spacing * upper.spacing, 1) * bool(lower.spacing * upper.spacing)
    twice = expected + same * math.log(_SAME_NUMBER) if same else expected
    return math.log(shared / (alone + from_origin) + 1e-300) + (min(twice, 0) if same else twice)


def _lead_density(series: Series, lead: int) -> float:
    """Return the probability that a series leaves so many numbers below its lowest serial."""
    gaps, span = len(series.serials) - 1, series.serials[-1] - series.serials[0]
    if lead < 0:
        return 0.0
    if not gaps:
        return math.exp(log_late_density(float(lead)))
    return gaps / span * math.exp(-(gaps + 1) * math.log1p(lead / span))


def _same_end_factor(lower: Series, upper: Series) -> float:
    """Return the Bayes factor on two series from one start also having one end.

    Separate series are often alike in size and in the count seen, or sampled at one rate.
    """
    (short, few), (long, many) = sorted(
        (each.serials[-1] - each.origin + 1, len(each.serials)) for each in (lower, upper)
    )
    ratio, counts, noise = math.log(long / short), math.log(many / few), 1 / few**2 + 1 / many**2
    # On one counter, the log of each top over the last number is exponential with its count.
    together = few * many / (few + many) * math.exp(-few * ratio) * _normal(counts, 4)
    alike = 0.4 * _normal(ratio, 0.05 + noise) + 0.2 * _normal(ratio, 4)
    apart = alike * _normal(counts, 0.05 + 1 / few + 1 / many)
    apart += (0.25 * _normal(ratio - counts, 0.4 + noise) + 0.15 * _normal(ratio, 4)) * _normal(
        counts, 4
    )
    return together / (apart + 1e-300)


def _normal(x: float, variance: float) -> float:
    return math.exp(-x * x / (2 * variance)) / math.sqrt(2 * math.pi * variance)
