"""The Pareto distribution, which serial-number posteriors approach as the serials grow large."""

from __future__ import annotations

import math

import numpy as np

from headcount._core.arrays import Floats
from headcount._distributions.continuous import ContinuousDistribution


class Pareto(ContinuousDistribution):
    """The distribution with P(X > x) = (x / scale)**-shape for x >= scale."""

    shape: float
    scale: float

    def __init__(self, shape: float, scale: float) -> None:
        vars(self).update(shape=float(shape), scale=float(scale))

    def support(self) -> tuple[float, float]:
        return self.scale, math.inf

    def _logsf(self, x: Floats) -> Floats:
        excess: Floats = np.maximum(x.astype(float) - self.scale, 0.0)
        return -self.shape * np.log1p(excess / self.scale)

    def _logpdf(self, x: Floats) -> Floats:
        logs = math.log(self.shape / self.scale) + self._logsf(x) * (1 + 1 / self.shape)
        return np.where(x >= self.scale, logs, -np.inf)

    def _cdf(self, x: Floats) -> Floats:
        return -np.expm1(self._logsf(x))

    def _sf(self, x: Floats) -> Floats:
        return np.exp(self._logsf(x))

    def mode(self) -> float:
        return self.scale

    def mean(self) -> float:
        return self.scale * self.shape / (self.shape - 1) if self.shape > 1 else math.inf

    def var(self) -> float:
        return self.mean() ** 2 / (self.shape * (self.shape - 2)) if self.shape > 2 else math.inf

    def _ppf(self, p: Floats) -> Floats:
        with np.errstate(divide="ignore", over="ignore"):
            return self.scale * np.exp(-np.log1p(-p) / self.shape)

    def _isf(self, q: Floats) -> Floats:
        with np.errstate(divide="ignore", over="ignore"):
            return self.scale * q ** (-1 / self.shape)

    def _hdi(self, prob: float) -> tuple[float, float]:
        return self.scale, self.ppf(prob)
