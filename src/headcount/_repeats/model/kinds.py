"""The distributions of a number of kinds and of novelty, and the likelihoods of the total."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.polynomial.chebyshev import chebint

from headcount._core.arrays import Floats
from headcount._distributions.beta import Beta
from headcount._distributions.counts import CountDistribution
from headcount._inference.evidence import Evidence
from headcount._numerics.chebyshev import NODES, TO_SERIES, invert
from headcount._numerics.special import log_rising, log_rising_excess

_LEAST_MEAN = 1e-12
_NOTHING = -50.0
_FAR_TAIL, _PANELS = 1e-4, 100


class Kinds(CountDistribution):
    """The kinds `seen`, plus a mixture of negative binomial numbers of new ones.

    Parameters
    ----------
    means, weights
        The mean number of new kinds under each model, and the model's probability.
    shape
        The shape r that they share. A mean m has the variance m + m**2 / r.
    most
        The number of further items, if that is known. Where most of them will be new, it is the
        others that are negative binomial, so that the variance vanishes at both limits.
    """

    _from_top: bool
    _shape: float
    _intercepts: Floats
    _slopes: Floats

    def __init__(
        self, seen: int, means: Floats, weights: Floats, shape: float, most: int | None = None
    ) -> None:
        from_top = False
        if most is not None and np.average(means, weights=weights) > most / 2:
            from_top, means = True, most - means
        means = np.maximum(means, _LEAST_MEAN)
        # Means that differ by less than two thirds of a standard deviation are merged.
        bins = (3 * math.sqrt(shape) * np.arcsinh(np.sqrt(means / shape))).astype(int)
        masses = np.bincount(bins - bins.min(), weights)
        filled = masses > 0
        means = np.bincount(bins - bins.min(), weights * means)[filled] / masses[filled]
        vars(self).update(
            lower=seen,
            upper=None if most is None else seen + most,
            _from_top=from_top,
            _shape=shape,
            _intercepts=np.log(masses[filled] / masses.sum()) - shape * np.log1p(means / shape),
            _slopes=-np.log1p(shape / means),
        )

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        """Return the log probability itself, but for what the bounds cut off."""
        x = float(origin - self.lower) + offset
        if self._from_top:
            x = self._last - x
        logs = self._intercepts[:, None] + self._slopes[:, None] * x
        peak = logs.max(axis=0)
        # Terms that would underflow are slow to compute, and add nothing.
        mixture = peak + np.log(np.exp(np.maximum(logs - peak, _NOTHING)).sum(axis=0))
        ways = log_rising(x + 1, self._shape) - np.log(x + self._shape) - math.lgamma(self._shape)
        result: Floats = mixture + ways
        return result


class Novelty(Beta[float]):
    """A beta distribution whose usual quantiles need no SciPy, which is slow to import.

    The density of the log odds, less log(a / b), is integrated as Chebyshev series on panels.
    """

    def _ppf(self, p: Floats) -> Floats:
        if (np.minimum(p, 1 - p) < _FAR_TAIL).any() or min(self.a, self.b) < 1 / 2:
            return super()._ppf(p)
        (a, b), mirrored = sorted([self.a, self.b]), self.a > self.b
        reach = 10 * math.sqrt(1 / a + 1 / b)
        edges = np.linspace(_NOTHING / a - reach, reach - _NOTHING / b, _PANELS + 1)
        half = (edges[1] - edges[0]) / 2
        x = edges[:-1, None] + half * (NODES + 1)
        density = np.exp(a * x - (a + b) * np.log1p(a / (a + b) * np.expm1(x)))
        series = chebint(density @ TO_SERIES, lbnd=-1, axis=1)
        masses = np.append(0, series.sum(axis=1).cumsum())
        below = masses[-1] * np.ravel(1 - p if mirrored else p)
        at = np.searchsorted(masses, below) - 1
        odds = a / b * np.exp(edges[at] + half * (1 + invert(series[at], below - masses[at])))
        return np.reshape((1 if mirrored else odds) / (1 + odds), p.shape)


class TotalLikelihood(Evidence):
    """The likelihood of N whose posterior under the 1/N prior is `kinds`.

    `log_factor` is the log of its model's Bayes factor against the average of all models.
    """

    def __init__(self, kinds: Kinds, name: str, log_factor: float) -> None:
        self._kinds, self.name, self._log_factor = kinds, name, log_factor
        self.lower, self.upper, self.individuals = kinds.lower, kinds.upper, kinds.lower

    def log_likelihood(self, n: Floats) -> Floats:
        return self.log_shape(0, n)

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        result: Floats = self._kinds.log_shape(origin, offset) + np.log(origin + offset)
        return result + self._log_factor


class Occupancy(Evidence):
    """The exact likelihood N! / ((N - S)! N**n) of S kinds in n draws from N equally common ones.

    Where presence in units is recorded, N**n becomes the product of N! / (N - n_t)! over the
    `units`, each with its n_t kinds (Darroch 1958). With no repeats this is their chance, which
    unequal kinds only lessen, so that the bound which it gives holds for any abundances. Some
    `outliers` may stand beside the S kinds, and are taken to be in every unit.
    """

    name = "equal"

    def __init__(self, seen: int, draws: int, units: Sequence[int], outliers: int = 0) -> None:
        self.lower = self.individuals = seen + outliers
        self._seen, self._repeats = seen, draws - seen
        self._units = Counter(size - outliers for size in units if size - outliers > 1)

    def log_likelihood(self, n: Floats) -> Floats:
        return self.log_shape(self.lower, n - self.lower) - self._repeats * math.log(self._seen)

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        missed = offset + float(origin - self.lower)

        def all_differ(draws: int) -> Floats:
            last = missed + (self._seen - draws + 1)
            logs: Floats = log_rising_excess(last, draws) - draws * np.log1p((draws - 1) / last)
            return logs

        within = sum(count * all_differ(size) for size, count in self._units.items())
        logs: Floats = all_differ(self._seen) - self._repeats * np.log1p(missed / self._seen)
        return logs - within
