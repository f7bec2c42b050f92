"""The models of how common the kinds are, and the counts that each predicts.

A kind of abundance a is seen Poisson(a) times. A model is a distribution of a: a family, a shape
within that family, and a scale. Log abundances and log scales lie on one lattice, so an expectation
under every model at once is a single matrix product.
"""

from collections.abc import Callable
from functools import cache
from itertools import product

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
    "inverse gamma": 0.5,
    "core and occasional": 0.5,
    "power function": 0.3,
    "Zipf-Mandelbrot": 0.5,
    "equal": 0.3,
    "fixed size": 0.1,
}
"""Their prior weights. The last applies only if the sampled fraction is known."""

_STEP = 0.1
_LOG_ABUNDANCES = _STEP * np.arange(-140, 141)
_LOG_SCALES = _STEP * np.arange(-200, 71)
_SHAPES = 24
_SIZES = np.arange(1, 41)
"""Kinds of a greater fixed size are sampled much as equally abundant ones are."""
_TINY = 1e-300


def _log_densities() -> list[Floats]:
    """Return each family's densities of log abundance u, from nearly even to very uneven."""
    u = _LOG_ABUNDANCES

    def spreads(widest: float) -> Floats:
        return np.linspace(0.15, widest, _SHAPES)[:, None]

    families = {
        "log-normal": -(u**2) / 2 / spreads(3.6) ** 2,
        "gamma": (u - np.expm1(u)) / spreads(2.2) ** 2,
        "Pitman-Yor": -np.linspace(-0.2, 0.95, _SHAPES)[:, None] * u - np.exp(u),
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
        "equal": [np.where(u == 0, 0.0, -np.inf)],
    }
    return [np.array(families[name]) for name in FAMILIES if name in families]


def _by_class(at_least: ArrayLike) -> Floats:
    """Turn the chances of reaching each class, one class to a row, into those of lying in it."""
    chances: Floats = np.maximum(-np.diff(at_least, axis=0, append=0), _TINY)
    return chances


class PoissonMixtures:
    """Every shape at every scale, with a prior that is flat in the logarithm of the scale.

    Each array has a row for each model, and `which` picks some of them. `times` is the size of a
    sample as a multiple of the one taken.

    Attributes
    ----------
    family
        The position in `FAMILIES`.
    chances
        The chance that a kind falls into each of the `CLASSES`, in the sample taken.
    """

    def __init__(self) -> None:
        families = _log_densities()
        logs, shapes = np.vstack(families), np.array(list(map(len, families)))
        logs -= np.logaddexp.reduce(logs, axis=1, keepdims=True)
        self._densities = np.where(logs > np.log(_TINY) / 4, np.exp(logs), 0.0)
        self.family = np.arange(shapes.size).repeat(shapes * _LOG_SCALES.size)
        self.log_prior = np.log(_STEP * np.array([*FAMILIES.values()][:-1]) / shapes)[self.family]
        self.chances = np.asfortranarray(self.classes(np.arange(self.family.size), 1))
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
        """Return the `chances` in a larger sample, for classes with these starts."""
        from scipy.special import pdtrc

        return self._expect(lambda a: _by_class(pdtrc(least[:, None] - 1, a * times)), which)

    def discovered(self, which: Ints, times: float) -> Floats:
        """Return the chance that a kind is not in the sample taken, but is in the larger one."""
        return self._expect(lambda a: -np.exp(-a[None]) * np.expm1((1 - times) * a), which)[:, 0]


poisson_mixtures = cache(PoissonMixtures)


class FixedSizes:
    """Collections in which every kind has m items, as if each row of a table were there twice.

    A kind is seen Binomial(m, fraction) times, which varies less than any mixture of Poissons.
    The attributes and methods are those of `PoissonMixtures`.
    """

    def __init__(self, fraction: float) -> None:
        self._fraction = fraction
        self.family = np.full(_SIZES.size, list(FAMILIES).index("fixed size"))
        self.log_prior = np.log(FAMILIES["fixed size"] * np.log1p(1 / _SIZES))
        self.log_prior[0] = 0.0  # Items that are all unique, such as keys, are a family apart.
        self.chances = self.classes(np.arange(_SIZES.size), 1)
        self.log_chances = np.log(self.chances)

    def classes(self, which: Ints, times: float, least: Ints = CLASSES) -> Floats:
        from scipy.special import bdtrc

        sizes, share = _SIZES[which], min(self._fraction * times, 1)
        at_least = bdtrc(np.minimum(least[:, None] - 1, sizes), sizes, share)
        return _by_class(at_least).T

    def discovered(self, which: Ints, times: float) -> Floats:
        later = self.classes(which, times) - self.chances[which]
        result: Floats = np.maximum(later.sum(axis=1), _TINY)
        return result
