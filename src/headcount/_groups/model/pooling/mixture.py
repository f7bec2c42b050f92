"""A mixture of log-normal distributions on the whole numbers."""

from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Floats
from headcount._distributions.counts import CountDistribution


class Mixture(NamedTuple):
    """Normal distributions of log N, along the last axis. Any axis before it is for groups."""

    weight: Floats
    centre: Floats
    variance: Floats

    def log_density(self, count: Floats) -> Floats:
        """Return the log density of N, up to a constant. Groups are rows of `count`."""
        log_count = np.log(count)
        weight, centre, variance = (np.moveaxis(field, -1, 0)[..., None] for field in self)
        logs = (log_count - centre) ** 2
        logs *= -0.5 / variance
        logs += np.log(weight) - np.log(variance) / 2
        greatest = logs.max(axis=0)
        logs -= greatest
        density: Floats = np.log(np.exp(logs, out=logs).sum(axis=0)) + greatest - log_count
        return density


class PooledPrior(CountDistribution):
    """The distribution on lower..upper whose weights are a mixture's density."""

    _mixture: Mixture

    def __init__(self, mixture: Mixture, lower: int, upper: int) -> None:
        vars(self).update(lower=lower, upper=upper, _mixture=mixture)

    def landmarks(self) -> list[float]:
        return list(np.exp(self._mixture.centre))

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        return self._mixture.log_density(float(origin) + offset.ravel()).reshape(offset.shape)

    def describe(self) -> str:
        return "learnt from the other groups"
