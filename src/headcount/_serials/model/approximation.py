"""The large-sample approximation to the serial-number posterior."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from headcount._core.arrays import Floats
from headcount._core.errors import InputError
from headcount._distributions.continuous import ContinuousDistribution
from headcount._distributions.priors import PowerLaw
from headcount._inference.posterior import Posterior
from headcount._numerics.search import lowest_integer
from headcount._serials.model.likelihood import SerialLikelihood
from headcount._serials.model.readings import single_block

_COMPARED = np.linspace(0, 1, 201)[:-1]


class Approximation(ContinuousDistribution):
    """The Pareto distribution that stands in for a posterior when the serials are large.

    With k serials whose highest is m, N (N-1) ... (N-k+1) is close to N**k. Under the prior
    N**-alpha the density is then proportional to N**-(k + alpha) from m on, so the `scale` is m and
    the `shape` is k + alpha - 1. An upper bound on the prior is left out.

    Attributes
    ----------
    exact
        The posterior that it approximates.
    shape, scale
        P(X > x) = (x / scale)**-shape for x >= scale.
    """

    exact: Posterior
    shape: float
    scale: float

    def __init__(self, exact: Posterior) -> None:
        prior, numbering = exact.prior, single_block(exact.factors[0])
        if not isinstance(prior, PowerLaw):
            raise InputError(
                f"The prior is {prior.describe()}, but only a power law gives a Pareto "
                "distribution. Use PowerLaw or Uniform, or the exact estimate()."
            )
        if numbering is None or numbering.first is None:
            raise InputError(
                "The serials have an unknown first number or several blocks, so their posterior is "
                "no Pareto distribution. State the first number, or use the exact estimate()."
            )
        likelihood = numbering.likelihood
        assert isinstance(likelihood, SerialLikelihood)
        shape = sum(likelihood.draws) + likelihood.redraws + prior.alpha - 1
        if shape <= 0:
            raise InputError(
                f"The approximation has no upper bound, and under the prior ({prior.describe()}) "
                "these serials are too few to do without one. Add serials, or use estimate()."
            )
        vars(self).update(exact=exact, shape=float(shape), scale=float(likelihood.lower))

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

    @cached_property
    def distance(self) -> float:
        """The most by which it misjudges any P(N <= x): the Kolmogorov distance from `exact`."""

        def error(n: Floats) -> Floats:
            # The exact probability stays level from n up to n + 1, while this one rises.
            level = self.exact.cdf(n)
            return np.asarray(np.maximum(level - self.cdf(n), self.cdf(n + 1) - level))

        counts = np.append(self.exact.ppf(_COMPARED), np.floor(self.ppf(_COMPARED))).astype(float)
        counts = np.unique(counts[np.isfinite(counts)])
        return error(np.array(lowest_integer(lambda n: -error(n), counts))).item()
