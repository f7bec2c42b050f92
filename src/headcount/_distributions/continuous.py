"""What distributions with a density have in common."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from headcount._common.arrays import Floats, Values, apply, unwrap
from headcount._distributions.base import Distribution
from headcount._numerics.search import POINTS, first_true


class ContinuousDistribution(Distribution):
    """A distribution with a density.

    A subclass supplies `support`, `logpdf`, `cdf`, `sf` and `_ppf`. The rest has general forms
    here, which closed forms may override.
    """

    @abstractmethod
    def logpdf(self, x: ArrayLike) -> Values:
        """Return the logarithm of the density."""

    def pdf(self, x: ArrayLike) -> Values:
        """Return the density."""
        return unwrap(np.exp(self.logpdf(x)))

    def mode(self) -> Values:
        low, high = 0.0, 1.0
        for _ in range(7):
            p = np.linspace(low, high, POINTS)
            best = int(np.argmax(self.logpdf(self.ppf(p))))
            low, high = p[max(best - 1, 0)], p[min(best + 1, POINTS - 1)]
        return self.ppf(p[best])

    def expect(
        self,
        function: Callable[[Floats], ArrayLike],
        low: float = -math.inf,
        high: float = math.inf,
    ) -> float:
        first, last = self.cdf(low), self.cdf(high)
        t = np.arange(-96, 97) / 32
        u = 1 / (1 + np.exp(-np.pi * np.sinh(t)))
        weights = (last - first) * np.pi * np.cosh(t) * u * (1 - u) / 32
        p = np.clip(first + (last - first) * u, 1e-300, 1 - 2.0**-53)
        return float(weights @ apply(function, self.ppf(p)))

    def _hdi(self, prob: float) -> tuple[Values, Values]:
        def ends(before: Floats) -> tuple[Floats, Floats]:
            return self.ppf(before), self.ppf(np.minimum(before + prob, 1.0))

        grid = np.linspace(0, 1 - prob, POINTS)
        best = int(np.argmin(-np.subtract(*ends(grid))))
        before = first_true(
            lambda p: np.greater_equal(*map(self.logpdf, ends(p))),
            grid[max(best - 1, 0)],
            grid[min(best + 1, POINTS - 1)],
        )
        return self.ppf(before), self.ppf(min(before + prob, 1.0))

    def _mass_between(self, low: Values, high: Values) -> Values:
        return self.cdf(high) - self.cdf(low)
