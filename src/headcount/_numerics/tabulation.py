"""Stand-ins for costly log densities: a table of one, and the integrals of many."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
from numpy.polynomial import chebyshev

from headcount._common.arrays import Floats, Ints

if TYPE_CHECKING:
    from scipy.interpolate import CubicSpline

_TOLERANCE = 2e-3
"""The miss at which a stretch is halved again. The finished spline is some ten times closer."""
_MOST_HALVINGS = 16

_NODES = chebyshev.chebpts2(13)
_FINE = np.linspace(-1, 1, 129)
_TO_FINE = chebyshev.chebvander(_FINE, _NODES.size - 1) @ np.linalg.inv(
    chebyshev.chebvander(_NODES, _NODES.size - 1)
)
_SIMPSON = np.array([1, *[4, 2] * (_FINE.size // 2 - 1), 4, 1]) / (3 * (_FINE.size - 1))
_NEGLIGIBLE = 16.0
_MOST_ZOOMS = 8


def tabulate(log_density: Callable[[Floats], Floats], knots: Floats) -> CubicSpline:
    """Return a spline through a smooth log density, adding to `knots` until it fits.

    The error allowed grows with the depth below the peak, so the knots gather where the mass is.
    """
    from scipy.interpolate import CubicSpline

    values = log_density(knots)
    unchecked = (knots[:-1] + knots[1:]) / 2
    for _ in range(_MOST_HALVINGS):
        found = log_density(unchecked)
        miss = np.abs(CubicSpline(knots, values)(unchecked) - found)
        knots, order = np.unique(np.append(knots, unchecked), return_index=True)
        values = np.append(values, found)[order]
        at = np.searchsorted(knots, unchecked)
        depth = values.max() - np.max([values[at - 1], found, values[at + 1]], axis=0)
        at = at[miss > _TOLERANCE * (1 + depth) ** 2]
        if not at.size:
            break
        unchecked = np.concatenate([knots[at - 1] + knots[at], knots[at] + knots[at + 1]]) / 2
    return CubicSpline(knots, values)


def log_integrals(log_density: Callable[[Ints, Floats], Floats], size: int, end: float) -> Floats:
    """Integrate `size` smooth densities from 0 to `end`, closing in on each one's peak.

    ``log_density(which, x)`` takes flat arrays: the density's position, and where to evaluate it.
    """
    result, which = np.empty(size), np.arange(size)
    start, width = np.zeros(size), np.full(size, end)
    for _ in range(_MOST_ZOOMS):
        x = start[:, None] + width[:, None] * (_NODES + 1) / 2
        logs = log_density(which.repeat(_NODES.size), x.ravel()).reshape(x.shape) @ _TO_FINE.T
        peak = logs.max(axis=1)
        result[which] = peak + np.log(width * (np.exp(logs - peak[:, None]) @ _SIMPSON))

        # The margin of two steps allows for the error of the interpolation.
        matters = logs > peak[:, None] - _NEGLIGIBLE
        before, after = (
            np.maximum(side.argmax(axis=1) - 2, 0) / (_FINE.size - 1)
            for side in (matters, matters[:, ::-1])
        )
        narrow = before + after > 2 / 3
        if not narrow.any():
            break
        start, width = (start + before * width)[narrow], ((1 - before - after) * width)[narrow]
        which = which[narrow]
    return result
