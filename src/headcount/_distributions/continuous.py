"""What distributions with a density have in common.

The general forms here work on the log odds z of the cumulative probability. On that scale every
distribution looks alike, whatever its location, spread and tails, and a pole is just a long tail.
"""

from __future__ import annotations

import math
from abc import abstractmethod
from typing import TYPE_CHECKING, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from headcount._core.arrays import Floats, Function, Numbers, Scalar, numbers, unwrap
from headcount._core.errors import InputError
from headcount._distributions.base import HDI_GRID, Distribution, Real
from headcount._distributions.monotone import evaluate
from headcount._numerics.chebyshev import integrate, tail_mean
from headcount._numerics.search import first_true, lowest

_DEEPEST = 650.0
"""The depth, or minus log probability, to which a tail is followed: nearly as far as floats go."""
_DEPTHS = np.geomspace(1e-3, _DEEPEST, 60)
_EDGES = np.outer([-1, 1], 2.0 ** np.arange(10)).ravel()
_MODE_GRID = np.sinh(np.linspace(-4, 4, 401))
_MARGIN, _LEAST_MARGIN = 2.0**-32, 2.0**-46
"""How near to a pole at a finite end, relative to that end, floats still have digits to spare."""
_LEAST_FLOAT = 1e-290
_POLE = 100
"""A function that grows by this factor within the margin has a pole, as tan has at pi / 2."""
_LEAST_TOLERANCE = 1e-9
_RELIABLE_DEPTH, _OVERFLOW_TOLERANCE = 0.6, 1e-5
"""A function that overflows at some depth is used up to this share of it, and to five digits."""
_FLAT = 1e-10
"""Log densities that differ by less are tied."""


class ContinuousDistribution(Distribution[Real, Real]):
    """A distribution with a density.

    A subclass supplies `support`, `_logpdf`, `_cdf`, `_sf` and `_ppf`. The rest has general
    forms here, which closed forms may override.
    """

    if TYPE_CHECKING:

        def transform(self, function: Function) -> ContinuousDistribution: ...

    @abstractmethod
    def _logpdf(self, x: Floats) -> Floats:
        """Return the logarithm of the density, for a checked array."""

    @overload
    def logpdf(self, x: Scalar) -> Real: ...
    @overload
    def logpdf(self, x: Numbers) -> Floats: ...
    def logpdf(self, x: Scalar | Numbers) -> object:
        """Return the logarithm of the density."""
        return unwrap(self._logpdf(numbers(x, "x")))

    @overload
    def pdf(self, x: Scalar) -> Real: ...
    @overload
    def pdf(self, x: Numbers) -> Floats: ...
    def pdf(self, x: Scalar | Numbers) -> object:
        """Return the density."""
        with np.errstate(over="ignore"):
            return unwrap(np.exp(self.logpdf(x)))

    def isf(self, q: ArrayLike) -> Floats:
        """Return the quantiles at 1 - q, with their digits intact however small q is."""
        return self._isf(numbers(q, "q"))

    def _isf(self, q: Floats) -> Floats:
        low, high = self.support()
        x = first_true(lambda x: self._sf(x) <= q, np.full(q.shape, low), high)
        return np.where(q > 0, x, high)

    def mode(self) -> Real:
        return cast("Real", self._search_mode())

    def _search_mode(self) -> float:
        x = np.unique(self._at_log_odds(_MODE_GRID))
        x = x[np.isfinite(x)]
        logs = self.logpdf(x)
        peak = logs.max()
        for end, log in zip(self.support(), logs[[0, -1]], strict=True):
            if log >= peak - _FLAT and math.isfinite(end):
                return float(end)
        if peak == math.inf:
            return float(x[logs.argmax()])
        return lowest(lambda x: -np.exp(np.minimum(self.logpdf(x) - peak, _DEEPEST)), x)

    def _expect(self, function: Function, low: float, high: float) -> float:
        def weighted(z: Floats) -> Floats:
            x = np.clip(self._at_log_odds(z), low, high)
            if (undefined := np.isnan(values := evaluate(function, x))).any():
                raise InputError(
                    f"The function is NaN at {x[undefined][0]:g}. "
                    "Define it for every possible value."
                )
            return np.asarray(values / (2 + 2 * np.cosh(z)))

        first, last = self._log_odds(np.nextafter(low, -math.inf)), self._log_odds(high)
        below = above = 0.0
        if first >= last:
            return 0.0
        if first < -_DEEPEST:
            first, below = self._tail(function, -1, last)
        if last > _DEEPEST:
            last, above = self._tail(function, 1, first)
        if math.isinf(below) or math.isinf(above):
            return math.inf if math.inf in (below, above) else -math.inf
        edges = np.unique(np.clip([first, *_EDGES, last], first, last))
        return below + above + (integrate(weighted, edges) if first < last else 0.0)

    def _log_odds(self, x: float) -> float:
        return float(self.logcdf(x)) - float(self.logsf(x))

    def _at_log_odds(self, z: Floats) -> Floats:
        tail, x = np.exp(-np.logaddexp(0, np.abs(z))), np.empty(z.shape)
        for side, quantile in ((z <= 0, self._ppf), (z > 0, self._isf)):
            if side.any():
                x[side] = quantile(tail[side])
        return x

    def _tail(self, function: Function, side: int, start: float) -> tuple[float, float]:
        """Return the log odds from which floats cannot follow a tail, and its integral from there.

        `side` is -1 or 1 for the lower or the upper tail, and the range begins at log odds `start`.
        """

        def at_depth(depth: Floats) -> Floats:
            return self._at_log_odds(side * np.log(np.expm1(depth)))

        x = at_depth(_DEPTHS)
        finite = np.isfinite(evaluate(function, x)) & np.isfinite(x)
        depth = _DEPTHS[finite].max(initial=_DEPTHS[0])
        spacing, tolerance = math.inf, _LEAST_TOLERANCE
        if (pole := self._before_pole(function, side, x[0])) and _DEPTHS[0] < pole[0] < depth:
            depth, spacing, tolerance = pole
        elif not finite[-1]:
            depth, tolerance = depth * _RELIABLE_DEPTH, _OVERFLOW_TOLERANCE
        depth = min(max(depth, _depth(side * start)), _DEEPEST)
        spacing = min(spacing, depth / 10)
        values = evaluate(function, at_depth(depth - spacing * np.arange(3.0)[::-1]))
        if np.isfinite(values).all():
            mean = tail_mean(values, spacing, tolerance)
        else:
            mean = -math.inf if values[-1] == -math.inf else math.inf
        return side * math.log(math.expm1(depth)), mean * math.exp(-depth)

    def _before_pole(
        self, function: Function, side: int, farthest: float
    ) -> tuple[float, float, float] | None:
        """Return the depth, spacing and tolerance for `tail_mean`, if there is a pole at this end.

        The place is where floats are still dense, but the power law has set in.
        """
        end = float(self.support()[side > 0])
        if math.isinf(end):
            return None
        extent = abs(end - farthest)
        margin = min(_MARGIN * abs(end), math.sqrt(math.ulp(end) * extent))
        margin = max(margin, _LEAST_MARGIN * abs(end), _LEAST_FLOAT)
        x = end - side * margin * np.array([0, 1, 8])
        at_end, beside, _ = np.abs(evaluate(function, x)).tolist()
        if at_end < math.inf and at_end <= _POLE * beside:
            return None
        near, far = (_depth(side * self._log_odds(each)) for each in x[1:])
        tolerance = 100 * max(math.ulp(end) / margin, margin / max(extent, margin))
        return near, (near - far if end else math.inf), min(_LEAST_TOLERANCE + tolerance, 0.1)

    def _hdi(self, prob: float) -> tuple[ArrayLike, ArrayLike]:
        def ends(before: Floats) -> tuple[Floats, Floats]:
            return self._ppf(before), self._isf(np.asarray(1 - prob - before))

        grid = np.linspace(0, 1 - prob, HDI_GRID)
        lows, highs = ends(grid)
        with np.errstate(invalid="ignore"):
            widths = np.fmin(highs - lows, np.inf)
        best = int(widths.argmin())
        if widths.max() <= widths[best] * (1 + _FLAT):
            return ends(np.array(0.0))
        # The width falls for as long as the interval's start is less dense than its end.
        before = first_true(
            lambda p: np.greater_equal(*map(self.logpdf, ends(p))),
            float(grid[max(best - 1, 0)]),
            float(grid[min(best + 1, HDI_GRID - 1)]),
        )
        low, high = ends(np.array(before))
        shorter = high - low <= widths[best] * (1 + _FLAT)
        return (low, high) if shorter else ends(np.array(grid[best]))

    def _mass_between(self, low: Floats, high: Floats) -> Floats:
        return self._cdf(high) - self._cdf(low)


def _depth(log_odds: float) -> float:
    """Return minus the log of the probability that lies above these log odds."""
    return float(np.logaddexp(0, log_odds))
