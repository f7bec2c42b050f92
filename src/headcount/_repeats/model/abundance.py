"""The models of how common the kinds are, and the counts that each predicts.

A kind of abundance a is seen Poisson(a) times. A model is a distribution of a: a family, a shape
within that family, and a scale. Log abundances and log scales lie on one lattice, so an expectation
under every model at once is a single matrix product.
"""

from collections.abc import Callable
from functools import cache
from itertools import product
from typing import NamedTuple, Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from headcount._core.arrays import Floats, Ints
from headcount._numerics.threads import one_blas_thread

CLASSES = np.array([1, 2, 3, 4, 5, 7, 10, 15, 25, 50, 100])
"""The least count of each class. The last has no greatest."""

FAMILIES = {
    "log-normal": 1.0,
    "gamma": 1.0,
    "Pitman-Yor": 1.0,
    "inverse Gaussian": 0.5,
    "inverse gamma": 0.5,
    "core and occasional": 0.5,
    "power function": 0.3,
    "Zipf-Mandelbrot": 0.5,
    "two classes": 0.1,
    "equal": 0.3,
    "fixed size": 0.1,
}
"""Their prior weights. The last applies only if the sampled fraction is known."""

_STEP = 0.1
_LOG_ABUNDANCES = _STEP * np.arange(-140, 141)
_LOG_SCALES = _STEP * np.arange(-200, 71)
_SHAPES = 24
_LARGEST_SIZE = 40
"""Kinds of a greater fixed size are sampled much as equally abundant ones are."""
_TINY = 1e-300


class Models(Protocol):
    """Many models, by position. `times` is the size of a sample as a multiple of the one taken."""

    family: Ints
    """Each model's position in `FAMILIES`."""
    log_prior: Floats
    chances: Floats
    """Each model's chance that a kind falls into each of the `CLASSES`, in the sample taken."""
    log_chances: Floats

    def classes(self, which: Ints, times: float, least: Ints = CLASSES) -> Floats:
        """Return the `chances` of some models in a larger sample, for classes with these starts."""

    def discovered(self, which: Ints, times: float) -> Floats:
        """Return the chance that a kind is not in the sample taken, but is in the larger one."""


class _Shape(NamedTuple):
    family: str
    log_density: Floats


def _shapes() -> list[_Shape]:
    """Return densities of log abundance u, in each family from nearly even to very uneven."""
    u = _LOG_ABUNDANCES

    def spreads(widest: float) -> Floats:
        return np.linspace(0.15, widest, _SHAPES)[:, None]

    def point(at: float) -> Floats:
        return np.where(np.abs(u - at) < _STEP / 2, 0.0, -np.inf)

    families = {
        "log-normal": -(u**2) / 2 / spreads(3.6) ** 2,
        "gamma": (u - np.expm1(u)) / spreads(2.2) ** 2,
        "Pitman-Yor": -np.linspace(-0.2, 0.95, _SHAPES)[:, None] * u - np.exp(u),
        "inverse Gaussian": -u / 2 - np.cosh(u) / np.geomspace(0.15, 20, _SHAPES)[:, None] ** 2,
        "inverse gamma": (-u - np.expm1(-u)) / spreads(1.8) ** 2,
        # A log-normal core, and a Pitman-Yor tail of rarer kinds.
        "core and occasional": [
            np.logaddexp(-((u / spread) ** 2) / 2 - np.log(spread), level - index * u - np.exp(u))
            for spread, index, level in product((0.3, 0.6, 1, 1.5), (0, 0.3, 0.6), range(-4, 0))
        ],
        "power function": np.where(u <= 0, u / spreads(3.6), -np.inf),
        "Zipf-Mandelbrot": [
            np.where((u >= 0) & (u <= log_range), -index * u, -np.inf)
            for index, log_range in product((0, 0.4, 0.7, 1, 1.3, 1.8), (2, 3, 4.5, 7))
        ],
        "two classes": [
            np.maximum(point(0), point(log_ratio) + log_odds)
            for log_ratio, log_odds in product(np.linspace(0.6, 3, 7), np.linspace(-3, 1.5, 7))
        ],
        "equal": [point(0)],
    }
    return [_Shape(name, each) for name, densities in families.items() for each in densities]


def _by_class(at_least: ArrayLike) -> Floats:
    """Turn the chances of reaching each class, one class to a row, into those of lying in it."""
    chances: Floats = np.maximum(-np.diff(at_least, axis=0, append=0), _TINY)
    return chances


class PoissonMixtures:
    """Every shape at every scale, with a prior that is flat in the logarithm of the scale."""

    def __init__(self) -> None:
        shapes = _shapes()
        logs = np.array([shape.log_density for shape in shapes])
        logs -= np.logaddexp.reduce(logs, axis=1, keepdims=True)
        self._densities = np.where(logs > np.log(_TINY) / 4, np.exp(logs), 0.0)
        family = np.array([list(FAMILIES).index(shape.family) for shape in shapes])
        weights = np.array(list(FAMILIES.values()))[family] / np.bincount(family)[family]
        self.family = family.repeat(_LOG_SCALES.size)
        self.log_prior = np.log(weights * _STEP).repeat(_LOG_SCALES.size)
        self.chances = self.classes(np.arange(self.family.size), 1)
        self.log_chances = np.log(self.chances)

    @one_blas_thread
    def _expect(self, function: Callable[[Floats], Floats], which: Ints) -> Floats:
        """Return the means of some functions of abundance, with a row for each model."""
        shape, scale = np.divmod(which, _LOG_SCALES.size)
        first, size = scale.min(), _LOG_ABUNDANCES.size
        steps = np.arange(first, scale.max() + size)
        values = function(np.exp(_LOG_ABUNDANCES[0] + _LOG_SCALES[0] + _STEP * steps))
        # Products that underflow would slow the processor many times over.
        values[values < _TINY**0.5] = 0.0
        used = np.bincount(shape, minlength=len(self._densities)) > 0
        densities, row = self._densities[used], used.cumsum()[shape] - 1
        means = [
            (densities @ sliding_window_view(each, size).T.copy())[row, scale - first]
            for each in values
        ]
        result: Floats = np.maximum(np.transpose(means), _TINY)
        return result

    def classes(self, which: Ints, times: float, least: Ints = CLASSES) -> Floats:
        from scipy.special import pdtrc

        return self._expect(lambda a: _by_class(pdtrc(least[:, None] - 1, a * times)), which)

    def discovered(self, which: Ints, times: float) -> Floats:
        return self._expect(lambda a: -np.exp(-a[None]) * np.expm1((1 - times) * a), which)[:, 0]


poisson_mixtures = cache(PoissonMixtures)


class FixedSizes:
    """Collections in which every kind has m items, as if each row of a table were there twice.

    A kind is seen Binomial(m, fraction) times, which varies less than any mixture of Poissons.
    """

    def __init__(self, fraction: float) -> None:
        self._fraction, self._sizes = fraction, np.arange(1, _LARGEST_SIZE + 1)
        self.family = np.full(_LARGEST_SIZE, list(FAMILIES).index("fixed size"))
        self.log_prior = np.log(FAMILIES["fixed size"] * np.log1p(1 / self._sizes))
        self.log_prior[0] = 0.0  # Items that are all unique, such as keys, are a family apart.
        self.chances = self.classes(np.arange(_LARGEST_SIZE), 1)
        self.log_chances = np.log(self.chances)

    def classes(self, which: Ints, times: float, least: Ints = CLASSES) -> Floats:
        from scipy.special import bdtrc

        sizes, share = self._sizes[which], min(self._fraction * times, 1)
        at_least = bdtrc(np.minimum(least[:, None] - 1, sizes), sizes, share)
        return _by_class(at_least).T

    def discovered(self, which: Ints, times: float) -> Floats:
        later = self.classes(which, times) - self.chances[which]
        result: Floats = np.maximum(later.sum(axis=1), _TINY)
        return result
