"""Distributions whose single values have probabilities, such as a finite list of them."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import TypeVar

from headcount._core import arrays
from headcount._core.arrays import Floats, Function, Ints, Numbers, Scalar, apply, numbers, unwrap
from headcount._core.errors import InputError
from headcount._core.wording import counted, number
from headcount._distributions.base import Distribution, Operand
from headcount._numerics.search import TIE, head_needed, tail_allowed

Number = TypeVar("Number", bound=float, default=float, covariant=True)
"""The type of a possible value of a single distribution."""
_HDI_STARTS = 8193


class DiscreteDistribution(Distribution[Number]):
    """A distribution whose single values have probabilities."""

    if TYPE_CHECKING:

        def transform(self, function: Function) -> DiscreteDistribution: ...
        @overload
        def __add__(
            self, other: DiscreteDistribution[Number] | int
        ) -> DiscreteDistribution[Number]: ...
        @overload
        def __add__(self, other: Operand) -> Distribution: ...
        def __add__(self, other: Any) -> Any: ...

        __radd__ = __add__

    @abstractmethod
    def _logpmf(self, x: NDArray[Any]) -> Floats:
        """Return log P(X = x) for a checked array."""

    @overload
    def logpmf(self, x: Scalar) -> float: ...
    @overload
    def logpmf(self, x: Numbers) -> Floats: ...
    def logpmf(self, x: Scalar | Numbers) -> object:
        """Return log P(X = x)."""
        return unwrap(self._logpmf(arrays.exact_numbers(x, "x")))

    @overload
    def pmf(self, x: Scalar) -> float: ...
    @overload
    def pmf(self, x: Numbers) -> Floats: ...
    def pmf(self, x: Scalar | Numbers) -> object:
        """Return P(X = x)."""
        return unwrap(np.exp(self.logpmf(x)))

    def _hdi(self, prob: float) -> tuple[ArrayLike, ArrayLike]:
        starts = self._hdi_starts(prob)
        before = np.maximum(self._cdf(starts) - self.pmf(starts), 0)
        stops = np.maximum(self._ppf(np.minimum(before + prob, 1 - 2.0**-53)), starts)
        masses = self._cdf(stops) - before
        widths = np.where(masses >= prob - 1e-9, stops - starts, np.inf).astype(float)
        # Of intervals that are equally short but for rounding, the one that holds the most is best.
        shortest = widths <= widths.min() + min(1e-9 * widths.min(), 0.5)
        best = np.where(shortest, masses.round(13), 0).argmax()
        return starts[best], stops[best]

    def _hdi_starts(self, prob: float) -> NDArray[Any]:
        """Return the values at which the shortest interval may start."""
        return np.unique(self._ppf(np.linspace(TIE, 1 - prob, _HDI_STARTS)))

    def _mass_between(self, low: NDArray[Any], high: NDArray[Any]) -> Floats:
        return np.minimum(self._cdf(high) - self._cdf(low) + self.pmf(low), 1.0)


class Discrete(DiscreteDistribution[Number]):
    """Any finite set of hypotheses, whole numbers or not, with their weights.

    Parameters
    ----------
    values
        The hypotheses, or a mapping from them to their weights. Repeated values add up.
    weights
        Their relative weights; equal, if not given.

    Examples
    --------
    >>> fleet = Discrete([200, 2000], weights=[3, 1])
    >>> fleet.mode(), round(fleet.mean())
    (200, 650)
    """

    values: NDArray[Any]
    """The distinct values that have any weight, in order."""
    log_probabilities: Floats
    proper = True

    @overload
    def __init__(
        self: Discrete[int],
        values: Sequence[int] | Ints | Mapping[int, float],
        weights: Numbers | None = None,
    ) -> None: ...
    @overload
    def __init__(
        self: Discrete[float],
        values: Numbers | Mapping[float, float],
        weights: Numbers | None = None,
    ) -> None: ...
    def __init__(
        self, values: Numbers | Mapping[Any, float], weights: Numbers | None = None
    ) -> None:
        if isinstance(values, Mapping):
            weights, values = list(values.values()), list(values)
        floats = numbers(values, "values")
        weights = np.ones(floats.shape) if weights is None else numbers(weights, "weights")
        if floats.ndim != 1 or weights.shape != floats.shape or not floats.size:
            raise InputError(
                f"There are {counted(floats.size, 'value')} and {counted(weights.size, 'weight')}. "
                "Give a flat list of one or more values, with one weight for each."
            )
        if (bad := (weights < 0) | np.isinf(weights) | np.isinf(floats)).any() or not weights.any():
            raise InputError(
                f"The value {floats[bad.argmax()]:g} has the weight {weights[bad.argmax()]:g}. "
                "Give finite values, and finite weights of 0 or more that are not all 0."
            )
        exact = np.asarray(values)
        distinct, position = np.unique(
            exact if exact.dtype.kind in "iu" else floats, return_inverse=True
        )
        with np.errstate(divide="ignore"):
            self._set_weights(distinct, np.log(np.bincount(position, weights / weights.max())))

    def _set_weights(self, values: NDArray[Any], log_weights: Floats) -> None:
        possible = log_weights > -np.inf
        values, logs = values[possible], log_weights[possible] - log_weights.max()
        logs -= np.log(np.exp(logs).sum())
        values.flags.writeable = logs.flags.writeable = False
        vars(self).update(values=values, log_probabilities=logs)

    @cached_property
    def _probabilities(self) -> Floats:
        return np.exp(self.log_probabilities)

    @cached_property
    def _before(self) -> Floats:
        """The probability of the first i values, for i from 0 to all."""
        return _running_share(self._probabilities)

    @cached_property
    def _after(self) -> Floats:
        """The probability of all but the first i values."""
        return _running_share(self._probabilities[::-1])[::-1]

    def _count_up_to(self, x: NDArray[Any]) -> NDArray[np.intp]:
        return np.searchsorted(self.values, x, side="right")

    def support(self) -> tuple[Number, Number]:
        return unwrap(self.values[0]), unwrap(self.values[-1])

    def _logpmf(self, x: NDArray[Any]) -> Floats:
        nearest = self._count_up_to(x) - 1
        return np.where(self.values[nearest] == x, self.log_probabilities[nearest], -np.inf)

    def _cdf(self, x: NDArray[Any]) -> Floats:
        return self._before[self._count_up_to(x)]

    def _sf(self, x: NDArray[Any]) -> Floats:
        return self._after[self._count_up_to(x)]

    def mode(self) -> Number:
        tied = self.log_probabilities >= self.log_probabilities.max() - TIE
        return cast("Number", unwrap(self.values[tied.argmax()]))

    def _expect(self, function: Function, low: float, high: float) -> float:
        inside = (self.values >= low) & (self.values <= high) & (self._probabilities > 0)
        values = numbers(apply(function, self.values[inside].astype(float)), "The function's value")
        return float(values @ self._probabilities[inside])

    def _ppf(self, p: Floats) -> NDArray[Any]:
        from_below = np.searchsorted(self._before[1:], head_needed(p))
        from_above = np.searchsorted(-self._after[1:], -tail_allowed(p) * (p < 1))
        return self.values[np.where(p <= 0.5, from_below, from_above)]

    def _hdi_starts(self, prob: float) -> NDArray[Any]:
        return self.values[self._after[:-1] >= head_needed(prob)]

    def describe(self) -> str:
        low, high = map(number, self.support())
        return f"{counted(self.values.size, 'listed value')} from {low} to {high}"


class Joint(Discrete[Number]):
    """The draws ``function(source(points))``, of one among several quantities that vary together.

    `source` returns joint draws, by point and draw. Where quantities of one source meet in a
    formula, it is asked for all of their points at once, and they are combined draw by draw.
    """

    source: Callable[[Floats], NDArray[Any]]
    points: Floats
    function: Function

    def __init__(
        self, source: Callable[[Floats], NDArray[Any]], points: Floats, function: Function
    ) -> None:
        Discrete.__init__(self, np.asarray(function(source(points))))
        vars(self).update(source=source, points=points, function=function)


def _running_share(probabilities: Floats) -> Floats:
    sums = np.append(0.0, np.cumsum(probabilities, dtype=np.longdouble))
    return np.asarray(sums / sums[-1], dtype=float)
