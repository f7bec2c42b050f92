"""A user's monotone function, with the inverse and the derivative that they need not supply."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from headcount._core.arrays import Floats, Function, apply
from headcount._core.errors import InputError
from headcount._core.wording import number
from headcount._numerics.search import first_true

_ROUNDING = 1e-12
"""A turn this small, relative to the function's values, is rounding error."""
_STEPS, _ORDERS = 2.0 ** -np.arange(1.0, 25.0), 8


def evaluate(function: Function, x: Floats) -> Floats:
    """Apply a user's function to a flat array, with NaN where it raises as `math` would."""

    def guarded(value: float) -> ArrayLike:
        try:
            return function(value)
        except (ArithmeticError, ValueError):
            return math.nan

    try:
        return apply(function, x)
    except (ArithmeticError, ValueError):
        return apply(np.vectorize(guarded, otypes=[float]), x)


class Monotone:
    """A function that has been checked to rise only, or to fall only.

    Parameters
    ----------
    function
        It may have flat stretches and jumps, and be infinite or undefined at the ends.
    name
        What to call it in messages.
    body
        Sorted points at which it must be defined.
    extremes
        Further points, the ends among them, where overflow may leave it undefined.

    Attributes
    ----------
    sign
        1 if it rises and -1 if it falls.
    """

    def __init__(self, function: Function, name: str, body: Floats, extremes: Floats) -> None:
        self.function, self.name = function, name
        x = np.union1d(body, extremes)
        y = evaluate(function, x)
        in_body = np.isin(x, body)
        if (undefined := np.isnan(y) & in_body).any():
            raise InputError(
                f"The function {self.name} is undefined at {number(x[undefined][0])}, which is a "
                "possible value. Give one that is defined for all of them."
            )
        self.sign = 1 if y[in_body][-1] >= y[in_body][0] else -1
        finite = np.abs(y[in_body & np.isfinite(y)])
        self._size = float(np.median(finite)) if finite.size else 0.0
        self._middle = float(np.median(body))
        self._x, self._y = x[~np.isnan(y)], y[~np.isnan(y)]
        self._refuse_turns()
        self.domain = float(x[0]), float(x[-1])
        self._limits = (
            self._limit(self._y[1::-1], -self.sign) if np.isnan(y[0]) else y[0],
            self._limit(self._y[-2:], self.sign) if np.isnan(y[-1]) else y[-1],
        )

    def rounding_error(self, y: Floats) -> Floats:
        """Return how far rounding may have moved the values y."""
        return _ROUNDING * (np.abs(np.where(np.isinf(y), 0.0, y)) + self._size)

    def _refuse_turns(self) -> None:
        rising = self.sign * self._y
        record = np.maximum.accumulate(rising)
        if (turned := rising < record - self.rounding_error(record)).any():
            place = self._x[rising[: turned.argmax()].argmax()]
            if place == self._x[0]:  # It sets off the other way, and turns where it is farthest.
                place = self._x[rising.argmin()]
            raise InputError(
                f"The function {self.name} is not monotone: it turns near {number(place)}. "
                "Give one that only rises or only falls, or use expect() for its mean."
            )

    def _limit(self, last: Floats, direction: int) -> float:
        """Return the value at an end where there is none: the last, if the values have settled."""
        settled = np.isfinite(last).all() and np.ptp(last) <= self.rounding_error(last[-1])
        return float(last[-1]) if settled else direction * math.inf

    def __call__(self, x: ArrayLike) -> Floats:
        x = np.asarray(x, dtype=float)
        y = evaluate(self.function, x.ravel()).reshape(x.shape)
        return np.where(np.isnan(y), np.where(x < self._middle, *self._limits), y + 0.0)

    def boundary(self, y: Floats, *, strict: bool) -> Floats:
        """Return the greatest x on the low side of the cut between values up to y and the rest.

        If `strict`, y itself is among the rest. With nothing on that side, the result is -inf.
        """

        def beyond(x: Floats) -> Any:
            return (self(x) >= y if strict else self(x) > y) == (self.sign > 0)

        low, high = self.domain
        first = first_true(beyond, np.full(y.shape, low), high)
        last = np.where(first > low, np.nextafter(first, -np.inf), -np.inf)
        return np.where(beyond(first), last, np.inf)

    def log_slope(self, x: Floats) -> Floats:
        """Return log |f'(x)| for a flat array, evaluating f only within its domain."""
        low, high = self.domain
        upward = x < self._middle
        room = np.where(upward, high - x, x - low)
        reaches = np.minimum([np.minimum(x - low, high - x), np.abs(x), np.ones(x.shape)], room)
        return _log_slope(self.function, x, np.where(upward, reaches, -reaches))


def _log_slope(function: Function, x: Floats, reaches: Floats) -> Floats:
    """Return log |f'(x)| for a flat array x, by Richardson extrapolation of one-sided differences.

    `reaches` has a column for each x, of signed distances within which f may be evaluated. Each
    starts a ladder of halving steps, and the estimate with the least relative error wins. So it is
    enough for one of them to suit f: a pole needs a short one, and a constant term a long one.
    """
    with np.errstate(all="ignore"):
        points = x + _STEPS[:, None, None] * reaches
        values = evaluate(function, points.ravel()).reshape(points.shape)
        here = evaluate(function, x)
        # In units of the reach, slopes do not overflow even beside a pole.
        steps = (points - x) / reaches
        slopes = (values - here) / steps
        noise = math.ulp(1.0) * (np.abs(values) + np.abs(here)) / steps
        estimates, errors = [], []
        for order in range(1, _ORDERS + 1):
            change = np.diff(slopes, axis=0) * (steps[order:] / (steps[:-order] - steps[order:]))
            slopes, noise = slopes[1:] + change, noise[1:] * (1 + 2.0 ** (2 - order))
            estimates.append(slopes[1:])
            spread = np.maximum(np.abs(np.diff(slopes, axis=0)), np.abs(change[1:]))
            errors.append((spread + noise[1:]) / np.abs(slopes[1:]))
        logs = np.log(np.abs(np.concatenate(estimates))) - np.log(np.abs(reaches))
        doubts = np.nan_to_num(np.concatenate(errors), nan=np.inf, posinf=np.inf)
    best = doubts.reshape(-1, x.size).argmin(axis=0), np.arange(x.size)
    chosen = logs.reshape(-1, x.size)[best]
    return np.where(np.isnan(chosen), np.inf, chosen)
