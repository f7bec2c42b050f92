"""The points that trace a distribution: which stretch to show, and how high the curve is."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats
from headcount._core.errors import InputError
from headcount._distributions.base import DiscreteDistribution, Distribution, Interval
from headcount._distributions.continuous import ContinuousDistribution
from headcount._distributions.counts import CountDistribution
from headcount._distributions.discrete import Discrete
from headcount._distributions.tabulated import TabulatedDensity, TabulatedJumps
from headcount._inference.peaks import Peak, peaks
from headcount._numerics.convolution import expit

_POINTS = 400
_FEW = 60
"""Up to this many values are drawn one by one rather than as a curve."""
_BINS = 1.5 * np.sinh(np.linspace(-2.2, 2.2, 25))
"""The log odds at the edges of the bins of a histogram."""
_SQUEEZED = 40
"""On a linear axis this many times longer than the way to the median, the body cannot be seen."""
_FAR_APART = 4
"""Peaks that differ by this factor get a logarithmic axis."""
_TALLEST_PEAK = 12
"""A peak is cut off at this multiple of the lowest one's height."""
_LOG_TALLEST = 100.0


class Span(NamedTuple):
    """The stretch of values that a picture shows."""

    first: float
    last: float
    log: bool

    @property
    def origin(self) -> int:
        """The value at which the axis has its 0, moved for a span too narrow for floats."""
        return int(self.first) if 0 < self.last - self.first < 1e-9 * self.first else 0

    def place(self, x: Any) -> Any:
        """Return the position of values on the axis."""
        return np.asarray(x - self.origin, dtype=float)


def separate_peaks(distribution: Distribution) -> list[Peak]:
    """Return the peaks of a count that has several, and otherwise none."""
    if not (isinstance(distribution, CountDistribution) and distribution.proper):
        return []
    found = peaks(distribution)
    return found if len(found) > 1 else []


def is_ragged(distribution: Distribution) -> bool:
    """Say whether it has so many values, so unevenly spaced, that no single one means anything."""
    if isinstance(distribution, Discrete):
        steps = np.diff(distribution.values.astype(float))
        uneven = steps.size > 0 and not np.allclose(steps, steps[0])
    else:
        uneven = isinstance(distribution, TabulatedJumps)
    return uneven and np.unique(distribution.ppf(expit(_BINS))).size > 0.8 * _BINS.size


def binned(distribution: Distribution) -> Distribution:
    """Return a density that follows a ragged distribution, as a histogram would."""
    knots = np.unique(distribution.ppf(expit(_BINS))).astype(float)
    below = distribution.cdf(knots) - distribution.mass_between(knots, knots) / 2
    return TabulatedDensity(knots, np.log(below / (1 - below)), knots[0], knots[-1])


def readable_span(distribution: Distribution, interval: Interval) -> Span:
    """Return a span that shows the interval, the body and each peak, however heavy the tails."""
    low, high = interval
    if not math.isfinite(high - low):
        raise InputError("The interval is infinite, so it cannot be drawn. Give a smaller prob.")
    if found := separate_peaks(distribution):
        low = min(low, distribution.ppf(0.1 * found[0].probability))
        high = max(high, distribution.ppf(1 - 0.2 * found[-1].probability))
    first, last = distribution.ppf(0.0005), distribution.ppf(0.9995)
    margin = type(high)(0.6 * (high - low)) or last - first
    first, last = max(min(first, low), low - margin), min(max(last, high), high + margin)
    if isinstance(first, int) and 0 < (least := distribution.support()[0]) >= 0.99 * first:
        first = max(least, first - (last - first) // 100)  # The most probable count is often there.
    body = distribution.median() - first + isinstance(first, int)
    apart = bool(found) and found[-1].median > _FAR_APART * found[0].median
    return Span(first, last, log=first > 0 and (apart or _SQUEEZED * body < last - first))


def points(distribution: Distribution, span: Span, *marks: float) -> NDArray[Any]:
    """Return possible values that trace the curve along the span, and the `marks`."""
    least, most = distribution.support()
    first, last = max(span.first, least), min(span.last, most)
    if first > last:
        return np.empty(0)
    spread = np.geomspace if span.log else np.linspace
    x = spread(span.place(first), span.place(last), _POINTS)
    if isinstance(distribution, Discrete):
        x = distribution.values
    elif isinstance(distribution, CountDistribution):
        # An even grid could step over a narrow peak, but not the quantiles.
        levels = np.linspace(0.01, 0.99, 99)
        inner = distribution.ppf(levels).tolist() if distribution.proper else []
        x = np.array([*(span.origin + round(at) for at in x.tolist()), *inner], object)
    elif isinstance(distribution, DiscreteDistribution):
        x = distribution.ppf(distribution.cdf(span.origin + x))
    else:
        x += span.origin
    x = np.union1d(x, np.array(marks, dtype=x.dtype))
    within: NDArray[Any] = x[(x >= first) & (x <= last)]
    return within


def heights(distribution: Distribution, x: NDArray[Any], *, per_log: bool = False) -> Floats:
    """Return the probability or density, with a pole cut down to a height that can be drawn.

    With `per_log` it is that of log x, so that areas on a logarithmic axis are probabilities.
    """
    y: Floats = np.exp(np.minimum(_log_heights(distribution, x), _LOG_TALLEST))
    return y * x.astype(float) if per_log else y


def top(distribution: Distribution, y: Floats, *, per_log: bool = False) -> float:
    """Return the height to show, which neither a pole nor a spike beside a broad peak must set."""
    tallest = float(y.max(initial=0.0))
    if found := separate_peaks(distribution):
        summits = heights(distribution, np.array([each.median for each in found]), per_log=per_log)
        return min(tallest, _TALLEST_PEAK * float(summits.min()))
    if isinstance(distribution, DiscreteDistribution):
        return tallest
    body = heights(distribution, distribution.ppf(np.linspace(0.1, 0.9, 9)), per_log=per_log)
    return min(tallest, 4 * float(body.max()))


def is_sparse(distribution: Distribution, x: NDArray[Any]) -> bool:
    """Say whether the values `x` are few enough to be drawn one by one."""
    return isinstance(distribution, DiscreteDistribution) and x.size <= _FEW


def _log_heights(distribution: Distribution, x: NDArray[Any]) -> Any:
    if isinstance(distribution, CountDistribution) and not distribution.proper:
        # Without a total there is only a shape; scale it as if the range drawn were all.
        offsets = (x - distribution.lower).astype(float)
        logs = distribution.log_shape(distribution.lower, offsets)
        return logs - np.log(np.trapezoid(np.exp(logs), offsets) or 1.0)
    if isinstance(distribution, DiscreteDistribution):
        return distribution.logpmf(x)
    assert isinstance(distribution, ContinuousDistribution)
    return distribution.logpdf(x)
