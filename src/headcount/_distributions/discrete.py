"""A distribution on a finite list of values."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, cast, overload

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, Function, Ints, Numbers, apply, numbers, unwrap
from headcount._core.errors import InputError
from headcount._core.wording import counted, number
from headcount._distributions.base import DiscreteDistribution, Number
from headcount._numerics.ties import TIE, head_needed, tail_allowed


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

    def _hdi(self, prob: float) -> tuple[Number, Number]:
        stops = np.searchsorted(self._before, head_needed(self._before[:-1] + prob))
        starts = np.flatnonzero(stops <= self.values.size)
        stops = np.maximum(stops[starts], starts + 1)
        widths = (self.values[stops - 1] - self.values[starts]).astype(float)
        masses = self._before[stops] - self._before[starts]
        best = np.where(widths <= widths.min() * (1 + 1e-9), masses.round(13), 0).argmax()
        return unwrap(self.values[starts[best]]), unwrap(self.values[stops[best] - 1])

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
