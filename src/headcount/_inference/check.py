"""Whether the best of the models fits, and how much wider its misfit makes the interval.

Pearson's statistic X^2 for the counts seen is set against its distribution in data that the fitted
model would give, which is close to chi-squared (Gelman, Meng and Stern 1996). Counts that scatter
c-hat = X^2 / df times as much as they should are worth 1 / c-hat as much (Wedderburn 1974).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from headcount._core.arrays import Floats
from headcount._inference.evidence import Evidence

_LEAST_VARIANCE = 2.0
"""Neighbouring counts are pooled until they vary this much, as chi-squared needs."""
_DOUBTFUL, _REFUTED = 0.05, 0.01
"""The p-values below which misfit begins to widen the interval, and can refute the model."""
_MOST_DISPERSION = 4.0
"""A c-hat above this is a wrong model and no mere scatter (Burnham and Anderson 2002)."""


@dataclass(frozen=True)
class FitCheck:
    """The finding of a posterior predictive check. The defaults are for nothing to check."""

    p_value: float | None = None
    """The chance that the model's own data would fit as badly."""
    dispersion: float = 1.0
    """The factor for variances. It goes from 1 to c-hat as chance ceases to explain the misfit."""
    fits: bool = True
    """False if the misfit is too great, or runs too much one way, for widening to allow for it."""


def check_fit(seen: Floats, fitted: Floats, variance: Floats, parameters: float) -> FitCheck:
    """Check counts, in their natural order, against a model with so many fitted `parameters`.

    The `variance` of each count includes any scatter that the model allows besides chance.

    >>> fitted = np.array([80.0, 40, 20, 10])
    >>> check_fit(np.array([84.0, 35, 22, 9]), fitted, fitted, parameters=2).dispersion
    1.0
    >>> check_fit(np.array([95.0, 10, 15, 30]), fitted, fitted, parameters=2).fits
    False
    """
    residuals = _pooled_residuals(seen - fitted, variance)
    if (freedom := residuals.size - parameters) < 1:
        return FitCheck()
    c_hat = float(residuals @ residuals) / freedom
    # The cube root of chi-squared is nearly normal (Wilson and Hilferty 1931).
    spread = 2 / (9 * freedom)
    p_value = math.erfc((math.cbrt(c_hat) - 1 + spread) / math.sqrt(2 * spread)) / 2
    one_way = residuals[1:] @ residuals[:-1] > 0
    refuted = p_value < _REFUTED and (c_hat > _MOST_DISPERSION or one_way)
    return FitCheck(p_value, c_hat ** max(1 - (p_value / _DOUBTFUL) ** 2, 0), not refuted)


def _pooled_residuals(excess: Floats, variance: Floats) -> Floats:
    starts, pooled = [0], 0.0
    for at, each in enumerate(variance.tolist(), 1):
        if (pooled := pooled + each) >= _LEAST_VARIANCE:
            starts.append(at)
            pooled = 0.0
    # What is left over at the end joins the last pool.
    excess, variance = (np.add.reduceat(each, starts[:-1] or [0]) for each in (excess, variance))
    return excess / np.sqrt(np.maximum(variance, _LEAST_VARIANCE))


class Widened(Evidence):
    """The quasi-likelihood L(N)^(1 / dispersion) of a `model`.

    If L holds a factor N^-`power` that comes from a prior and not from the data, it stays whole.
    """

    def __init__(self, model: Evidence, dispersion: float, power: float = 0.0) -> None:
        self.model, self._dispersion, self._power = model, dispersion, power
        self.name, self.lower, self.upper = model.name, model.lower, model.upper
        self.smooth, self.individuals = model.smooth, model.individuals
        self._level = model.log_level

    def log_likelihood(self, n: Floats) -> Floats:
        return self.log_shape(0, n)

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        own = self.model.log_shape(self.lower, offset + float(origin - self.lower))
        prior = -self._power * np.log(offset + float(origin))
        logs: Floats = (own + self._level - prior) / self._dispersion + prior
        return logs

    def landmarks(self) -> Sequence[float]:
        return self.model.landmarks()
