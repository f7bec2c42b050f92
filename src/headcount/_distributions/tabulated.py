"""Distributions that are known from a table of their distribution function, and its making."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, Function, apply, numbers
from headcount._distributions.base import Distribution
from headcount._distributions.continuous import ContinuousDistribution
from headcount._distributions.discrete import DiscreteDistribution
from headcount._numerics.convolution import TAIL, expit
from headcount._numerics.search import TIE, head_needed, tail_allowed

_DIVERGENT = 1e-9
"""A sum has not converged if its term at the end of floats is this share of it."""
_TOLERANCE = 2e-4
"""The error of interpolation that halves a cell, over (p (1 - p)) ** 0.75."""
_MOST_ROUNDS, _MANY_KNOTS, _PARTS = 50, 200, 64
_FIRST_KNOTS = np.sinh([-7, *np.linspace(-3.8, 4, 26), 7])
_BEYOND = np.linspace(0, 25, 1001)[1:] ** 2
"""The further log odds at which each tail is continued, nearly as far as floats go."""
_LEVER = 5.0
"""The stretch of log odds over which the power of a tail is measured."""
FARTHEST = 1e150


class Tabulated(Distribution):
    """A distribution on low..high whose log odds are linear between the sorted `knots`.

    A repeated knot is a jump.
    """

    knots: Floats
    log_odds: Floats
    low: float
    high: float
    _kind = "Distribution"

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


def tabulate(
    tails: Callable[[Floats], Floats], origin: float, scale: float, middle: float, *, whole: bool
) -> tuple[Floats, Floats]:
    """Return close knots of a distribution and its log odds there, or none if it has no mass.

    Its values at a few z are joined by a monotone cubic in log odds against log z, on which a
    power-law tail is a straight line.

    Parameters
    ----------
    tails
        The mass below and above each z, in two rows, which may add up to less than 1.
    origin, scale
        The axis is arsinh((z - origin) / scale).
    middle
        A value near the median.
    whole
        Whether `tails` is only to be asked midway between whole numbers.
    """
    farthest = np.arcsinh(FARTHEST / scale)

    def evaluate(u: Floats) -> Floats:
        z = origin + scale * np.sinh(u.clip(-farthest, farthest))
        z = np.unique(np.floor(z) + 0.5 if whole else z + (z == 0) / FARTHEST)
        below, above = np.maximum(tails(z), 1e-16)
        return np.array([np.arcsinh((z - origin) / scale), np.log(below / above), below + above])

    u, t, masses = evaluate(np.arcsinh((middle - origin) / scale) + _FIRST_KNOTS)
    mass, pending = masses.max(), (u[1:] + u[:-1]) / 2
    for _ in range(_MOST_ROUNDS):
        new, found, _ = evaluate(pending)
        p = expit(found)
        miss = mass * np.abs(expit(_monotone_cubic(u, t, new)) - p)
        # Countless small steps cannot all be followed, so many knots leave only the large ones.
        tolerance = _TOLERANCE * max(u.size / _MANY_KNOTS, 1) ** 4
        rough = new[miss > tolerance * (mass * p * (1 - p) + TAIL) ** 0.75]
        u, order = np.unique(np.append(u, new), return_index=True)
        t = np.maximum.accumulate(np.append(t, found)[order])
        cells = np.isin(u[1:], rough) | np.isin(u[:-1], rough)
        if not (pending := (u[1:] + u[:-1])[cells] / 2).size:
            break
    fine = np.interp(np.arange(0, u.size - 1, 1 / _PARTS), np.arange(u.size), u)
    u, t = fine, _monotone_cubic(u, t, fine)
    known = mass * expit(-np.abs(t)) > TAIL
    if not known.any():
        return u[known], t[known]
    u, t = u[known], t[known]
    reach = np.abs(np.interp([t[0] + _LEVER, t[-1] - _LEVER], t, u) - u[[0, -1]])
    # The powers are rounded because whole ones decide which moments exist.
    lower, upper = np.maximum(np.round(_LEVER / (reach + 1e-15), 2), 0.01)
    u = np.concatenate([u[0] - _BEYOND[::-1] / lower, u, u[-1] + _BEYOND / upper])
    t = np.concatenate([t[0] - _BEYOND[::-1], t, t[-1] + _BEYOND])
    with np.errstate(over="ignore"):
        z = origin + scale * np.sinh(u)
    return z[np.abs(z) < 1e300], t[np.abs(z) < 1e300]


def _monotone_cubic(x: Floats, y: Floats, at: Floats) -> Floats:
    """Interpolate rising values by Hermite's cubics, with slopes limited as Hyman (1983) does."""
    widths, rises = np.diff(x), np.diff(y)
    limits = np.pad(3 * rises / widths, 1, "edge")
    slopes = np.gradient(y, x).clip(0, np.minimum(limits[1:], limits[:-1]))
    cell = (np.searchsorted(x, at) - 1).clip(0, x.size - 2)
    s = ((at - x[cell]) / widths[cell]).clip(0, 1)
    bend = (slopes[cell] * (1 - s) - slopes[cell + 1] * s) * widths[cell] * s * (1 - s)
    return np.asarray(y[cell] + rises[cell] * s * s * (3 - 2 * s) + bend)
