"""The distribution of a proportion."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from headcount._core.arrays import Floats, Numbers, Scalar, numbers, unwrap
from headcount._core.errors import InputError
from headcount._core.wording import counted, number
from headcount._distributions.base import Real
from headcount._distributions.continuous import ContinuousDistribution
from headcount._numerics.elementwise import settle
from headcount._numerics.search import first_true
from headcount._numerics.special import stirling_error

SMALLEST, LARGEST = 1e-20, 1e14
"""The range of the parameters. Beyond 1e14, SciPy's incomplete beta function goes wrong."""
_LARGE = 1e4
_CHECKED_TO = 1e-12
_SETTLED = 1e-6
"""Newton's method squares the error, so a step this small leaves about 1e-12."""
_MOST_STEPS = 30


class Beta(ContinuousDistribution[Real]):
    """The distribution on 0..1 whose density is proportional to p**(a - 1) (1 - p)**(b - 1).

    As a prior, Beta(1, 1) is flat, Beta(0.5, 0.5) is Jeffreys's, and Beta(a, b) weighs as much as
    a + b trials with a successes. Arrays of parameters make an array of distributions, whose
    methods broadcast. Indexing picks among them, and a sample has their shape last.

    Examples
    --------
    >>> Beta(301, 1).mode()
    1.0
    >>> Beta([1, 3], 1).mean()
    array([0.5 , 0.75])
    """

    a: Real
    b: Real

    @overload
    def __init__(self: Beta[float], a: Scalar, b: Scalar) -> None: ...
    @overload
    def __init__(self: Beta[Floats], a: Scalar | Numbers, b: Scalar | Numbers) -> None: ...
    def __init__(self, a: Scalar | Numbers, b: Scalar | Numbers) -> None:
        self._set_parameters(a, b)

    def _set_parameters(self, a: object, b: object) -> None:
        for name, values in zip("ab", broadcast(a=a, b=b), strict=True):
            if (bad := (values < SMALLEST) | (values > LARGEST)).any():
                raise InputError(
                    f"{name} is {values[bad].flat[0]:g}, but a Beta's parameters are positive, "
                    f"from {SMALLEST:g} to {LARGEST:g}. For a flat prior, give 1 and 1."
                )
            vars(self)[name] = unwrap(values)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the array of distributions; empty for a single one."""
        return np.shape(self.a)

    @overload
    def __getitem__(self, index: int) -> Beta[float]: ...
    @overload
    def __getitem__(self, index: slice | tuple[int | slice, ...] | Numbers) -> Beta[Floats]: ...
    def __getitem__(self, index: Any) -> Beta[Any]:
        return Beta(np.asarray(self.a)[index], np.asarray(self.b)[index])

    def _elementwise(self, function: Callable[..., Floats], x: ArrayLike) -> Floats:
        """Apply ``function(a, b, x)`` to flat arrays."""
        arrays = broadcast(a=self.a, b=self.b, x=x)
        return function(*(array.ravel() for array in arrays)).reshape(arrays[0].shape)

    def support(self) -> tuple[Real, Real]:
        return unwrap(np.zeros(self.shape)), unwrap(np.ones(self.shape))

    def _logpdf(self, x: Floats) -> Floats:
        inside = x.clip(0, 1)
        return np.where(x == inside, self._elementwise(_log_density, inside), -np.inf)

    def _cdf(self, x: Floats) -> Floats:
        return self._elementwise(_share, np.clip(x, 0, 1))

    def _sf(self, x: Floats) -> Floats:
        return self._elementwise(partial(_share, above=True), np.clip(x, 0, 1))

    def _ppf(self, p: Floats) -> Floats:
        return self._elementwise(partial(_either_quantile, above=False), p)

    def _isf(self, q: Floats) -> Floats:
        return self._elementwise(partial(_either_quantile, above=True), q)

    def mean(self: Beta[Any]) -> Real:
        return cast("Real", self.a / (self.a + self.b))

    def var(self: Beta[Any]) -> Real:
        total = self.a + self.b
        return cast("Real", self.a / total * self.b / total / (total + 1))

    def mode(self: Beta[Any]) -> Real:
        """Return the peak of the density: an end, unless a and b both exceed 1.

        Of a U's two poles it is the stronger one. A flat or symmetric U gives 0.
        """
        peaked = np.minimum(self.a, self.b) > 1
        peak = (self.a - 1) / np.where(peaked, self.a + self.b - 2, 1.0)
        return cast("Real", unwrap(np.where(peaked, peak, self.a > self.b)))

    def _hdi(self, prob: float) -> tuple[Floats, Floats]:
        a, b = np.asarray(self.a), np.asarray(self.b)
        low, high = np.zeros(self.shape), np.ones(self.shape)
        peaked = np.minimum(a, b) > 1
        low[peaked], high[peaked] = _shortest_interval(a[peaked], b[peaked], prob)
        # Without a peak inside, the shortest interval starts from the denser end.
        from_zero, to_one = ~peaked & (a <= b), ~peaked & (a > b)
        high[from_zero] = self[from_zero].ppf(prob)
        low[to_one] = self[to_one].isf(np.array(prob))
        return low, high

    def require_single(self) -> None:
        if self.shape:
            raise InputError(
                f"This is {self.describe()}, but the call is for a single one. "
                "Pick one by its position, as in result[0]."
            )

    def _sample(self, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        return rng.beta(self.a, self.b, shape + self.shape)

    def describe(self: Beta[Any]) -> str:
        if self.shape:
            return f"an array of {counted(np.size(self.a), 'Beta distribution')}"
        return f"Beta({number(self.a)}, {number(self.b)})"

    def __repr__(self) -> str:
        return f"<{self.describe()}>" if self.shape else f"Beta({self.a:.15g}, {self.b:.15g})"


def broadcast(**named: object) -> list[Floats]:
    """Return the arguments as read-only arrays of floats with one shape."""
    arrays = {name: numbers(values, name).copy() for name, values in named.items()}
    try:
        shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{name} has {array.shape}" for name, array in arrays.items())
        raise InputError(
            f"The shapes do not match: {shapes}. Give arrays of one length, or single numbers."
        ) from None
    return [np.broadcast_to(array, shape) for array in arrays.values()]


def _share(a: Floats, b: Floats, x: Floats, *, above: bool = False) -> Floats:
    """Return P(X > x) if `above`, else P(X <= x), for 0 <= x <= 1."""
    from scipy.special import betainc, betaincc

    # For two whole parameters SciPy raises 1 - x to a power, and loses as many digits as b has.
    b = np.where(np.maximum(a, b) > _LARGE, np.nextafter(b, np.inf), b)
    return np.asarray((betaincc if above else betainc)(a, b, x), dtype=float)


def _log_density(a: Floats, b: Floats, x: Floats) -> Floats:
    """Return the log density, for flat arrays with 0 <= x <= 1.

    It is taken relative to the mean, with Stirling's large terms cancelled on paper. The plain
    formula loses as many digits as a + b has.
    """
    from scipy.special import xlog1py, xlogy

    total = a + b
    mean = np.minimum(a / total, 1 - 2.0**-53)
    rest = 1 - mean

    def log_power(power: Floats, value: Floats, change: Floats, centre: Floats) -> Floats:
        far = value < centre / 2
        return np.where(far, xlogy(power, value / centre), xlog1py(power, change / centre))

    peak = (np.log(a) + np.log(b / total) - math.log(2 * math.pi)) / 2 - np.log(mean * rest)
    peak += stirling_error(total) - stirling_error(a) - stirling_error(b)
    logs: Floats = peak + log_power(a - 1, x, x - mean, mean)
    return logs + log_power(b - 1, 1 - x, mean - x, rest)


def _either_quantile(a: Floats, b: Floats, p: Floats, *, above: bool) -> Floats:
    """Find each quantile from its smaller tail, which has the more decimals."""
    x, tail = np.empty(p.shape), np.minimum(p, 1 - p)
    for side, at in (above, p <= 0.5), (not above, p > 0.5):
        x[at] = _quantile(a[at], b[at], tail[at], above=side)
    return x


def _quantile(a: Floats, b: Floats, tail: Floats, *, above: bool) -> Floats:
    """Return the x with the probability `tail` above it, or else below it, for flat arrays.

    SciPy's inverse is fast, but NaN in far tails and plainly wrong at some parameters, such as
    (1000, 1e9). So each of its answers is checked, and bisection replaces those that fail.
    """
    from scipy.special import betainccinv, betaincinv

    x = np.asarray((betainccinv if above else betaincinv)(a, b, tail), dtype=float)
    excess = (_share(a, b, x, above=above) - tail) * (-1 if above else 1)
    if (doubted := np.flatnonzero(~(np.abs(excess) <= _CHECKED_TO * tail))).size:
        a, b, tail, guess = a[doubted], b[doubted], tail[doubted], x[doubted]
        with np.errstate(all="ignore"):
            guess -= np.nan_to_num(excess[doubted] / np.exp(_log_density(a, b, guess)))
            guess = guess.clip(0, 1)

        def reached(x: Floats) -> Any:
            return _share(a, b, x, above=True) <= tail if above else _share(a, b, x) >= tail

        # Most fail only in the last digits, which that one Newton step has mended or nearly so.
        mended = np.abs(_share(a, b, guess, above=above) - tail) <= _CHECKED_TO * tail
        low, high = np.minimum(guess * (1 + np.outer([-1, 1], ~mended) * 2.0**-48), 1.0)
        near = mended | reached(high) & ~reached(low)
        x[doubted] = first_true(reached, np.where(near, low, 0.0), np.where(near, high, 1.0))
    return x


def _shortest_interval(a: Floats, b: Floats, prob: float) -> tuple[Floats, Floats]:
    """Return the interval of probability `prob` with equally dense ends, for flat a, b > 1.

    For any width w in log odds, the equally dense ends have a closed form (`_ends`). That leaves
    one equation in w and no quantiles to find. The normal score of the interval's probability is
    nearly proportional to w, so Newton's method on their logarithms takes two or three steps.
    """
    from scipy.special import erfinv

    mirrored = a > b  # Floats are densest near 0, so work on that side.
    a, b = np.minimum(a, b), np.maximum(a, b)
    score = math.sqrt(2) * erfinv(prob)
    guess = 2 * score * (a + b - 2) / np.sqrt((a - 1) * (b - 1) * (a + b))

    def step(width: Floats, a: Floats, b: Floats, count: Floats) -> tuple[Any, tuple[Any, ...]]:
        low, high, growth = _ends(a, b, width)
        mass = np.clip(_share(a, b, high) - _share(a, b, low), 1e-300, 1 - 2.0**-53)
        reached = math.sqrt(2) * erfinv(mass)
        normal = math.sqrt(2 / math.pi) * np.exp(-reached * reached / 2)
        slope = width * growth * np.exp(_log_density(a, b, high)) / (normal * reached)
        move = np.log(score / reached) / np.clip(slope, 0.1, 2.0)
        done = (np.abs(move) < _SETTLED) | (count >= _MOST_STEPS)
        return done, (width * np.exp(np.clip(move, -2, 2)), a, b, count + 1)

    low, high, _ = _ends(a, b, settle(step, guess, a, b, np.zeros(a.shape)))
    return np.where(mirrored, 1 - high, low), np.where(mirrored, 1 - low, high)


def _ends(a: Floats, b: Floats, width: Floats) -> tuple[Floats, Floats, Floats]:
    """Return equally dense points `width` apart in log odds, and how fast their distance grows.

    The width is log(high / low) + log((1 - low) / (1 - high)), and equal densities divide it
    between these two terms as b - 1 to a - 1.
    """
    mode, rest = (a - 1) / (a + b - 2), (b - 1) / (a + b - 2)
    part, whole = -np.expm1(-mode * width), -np.expm1(-width)
    high = part / whole
    low = high * np.exp(-rest * width)
    rise = mode * (1 - part) / part - (1 - whole) / whole
    return low, high, (high - low) * rise + low * rest
