"""The slope of a function that can only be evaluated, to about eleven digits."""

from collections.abc import Callable

import numpy as np

from headcount._core.arrays import Floats

_STEPS = 2.0 ** -np.arange(1.0, 25.0)
_ORDERS = 8
_EPSILON = float(np.finfo(float).eps)


def log_slope(function: Callable[[Floats], Floats], x: Floats, reaches: Floats) -> Floats:
    """Return log |f'(x)| for a flat array x, by Richardson extrapolation of one-sided differences.

    `reaches` has a column for each x, of signed distances within which f may be evaluated. Each
    starts a ladder of halving steps, and the estimate with the least relative error wins. So it is
    enough for one of them to suit f: a pole needs a short one, and a constant term a long one.
    """
    with np.errstate(all="ignore"):
        points = x + _STEPS[:, None, None] * reaches
        values, here = function(points.ravel()).reshape(points.shape), function(x)
        # In units of the reach, slopes do not overflow even beside a pole.
        steps = (points - x) / reaches
        slopes = (values - here) / steps
        noise = _EPSILON * (np.abs(values) + np.abs(here)) / steps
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
