"""Quantiles and mean, in constant time, of the serial-number posterior under a power law.

With N = covered + x for x = 0, 1, ..., the weight is C(x + e - 1, e - 1) f(N), where
f(N) = N^-a (N - k)! / N! and e is 1 for a known first number and 2 for an unknown one. Everything
follows from the tail sums

    G_r(n) = sum over x >= 0 of C(x + r, r) f(n + x) / f(n),

which obey G_r(n) = G_(r-1)(n) + G_r(n + 1) f(n + 1) / f(n) with G_(-1) = 1. Putting a series in
1/n into that recurrence gives its coefficients one by one; small n step the recurrence itself.
No two sums are ever subtracted, so nothing cancels, even when every number has been seen.
"""

from __future__ import annotations

import math
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from headcount._core.arrays import Floats
from headcount._numerics.elementwise import (
    Real,
    blockwise,
    functions_for,
    piecewise,
    polynomial,
    settle,
)
from headcount._numerics.search import tail_allowed
from headcount._numerics.special import log_rising_growth

_TERMS = 12
_SERIES_FROM = 30
_LARGEST_POWER = 1000
"""The table below the series grows with the power; the general summation takes over here."""
_SLOWEST_DECAY = 0.25
"""Heavier tails than N to this power have quantiles whose cubes overflow."""
_ALMOST_ONE = 1 - 2.0**-53
_LOG_ROUNDING = 2e-15


def _step_ratio(draws: int, power: float, n: Real) -> Real:
    """Return f(n + 1) / f(n)."""
    xp = functions_for(n)
    ratio: Real = (n - draws + 1) / (n + 1) * xp.exp(-power * xp.log1p(1 / n))
    return ratio


class _TailSum:
    """G_r(n), given G_(r-1) as `inner`."""

    def __init__(self, draws: int, power: float, inner: _TailSum | None) -> None:
        self._draws, self._power, self._inner = draws, power, inner
        self.degree: int = inner.degree + 1 if inner else 1
        self.series: tuple[float, ...] = self._expand()[::-1]
        last_terms = ((_TERMS - 1 - i, abs(self.series[i] / self.series[-1])) for i in (0, 1))
        self._series_from = math.ceil(
            max(_SERIES_FROM, *((size / 1e-15) ** (1 / j) for j, size in last_terms))
        )

    def __call__(self, n: float | Floats) -> Any:
        return piecewise(n, self._series_from, self._by_table, self._by_series)

    def _expand(self) -> tuple[float, ...]:
        """Return the c_j of G(n) = sum of c_j n^(degree - j)."""
        forcing = list(self._inner.series[::-1]) if self._inner else [1.0] + [0.0] * (_TERMS - 1)
        for j in range(_TERMS):
            exponent = self.degree - j - 1 - self._power
            forcing[j] /= self._draws - 1 - exponent
            binomial = exponent
            for distance in range(1, _TERMS - j):
                following = binomial * (exponent - distance) / (distance + 1)
                forcing[j + distance] += forcing[j] * (following + (1 - self._draws) * binomial)
                binomial = following
        return tuple(forcing)

    def _by_series(self, n: Real) -> Real:
        return n**self.degree * polynomial(self.series, 1 / n)

    def _by_table(self, n: Any) -> Any:
        return self._table[np.intp(n)]

    @cached_property
    def _table(self) -> Floats:
        table = np.zeros(self._series_from + 1)
        table[-1] = self._by_series(float(self._series_from))
        for n in range(self._series_from - 1, max(self._draws, 1) - 1, -1):
            inner = self._inner(float(n)) if self._inner else 1.0
            table[n] = inner + table[n + 1] * _step_ratio(self._draws, self._power, float(n))
        return table


class PowerTail:
    """The distribution of x = N - covered, for `covered` a float or an array. See `power_tail`."""

    def __init__(self, draws: int, power: float, open_ends: int) -> None:
        self._draws, self._power, self._open_ends = draws, power, open_ends
        self._decay = draws + power - open_ends
        self._sums = [_TailSum(draws, power, None)]
        for _ in range(open_ends if self._decay > 1 else open_ends - 1):
            self._sums.append(_TailSum(draws, power, self._sums[-1]))

    def mean(self, covered: float | Floats) -> Any:
        """Return the mean of x, which may be infinite."""
        return blockwise(self._mean, covered)

    def total(self, covered: Real) -> Any:
        """Return the sum of the weights, in units of that at x = 0."""
        return self._sums[self._open_ends - 1](covered)

    def quantile(self, covered: float | Floats, p: float | Floats) -> Any:
        """Return the smallest whole x whose cumulative probability reaches p, for 0 < p < 1."""
        return blockwise(self._quantile, covered, p)

    def _mean(self, covered: Real) -> Any:
        if self._decay <= 1:
            return covered * math.inf
        ends, sums = self._open_ends, self._sums
        ratio = _step_ratio(self._draws, self._power, covered)
        return ends * ratio * sums[ends](covered + 1) / sums[ends - 1](covered)

    def _quantile(self, covered: Real, p: Real) -> Any:
        xp = functions_for(covered)
        log_tail = xp.log(tail_allowed(p))
        total = self._sums[0](covered)
        # Start from the Pareto tail that has the same hazard at x = 0. A second open end makes
        # -log(tail) gamma-like rather than exponential, and Chernoff's bound allows for that.
        hazard = -xp.log1p(-xp.minimum(1 / total, _ALMOST_ONE))
        scale = (self._draws + self._power - 1) / hazard
        reach = -log_tail
        if self._open_ends == 2:
            reach += xp.maximum(2 * reach, 0.0) ** 0.5
            total = self._sums[1](covered)
        # That hazard is the mean from 0 to 1, so it gives the scale at x = 1/2.
        x = xp.floor(xp.maximum((scale - 0.5) * xp.expm1(reach / self._decay), 0.0))
        least = 0.0 * x
        return settle(self._step, x, least, least + math.inf, covered, scale, total, log_tail)

    def _step(self, x: Any, least: Any, most: Any, *fixed: Any) -> tuple[Any, tuple[Any, ...]]:
        """Take one Newton step in log(scale + x), within the bracket that is known so far."""
        covered, scale, total, log_tail = fixed
        xp = functions_for(x)
        term, tail = 1.0, self._sums[0](covered + x)
        if self._open_ends == 2:
            term, tail = x + 1, self._sums[1](covered + x) + x * tail
        log_decline = self._power * xp.log1p(x / covered) + log_rising_growth(
            covered - self._draws + 1, self._draws, x
        )
        # The excess is log(P(X >= x) / allowed); the hazard takes it on to log P(X > x).
        excess = xp.log(tail / total) - log_decline - log_tail
        hazard = -xp.log1p(-xp.minimum(term / tail, _ALMOST_ONE))
        least = xp.where(excess > 0, xp.where(excess > hazard, x + 1, x), least)
        most = xp.where(excess > hazard, most, xp.where(excess > 0, x, x - 1))
        moved = xp.floor(x + (scale + x) * xp.expm1(excess / (hazard * (scale + x))))
        moved = xp.maximum(xp.minimum(moved, most), least)
        done = (least >= most) | (abs(excess) <= _LOG_ROUNDING * (1 + log_decline)) | (moved == x)
        return done, (moved, least, most, *fixed)


@lru_cache(maxsize=1024)
def power_tail(draws: int, power: float, open_ends: int = 1) -> PowerTail | None:
    """Return the closed form, or None where only the general summation applies.

    Parameters
    ----------
    draws
        k, the serials drawn without replacement.
    power
        a, the prior's exponent plus the serials drawn with replacement.
    open_ends
        1 for a known first number and 2 for an unknown one.
    """
    applies = (
        open_ends <= 2
        and 0 <= power <= _LARGEST_POWER
        and draws + power - open_ends >= _SLOWEST_DECAY
    )
    return PowerTail(draws, power, open_ends) if applies else None
