"""Distributions that are known from a table of their distribution function."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, Function, apply, numbers
from headcount._distributions.base import DiscreteDistribution, Distribution
from headcount._distributions.continuous import ContinuousDistribution
from headcount._numerics.convolution import expit
from headcount._numerics.ties import TIE, head_needed, tail_allowed

_DIVERGENT = 1e-9
"""A sum has not converged if its term at the end of floats is this share of it."""


class Tabulated(Distribution):
    """A distribution on low..high whose log odds are linear between the sorted `knots`.

    A repeated knot is a jump.
    """

    knots: Floats
    log_odds: Floats
    low: float
    high: float

    def __init__(self, knots: Floats, log_odds: Floats, low: float, high: float) -> None:
        knots = knots.clip(low, high)
        first, last = knots > np.r_[-np.inf, knots[:-1]], knots < np.r_[knots[1:], np.inf]
        knots = np.where(last, knots, np.nextafter(knots, -np.inf))
        kept = last | (first & (knots > np.r_[-np.inf, knots[:-1]]))
        log_odds = np.maximum.accumulate(log_odds[kept])
        vars(self).update(knots=knots[kept], log_odds=log_odds, low=low, high=high)

    def support(self) -> tuple[float, float]:
        return self.low, self.high

    def _log_odds_at(self, x: NDArray[Any]) -> Floats:
        inside = np.interp(x := x.astype(float), self.knots, self.log_odds, -np.inf, np.inf)
        return np.select([x < self.low, x < self.high], [-np.inf, inside], np.inf)

    def _cdf(self, x: NDArray[Any]) -> Floats:
        return expit(self._log_odds_at(x))

    def _sf(self, x: NDArray[Any]) -> Floats:
        return expit(-self._log_odds_at(x))

    def _quantile(self, below: Floats, above: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            x = np.interp(np.log(below / above), self.log_odds, self.knots)
        return np.select([below == 0, above == 0], self.support(), x.clip(self.low))

    def _ppf(self, p: Floats) -> Floats:
        return self._quantile(p, 1 - p)

    def _expect(self, function: Function, low: float, high: float) -> float:
        first, last = self._log_odds_at(np.array([math.nextafter(low, -math.inf), high]))
        edges = np.concatenate([[first], self.log_odds.clip(first, last), [last]])
        masses = _masses(edges)
        middles = (edges[1:].clip(-1e3, 1e3) + edges[:-1].clip(-1e3, 1e3))[masses > 0] / 2
        x = np.interp(middles, self.log_odds, self.knots).clip(self.low)
        terms = numbers(apply(function, x), "The function's value") * masses[masses > 0]
        far = terms[np.abs(x) > 1e100] if math.isinf(self.high - self.low) else terms[:0]
        endless = far[np.abs(far) >= _DIVERGENT * np.abs(terms).sum()]
        return math.inf * np.sign(endless.max()) if endless.any() else float(terms.sum())

    def __repr__(self) -> str:
        return f"<Distribution: {self.describe()}>"


class TabulatedDensity(Tabulated, ContinuousDistribution):
    """A table of a continuous distribution."""

    @cached_property
    def _density(self) -> tuple[Floats, Floats]:
        """The middle of each cell, and its mean density."""
        widths = np.diff(self.knots)
        real = widths > 2 * np.spacing(np.abs(self.knots[1:]))  # The others are rounding error.
        return (self.knots[1:] - widths / 2)[real], _masses(self.log_odds)[real] / widths[real]

    def _logpdf(self, x: Floats) -> Floats:
        inside = (x >= max(self.knots[0], self.low)) & (x <= self.knots[-1])
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(np.interp(x, *self._density) * inside))

    def _isf(self, q: Floats) -> Floats:
        return self._quantile(1 - q, q)

    def mode(self) -> float:
        middles, densities = self._density
        return float(middles[densities.argmax()])


class TabulatedJumps(Tabulated, DiscreteDistribution):
    """A table with jumps, between which too many values lie to be listed."""

    def _logpmf(self, x: NDArray[Any]) -> Floats:
        ends = self._log_odds_at(np.array([np.nextafter(x.astype(float), -np.inf), x]))
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(_masses(ends)[0] * (ends[1] > ends[0] + TIE)))

    def _ppf(self, p: Floats) -> NDArray[Any]:
        x = self._quantile(head_needed(p), tail_allowed(p) * (p < 1))
        # Rounding may have put x at the foot of a jump.
        return np.where(self._cdf(x) < p * (1 - 100 * TIE), np.nextafter(x, np.inf), x)

    def mode(self) -> float:
        values = self._ppf(expit(self.log_odds[np.abs(self.log_odds) < 30]))
        return cast("float", values[self._logpmf(values).argmax()].item())


class TabulatedIntegers(TabulatedJumps):
    """A table whose values are rounded to whole numbers."""

    def _log_odds_at(self, x: NDArray[Any]) -> Floats:
        return super()._log_odds_at(np.floor(x.astype(float)) + 0.5)

    def _ppf(self, p: Floats) -> NDArray[Any]:
        x = np.ceil(self._quantile(head_needed(p), tail_allowed(p) * (p < 1)) - 0.5)
        return x.astype(np.int64) if (np.abs(x) < 2.0**63).all() else x


def _masses(log_odds: Floats) -> Floats:
    """Return the probability between each of the rising log odds and the next, along axis 0."""
    before, after = log_odds[:-1], log_odds[1:]
    return np.asarray(np.maximum(expit(after) * expit(-before) - expit(before) * expit(-after), 0))
