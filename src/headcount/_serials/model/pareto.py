"""The Pareto distribution, which serial-number posteriors approach as the serials grow large."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from headcount._core.arrays import Floats, Values, numbers, unwrap
from headcount._distributions.continuous import ContinuousDistribution


class Pareto(ContinuousDistribution):
    """The distribution with P(X > x) = (x / scale)**-shape for x >= scale."""

    shape: float
    scale: float

    def __init__(self, shape: float, scale: float) -> None:
        vars(self).update(shape=float(shape), scale=float(scale))

    def support(self) -> tuple[Values, Values]:
        return self.scale, math.inf

    def logsf(self, x: ArrayLike) -> Values:
        excess = np.maximum(numbers(x, "x") - self.scale, 0.0)
        return unwrap(-self.shape * np.log1p(excess / self.scale))

    def logpdf(self, x: ArrayLike) -> Values:
        logs = math.log(self.shape / self.scale) + self.logsf(x) * (1 + 1 / self.shape)
        return unwrap(np.where(numbers(x, "x") >= self.scale, logs, -np.inf))

    def cdf(self, x: ArrayLike) -> Values:
        return unwrap(-np.expm1(self.logsf(x)))

    def sf(self, x: ArrayLike) -> Values:
        return unwrap(np.exp(self.logsf(x)))

    def mode(self) -> float:
        return self.scale

    def mean(self) -> float:
        return self.scale * self.shape / (self.shape - 1) if self.shape > 1 else math.inf

    def var(self) -> float:
        return self.mean() ** 2 / (self.shape * (self.shape - 2)) if self.shape > 2 else math.inf

    def _ppf(self, p: Floats) -> Values:
        with np.errstate(divide="ignore", over="ignore"):
            return unwrap(self.scale * np.exp(-np.log1p(-p) / self.shape))

    def _isf(self, q: Floats) -> Values:
        with np.errstate(divide="ignore", over="ignore"):
            return unwrap(self.scale * q ** (-1 / self.shape))

    def _hdi(self, prob: float) -> tuple[Values, Values]:
        return self.scale, self.ppf(prob)
