"""Tabulated distributions on the whole numbers, and the distribution of their sum.

A table holds the log odds of P(X <= x) and is linear in log x between its knots, so a power-law
tail is a straight line. Two tables are convolved by FFT on lattices of step 1, 4, 16 and so on,
each of which is four times as long as the one before. As neither term is negative, the sum's
distribution on a lattice does not depend on what lies beyond it, however heavy the tails are.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from headcount._core.arrays import Floats
from headcount._numerics.search import head_needed, tail_allowed

TAIL = 1e-10
"""The probability left off at each end of a table. The upper tail goes on as a power law."""

_EXACT = 1024
"""So many counts at the start of a table have a knot each."""
_TOLERANCE = 2e-5
"""The error of interpolation in probability, over the square root of p (1 - p)."""
_KNOTS_PER_OCTAVE, _PARTS = 8, 8
_LATTICE, _RATIO = 2 * _EXACT, 4
_LEAST_PROBABILITY = 1e-15


@dataclass(frozen=True)
class CdfTable:
    """The distribution of `start` + x, from its `log_odds` at the `knots` 0 <= x."""

    start: float
    knots: Floats
    log_odds: Floats

    @classmethod
    def from_sf(cls, sf: Callable[[Floats], Floats], first: float, last: float) -> CdfTable:
        """Tabulate a survival function on first..last, adding knots until it is matched."""
        span = max(last - first, 1.0)
        octaves = math.log2(max(span / _EXACT, 1.0))
        tail = np.geomspace(min(span, _EXACT), span, math.ceil(octaves * _KNOTS_PER_OCTAVE) + 1)
        x = np.union1d(np.arange(min(span, _EXACT)), tail.round())
        z = _to_log_odds(sf(first + x))
        low, high = x[_EXACT:-1], x[_EXACT + 1 :]
        while low.size:
            edges = np.linspace(low, high, _PARTS + 1, axis=1).round()
            found = _to_log_odds(sf(first + edges.ravel())).reshape(edges.shape)
            miss = np.abs(np.interp(np.log1p(edges), np.log1p(x), z) - found) / np.cosh(found / 2)
            rough = miss.max(axis=1) > 2 * _TOLERANCE
            x, order = np.unique(np.append(x, edges[rough]), return_index=True)
            z = np.append(z, found[rough])[order]
            low, high = edges[rough, :-1].ravel(), edges[rough, 1:].ravel()
            wide = high - low > np.maximum(1, (first + high) * 2.0**-40)
            low, high = low[wide], high[wide]
        return cls(first, x, np.maximum.accumulate(z))

    @property
    def stop(self) -> float:
        """The last value that is tabulated."""
        return self.start + float(self.knots[-1])

    @cached_property
    def _line(self) -> tuple[Floats, Floats]:
        """The knots' logarithms and log odds, with one more far out on the tail's power law."""
        u, z = np.log1p(self.knots), self.log_odds
        # The exponent is rounded because whole powers decide which moments exist.
        slope = max(round((z[-1] - z[-2]) / (u[-1] - u[-2]), 2), 0.01)
        if z[-1] > -math.log(10 * _LEAST_PROBABILITY):
            slope = 1e6  # Nothing is left.
        return np.append(u, u[-1] + 1000), np.append(z, z[-1] + 1000 * slope)

    def _log_odds_at(self, x: Floats) -> Floats:
        x = x - self.start
        return np.where(x < 0, -np.inf, np.interp(np.log1p(np.maximum(x, 0)), *self._line))

    def cdf(self, x: Floats) -> Floats:
        """Return P(X <= x)."""
        return expit(self._log_odds_at(x))

    def sf(self, x: Floats) -> Floats:
        """Return P(X > x)."""
        return expit(-self._log_odds_at(x))

    def logpmf(self, x: Floats) -> Floats:
        """Return log P(X = x), without the cancellation of cdf(x) - cdf(x - 1)."""
        (u, z), own = self._line, np.maximum(x - self.start, 1.0)
        cell = np.minimum(np.searchsorted(self.knots, own), self.knots.size) - 1
        with np.errstate(divide="ignore", invalid="ignore"):
            rise = (np.diff(z) / np.diff(u))[cell] * np.log1p(1 / own)
            rise = np.where(x - self.start < 1, np.inf, rise)
            here = self._log_odds_at(x)
            before = np.logaddexp(0, here - rise)
            return np.asarray(np.log(-np.expm1(-rise)) - np.logaddexp(0, -here) - before)

    def quantile(self, p: Floats) -> Floats:
        """Return the smallest whole x with P(X <= x) >= p, for 0 < p < 1."""
        u, z = self._line
        wanted = np.log(head_needed(p) / tail_allowed(p))
        right = np.clip(np.searchsorted(z, wanted), 1, z.size - 1)
        part = np.maximum(wanted - z[right - 1], 0) / np.maximum(z[right] - z[right - 1], 1e-300)
        with np.errstate(over="ignore"):
            x = np.expm1(u[right - 1] + np.minimum(part, 1) * (u[right] - u[right - 1]))
        return np.asarray(self.start + np.ceil(x * (1 - 4e-15)))

    def __add__(self, other: CdfTable) -> CdfTable:
        reach = self.knots[-1] + other.knots[-1]
        coarser = math.ceil(math.log(max(reach / _EXACT, 1), _RATIO))
        steps = float(_RATIO) ** np.arange(coarser + 1)[:, None]
        x = steps * np.arange(_LATTICE) + (steps - 1) / 2
        first, second = (np.fft.rfft(each.masses(x), 2 * _LATTICE) for each in (self, other))
        sf = 1 - np.fft.irfft(first * second)[:, :_LATTICE].cumsum(axis=1)
        # The second half of each lattice fades into the next, so that the density has no seam.
        fade = np.clip(np.arange(_LATTICE) / _EXACT - 1, 0, 1)
        for level in range(coarser):
            sf[level] += fade * (np.interp(x[level], x[level + 1], sf[level + 1]) - sf[level])
        used = x > np.append(-1, x[:-1, -1])[:, None]
        x, z = x[used], np.maximum.accumulate(_to_log_odds(sf[used]))
        ends = np.searchsorted(z, [math.log(TAIL), -math.log(TAIL)]).clip(max=x.size - 1)
        low, high = np.floor(x[ends[0]]), np.ceil(x[ends[1]])
        whole = CdfTable(0.0, x, z)
        table = CdfTable.from_sf(whole.sf, low, high)
        return CdfTable(self.start + other.start + low, table.knots, table.log_odds)

    def masses(self, x: Floats) -> Floats:
        """Spread the probability over each lattice in the way that keeps the mean.

        That takes the mean of the survival function over each step, which a finer lattice knows.
        """
        sf = self.sf(self.start + x)
        for level in range(1, len(sf)):
            sf[level, : _LATTICE // _RATIO] = sf[level - 1].reshape(-1, _RATIO).mean(axis=1)
        return -np.diff(sf, prepend=1.0)


def _to_log_odds(sf: Floats) -> Floats:
    sf = np.clip(sf, _LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    return np.asarray(np.log((1 - sf) / sf))


def expit(z: Floats) -> Floats:
    """Return the probability whose log odds are z."""
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-z)))
