"""The distribution of a proportion."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from headcount._core.arrays import Floats, Numbers, Scalar, numbers, unwrap
from headcount._core.errors import InputError
from headcount._core.wording import counted, number
from headcount._distributions.base import Real
from headcount._distributions.continuous import ContinuousDistribution
from headcount._numerics import beta

SMALLEST, LARGEST = 1e-20, 1e14
"""The range of the parameters. Beyond 1e14, SciPy's incomplete beta function goes wrong."""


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
        def logs(a: Floats, b: Floats, x: Floats) -> Floats:
            inside = x.clip(0, 1)
            return np.where(x == inside, beta.log_density(a, b, inside), -np.inf)

        return self._elementwise(logs, x)

    def _cdf(self, x: Floats) -> Floats:
        return self._elementwise(lambda a, b, x: beta.share(a, b, x.clip(0, 1)), x)

    def _sf(self, x: Floats) -> Floats:
        return self._elementwise(lambda a, b, x: beta.share(a, b, x.clip(0, 1), above=True), x)

    def _ppf(self, p: Floats) -> Floats:
        return self._quantile(np.minimum(p, 1 - p), above=p > 0.5)

    def _isf(self, q: Floats) -> Floats:
        return self._quantile(np.minimum(q, 1 - q), above=q < 0.5)

    def _quantile(self, tail: Floats, *, above: ArrayLike) -> Floats:
        a, b, tail = broadcast(a=self.a, b=self.b, p=tail)
        x = np.empty(tail.shape)
        for side in (False, True):
            if (chosen := np.broadcast_to(np.equal(above, side), x.shape)).any():
                x[chosen] = beta.quantile(a[chosen], b[chosen], tail[chosen], above=side)
        return x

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
        low[peaked], high[peaked] = beta.shortest_interval(a[peaked], b[peaked], prob)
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
