"""The distribution of a monotone function of another distribution's values."""

import math
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, Function
from headcount._core.errors import InputError
from headcount._core.wording import number
from headcount._distributions.base import Distribution
from headcount._distributions.continuous import ContinuousDistribution
from headcount._distributions.discrete import Discrete, DiscreteDistribution
from headcount._distributions.monotone import Monotone, evaluate
from headcount._distributions.tabulated import TabulatedJumps
from headcount._numerics.elementwise import blockwise
from headcount._numerics.search import first_lowest

_BODY = np.union1d(np.linspace(0, 1, 1025)[1:-1], 1 / (1 + np.exp(np.linspace(-27, 27, 257))))
"""The probabilities at whose quantiles a function is examined."""
_DISTANCES = np.logspace(-300, 300, 2401)
"""And the distances from each end, and from the median, at which it is."""
_WINDOW = 2049
"""And at so many evenly spaced points, and whole numbers next to those."""
_NEAR_END = 1e-36
"""The density at an end is a limit, for which the density this far into the tail stands."""
_ATOM = 1e-4
"""One float with more probability than this is a flat stretch of the function, not rounding."""


def transform(base: Distribution, function: Function) -> Distribution:
    """Return the distribution of ``function(X)``."""
    if not callable(function):
        raise InputError(f"{function!r} is not a function. Give one, such as lambda p: 1 / p.")
    name = getattr(function, "__name__", type(function).__name__)
    if isinstance(base, Discrete):
        return _transform_list(base, function, name)
    if type(base) is TabulatedJumps:
        return _transform_table(base, function, name)
    if isinstance(base, Transformed):
        # Composing keeps one inversion and one derivative, however long the chain.
        inner = base.function
        name = f"{name} of {inner.name}"
        base, function = base.base, partial(_compose, function, inner)
    kind = TransformedCounts if isinstance(base, DiscreteDistribution) else TransformedDensity
    return kind(base, Monotone(function, name, *_test_points(base)))


def _compose(outer: Function, inner: Monotone, x: Floats) -> Floats:
    return evaluate(outer, inner(x))


def _transform_list(base: Discrete, function: Function, name: str) -> Discrete:
    x = base.values.astype(float)
    y = Monotone(function, name, x, x)(x)
    if np.isinf(y).any():
        raise InputError(
            f"The function {name} is infinite at {number(x[np.isinf(y)][0])}, which "
            "is a possible value. Give one that is finite for all of them."
        )
    return Discrete(y, np.exp(base.log_probabilities))


def _transform_table(base: TabulatedJumps, function: Function, name: str) -> TabulatedJumps:
    x, after = base.knots, np.append(base.knots[1:], np.inf)
    x = np.where(np.nextafter(x, np.inf) == after, after, x).clip(base.low)  # A jump is one value.
    checked = Monotone(function, name, base.ppf(_BODY), np.append(x, base.support()))
    y, log_odds = checked(x)[:: checked.sign], checked.sign * base.log_odds[:: checked.sign]
    y, log_odds = np.maximum.accumulate(y[np.isfinite(y)]), log_odds[np.isfinite(y)]
    return TabulatedJumps(y, log_odds, *sorted(checked(base.support()).tolist()))


def _test_points(base: Distribution) -> tuple[Floats, Floats]:
    """Return the points at which a function must be defined, and the others to examine."""
    low, high = map(float, base.support())
    body = np.asarray(base.ppf(_BODY), dtype=float)
    spans = np.linspace(0, 1, _WINDOW) * (high - low if high - low < math.inf else 0)
    distances = np.concatenate([[0.0], _DISTANCES, spans, np.arange(_WINDOW)])
    middle = float(base.median())
    extremes = [low + distances, high - distances, middle + distances, middle - distances]
    points = np.concatenate(extremes).clip(low, high)
    if isinstance(base, DiscreteDistribution):
        return np.unique(body[np.isfinite(body)]), np.floor(points)
    inside = (body > low) & (body < high)
    return np.unique(body[inside] if inside.any() else body), points


class Transformed(Distribution):
    """The distribution of ``function(X)``, where X follows `base`. `transform` makes one."""

    base: Distribution
    function: Monotone
    _kind = "Transformed"
    _blur = 0.0
    """Values that differ by this share are one."""

    def __init__(self, base: Distribution, function: Monotone) -> None:
        vars(self).update(base=base, function=function)

    def support(self) -> tuple[float, float]:
        low, high = sorted(self.function(self.function.domain).tolist())
        return low, high

    def _cdf(self, x: NDArray[Any]) -> Floats:
        cut = self.function.boundary(self._widened(x, 1), strict=False)
        return np.asarray(self.base.cdf(cut) if self.function.sign > 0 else self.base.sf(cut))

    def _sf(self, x: NDArray[Any]) -> Floats:
        cut = self.function.boundary(self._widened(x, 1), strict=False)
        return np.asarray(self.base.sf(cut) if self.function.sign > 0 else self.base.cdf(cut))

    def _widened(self, y: NDArray[Any], direction: int) -> Floats:
        """Return the greatest value that counts as y or, with a direction of -1, the least."""
        y = y.astype(float)
        return np.asarray(y * (1 + self._blur * direction * np.sign(y)))

    def _preimage(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """Return the x for which low <= function(x) <= high, as `before` < x <= `last`."""
        cuts = self.function.boundary(low, strict=True), self.function.boundary(high, strict=False)
        return cuts if self.function.sign > 0 else (cuts[1], cuts[0])

    def _base_mass(self, before: Floats, last: Floats) -> Floats:
        head, base = np.asarray(self.base.cdf(last)), self.base
        mass = np.where(head < 0.5, head - base.cdf(before), base.sf(before) - base.sf(last))
        return np.asarray(np.maximum(mass, 0.0))

    def _mass_between(self, low: Floats, high: Floats) -> Floats:
        return self._base_mass(*self._preimage(self._widened(low, -1), self._widened(high, 1)))

    def _expect(self, function: Function, low: float, high: float) -> float:
        before, last = map(float, self._preimage(np.asarray(low), np.asarray(high)))
        if before >= last:
            return 0.0
        first = math.nextafter(before, math.inf) if before > -math.inf else before
        return self.base.expect(partial(_compose, function, self.function), first, last)


class TransformedDensity(Transformed, ContinuousDistribution):
    """A function f of a continuous X. The density at f(x) is that of X at x over |f'(x)|."""

    base: ContinuousDistribution

    def _logpdf(self, x: Floats) -> Floats:
        return np.asarray(blockwise(self._flat_logpdf, x))

    def _flat_logpdf(self, y: Floats) -> Floats:
        logs = np.full(y.shape, -np.inf)
        least, most = self.support()
        if not (inside := (y >= least) & (y <= most) & np.isfinite(y)).any():
            return logs
        y, function = y[inside], self.function
        before, last = self._preimage(y, y)
        # Rounding makes every function flat over a few floats, so take the middle of those.
        x = before.clip(*self._interior) / 2 + last.clip(*self._interior) / 2
        at_end = np.isin(y, (least, most))
        x[at_end] = x[at_end].clip(*self._near_ends)
        log_slope = function.log_slope(x)
        with np.errstate(over="ignore", invalid="ignore"):
            last_digits = 1e3 * np.exp(log_slope + np.log(np.spacing(np.abs(x))))
            jumped_over = np.abs(function(x) - y) > function.rounding_error(y) + last_digits
            found = np.fmax(self.base.logpdf(x) - log_slope, -np.inf)
        found[jumped_over & ~at_end] = -np.inf
        logs[inside] = np.where(self._base_mass(before, last) > _ATOM, np.inf, found)
        return logs

    @cached_property
    def _interior(self) -> tuple[float, float]:
        low, high = self.function.domain
        return math.nextafter(low + 1e-300, high), math.nextafter(high - 1e-300, low)

    @cached_property
    def _near_ends(self) -> Floats:
        tail = np.array(_NEAR_END)
        return np.array([self.base.ppf(tail), self.base.isf(tail)]).clip(*self._interior)

    def _ppf(self, p: Floats) -> Floats:
        rising = self.function.sign > 0
        return self.function(self.base.ppf(p) if rising else self.base.isf(p))

    def _isf(self, q: Floats) -> Floats:
        rising = self.function.sign > 0
        return self.function(self.base.isf(q) if rising else self.base.ppf(q))


class TransformedCounts(Transformed, DiscreteDistribution):
    """A function of a count. Each value keeps its probability, and equal values add theirs up."""

    base: DiscreteDistribution
    _blur = 4e-16  # Two ways of writing a function may differ in the last digit.

    def _logpmf(self, x: NDArray[Any]) -> Floats:
        before, last = map(np.floor, self._preimage(self._widened(x, -1), self._widened(x, 1)))
        low, high = self.function.domain
        before, last = np.maximum(before, low - 1), np.minimum(last, high)
        logs = np.array(np.where(last == before + 1, self.base.logpmf(last), -np.inf))
        if (merged := last > before + 1).any():
            with np.errstate(divide="ignore"):
                logs[merged] = np.log(self._base_mass(before[merged], last[merged]))
        return logs

    def _ppf(self, p: Floats) -> Floats:
        if self.function.sign > 0:
            return self.function(self.base.ppf(p))
        # The least Y that reaches p comes from the first X that is strictly past 1 - p.
        return np.where(p < 1, self.function(self.base.upper_quantile(1 - p)), self.support()[1])

    def upper_quantile(self, p: Floats) -> Floats:
        if self.function.sign > 0:
            return self.function(self.base.upper_quantile(p))
        return self.function(self.base.ppf(np.maximum(1 - p - 2.0**-51, 0.0)))

    def mean(self) -> float:
        # Differences from the median would be mere rounding error beside an 18-digit count.
        return self.base.expect(self.function)

    def mode(self) -> float:
        values = np.unique(self.function(np.append(self.base.ppf(_BODY), self.base.mode())))
        return float(values[first_lowest(-self.pmf(values))])
