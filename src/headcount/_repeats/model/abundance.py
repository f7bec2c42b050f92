"""The models of how common the kinds are, and the counts that each predicts.

A kind of abundance a is seen Poisson(a) times. A model is a distribution of a: a family, a shape
within that family, and a scale. Log abundances and log scales lie on one lattice, so an expectation
under every model at once is a single matrix product.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from headcount._core.arrays import Floats, Ints
from headcount._numerics.threads import one_blas_thread
from headcount._repeats.model.priors import FAMILIES, PRIORS

CLASSES = np.array([1, 2, 3, 4, 5, 7, 10, 15, 25, 50, 100])
"""The least count of each class. The last has no greatest."""

_STEP = 0.1
_LOG_ABUNDANCES = _STEP * np.arange(-140, 141)
_LOG_SCALES = _STEP * np.arange(-200, 71)
_SHAPES = 24
SPREADS = np.linspace(0.15, 3.6, _SHAPES)
_SIZES = np.arange(1, 41)
"""Kinds of a greater fixed size are sampled much as equally abundant ones are."""
_TINY, _ROUNDING = 1e-300, 1e-11


def _log_densities() -> dict[str, Floats]:
    """Return each family's densities of log abundance u, from nearly even to very uneven."""
    u = _LOG_ABUNDANCES

    def spreads(widest: float) -> Floats:
        return np.linspace(SPREADS[0], widest, _SHAPES)[:, None]

    def normal(centre: float, spread: float) -> Floats:
        logs: Floats = -(((u - centre) / spread) ** 2) / 2 - np.log(spread)
        return logs

    families = {
        # Shared between two neighbouring points, one abundance can lie anywhere between them.
        "equal": [
            np.log(np.maximum(1 - np.abs(u / _STEP - shift), _TINY)) for shift in np.arange(8) / 8
        ],
        "log-normal": [normal(0, spread) for spread in SPREADS],
        "gamma": (u - np.expm1(u)) / spreads(2.2) ** 2,
        "Pitman-Yor": -np.linspace(-0.2, 0.95, _SHAPES)[:, None] * u - np.exp(u),
        "inverse gamma": (-u - np.expm1(-u)) / spreads(1.8) ** 2,
        "power function": np.where(u <= 0, u / spreads(3.6), -np.inf),
        "Zipf-Mandelbrot": [
            np.where((u >= 0) & (u <= log_range + _STEP / 2), -index * u, -np.inf)
            for index, log_range in product((0, 0.4, 0.7, 1, 1.3, 1.8), (2, 3, 4.5, 7))
        ],
        # A log-normal core, and a Pitman-Yor tail of rarer kinds.
        "core and occasional": [
            np.logaddexp(normal(0, spread), level - index * u - np.exp(u))
            for spread, index, level in product((0.3, 0.6, 1, 1.5), (0, 0.3, 0.6), range(-4, 0))
        ],
        # A gamma hump, and a narrow one of commoner kinds that has these log odds.
        "two groups": [
            np.logaddexp((u - np.expm1(u)) / spread**2 - np.log(spread), odds + normal(gap, 0.15))
            for spread, gap, odds in (
                *product((0.15, 0.4, 0.8), (1.4, 2.1, 2.8), np.linspace(-1.5, 1.5, 6)),
                *product((0.15, 0.6), (2.7, 3.4, 4.1), (-6, -4.5, -3)),
            )
        ],
    }
    return {name: np.array(logs) for name, logs in families.items()}


def _by_class(log_none: Floats, log_ratios: Floats, least: Ints) -> Floats:
    """Return the chance of each class, one class to a row, where the classes start at `least`.

    The count is 0 with the log chance `log_none`, and row j of `log_ratios` is log P(j + 1) / P(j).
    """
    chances = np.exp(np.maximum(log_none + log_ratios.cumsum(axis=0), np.log(_TINY) / 2))
    below = np.add.reduceat(chances, least[:-1] - 1)
    seen = -np.expm1(log_none)
    rest = seen - below.sum(axis=0)
    return np.vstack([below, np.where(rest > _ROUNDING * seen, rest, 0)])


def _poisson(mean: Floats, least: Ints) -> Floats:
    return _by_class(-mean, np.log(mean / np.arange(1, least[-1])[:, None]), least)


def _binomial(trials: Ints | int, rate: Floats | float, least: Ints) -> Floats:
    """Return the chances of the classes if each trial fails with the chance exp(-rate)."""
    rate, counts = np.minimum(rate, 30), np.arange(1, least[-1])[:, None]
    ways = np.maximum((trials - counts + 1) / counts, _TINY)
    return _by_class(-trials * rate, np.log(ways) + np.log(np.expm1(rate)), least)


class Mixtures:
    """Every shape at every scale.

    Each array has a row for each model, and `which` picks some of them. `times` is the size of a
    sample as a multiple of the one taken.

    Parameters
    ----------
    units
        The number T of sampling units, if it is these that are counted. A kind is then present in
        each with the chance 1 - exp(-a / T), so that its count is binomial.

    Attributes
    ----------
    family
        The position in `FAMILIES`.
    log_prior
        The model's share of its family's weight.
    chances
        The chance that a kind falls into each of the `CLASSES`, in the sample taken.
    """

    def __init__(self, units: int | None) -> None:
        families, self._units = _log_densities(), units
        logs = np.vstack(list(families.values()))
        shapes = np.array(list(map(len, families.values())))
        logs -= np.logaddexp.reduce(logs, axis=1, keepdims=True)
        self._densities = np.where(logs > np.log(_TINY) / 4, np.exp(logs), 0.0)
        sizes = shapes * _LOG_SCALES.size
        self.family = np.repeat([list(FAMILIES).index(name) for name in families], sizes)
        self.chances = np.asfortranarray(self.classes(np.arange(self.family.size), 1))
        self.log_prior = np.log(_STEP / shapes).repeat(sizes)
        usual = np.exp(-(((SPREADS - PRIORS.spread) / PRIORS.spread_doubt) ** 2) / 2)
        log_normal = self.family == list(FAMILIES).index("log-normal")
        self.log_prior[log_normal] += np.log(usual / usual.mean()).repeat(_LOG_SCALES.size)

    @one_blas_thread
    def _expect(self, function: Callable[[Floats], Floats], which: Ints) -> Floats:
        """Return the means of some functions of abundance, with a row for each model."""
        shape, scale = np.divmod(which, _LOG_SCALES.size)
        used, row = _distinct(shape)
        scales, column = _distinct(scale)
        steps = np.arange(scales[0], scales[-1] + _LOG_ABUNDANCES.size)
        values = function(np.exp(_LOG_ABUNDANCES[0] + _LOG_SCALES[0] + _STEP * steps))
        # Products that underflow would slow the processor many times over.
        values[values < _TINY**0.4] = 0.0
        densities, cells = self._densities[used], row * scales.size + column
        windows = sliding_window_view(values, _LOG_ABUNDANCES.size, axis=1)
        means = [(densities @ each[scales - scales[0]].T).take(cells) for each in windows]
        result: Floats = np.maximum(means, _TINY).T
        return result

    def classes(self, which: Ints, times: float, least: Ints = CLASSES) -> Floats:
        """Return the `chances` in a larger sample, for classes with these starts."""
        if units := self._units:
            return self._expect(lambda a: _binomial(round(units * times), a / units, least), which)
        return self._expect(lambda a: _poisson(a * times, least), which)

    def discovered(self, which: Ints, times: Floats | float) -> Floats:
        """Return the chance that a kind is first seen in a larger sample, with a row for each."""
        more = np.reshape(times, (-1, 1)) - 1
        return self._expect(lambda a: -np.exp(-a) * np.expm1(-more * a), which).T


def _distinct(numbers: Ints) -> tuple[Ints, Ints]:
    """Return the distinct small `numbers` and each one's position among them, without sorting."""
    present = np.bincount(numbers) > 0
    return np.flatnonzero(present), present.cumsum()[numbers] - 1


mixtures = lru_cache(maxsize=4)(Mixtures)


class FixedSizes:
    """Collections in which every kind has m items, as if each row of a table were there twice.

    A kind is seen Binomial(m, fraction) times, which varies less than any mixture of Poissons.
    The attributes and methods are those of `Mixtures`.
    """

    def __init__(self, fraction: float) -> None:
        self._fraction = fraction
        unique, fixed = map(list(FAMILIES).index, ("all unique", "fixed size"))
        self.family = np.where(_SIZES == 1, unique, fixed)
        self.chances = self.classes(np.arange(_SIZES.size), 1)
        shares = np.log1p(1 / _SIZES[1:])
        self.log_prior = np.log([1, *shares / shares.sum()])

    def classes(self, which: Ints, times: float, least: Ints = CLASSES) -> Floats:
        rate = -np.log1p(-min(self._fraction * times, 1 - _ROUNDING))
        chances: Floats = np.maximum(_binomial(_SIZES[which], rate, least).T, _TINY)
        return chances

    def discovered(self, which: Ints, times: Floats | float) -> Floats:
        sizes, later = _SIZES[which], np.minimum(self._fraction * np.reshape(times, (-1, 1)), 1)
        result: Floats = np.maximum((1 - self._fraction) ** sizes - (1 - later) ** sizes, _TINY)
        return result
