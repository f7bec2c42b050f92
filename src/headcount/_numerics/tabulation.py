"""Stand-ins for costly log densities: a table of one, and the integrals of many."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.polynomial import chebyshev, legendre

from headcount._core.arrays import Floats, Ints

if TYPE_CHECKING:
    from scipy.interpolate import CubicSpline

_TOLERANCE = 2e-3
"""The miss at which a stretch is halved again. The finished spline is some ten times closer."""
_MOST_HALVINGS = 16

_NODES = chebyshev.chebpts2(13)
_SHARES = (_NODES + 1) / 2
_TO_SERIES = np.linalg.inv(chebyshev.chebvander(_NODES, _NODES.size - 1)).T
_NEGLIGIBLE = 16.0
_WORTH_ZOOMING = 0.1
"""The share of a range that has to be negligible for another round on the rest."""
_MOST_ZOOMS = 12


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
    As in `tabulate`, the error allowed grows with the depth below the highest of them.
    """
    result, which = np.empty(size), np.arange(size)
    start, width, highest = np.zeros(size), np.full(size, end), -np.inf
    for _ in range(_MOST_ZOOMS):
        x = start[:, None] + width[:, None] * _SHARES
        logs = log_density(which.repeat(_NODES.size), x.ravel()).reshape(x.shape)
        log_mean, error = _log_mean(logs)
        result[which] = log_mean + np.log(width)
        best = logs.max(axis=1)
        highest = max(highest, best.max())

        # Interpolation cannot be trusted to place a narrow peak, so the nodes bracket it.
        matters = logs > best[:, None] - _NEGLIGIBLE
        before, after = (
            _SHARES[np.maximum(side.argmax(axis=1) - 1, 0)] for side in (matters, matters[:, ::-1])
        )
        narrow = (before + after > _WORTH_ZOOMING) & (error > _TOLERANCE * (1 + highest - best))
        if not narrow.any():
            break
        start, width = (start + before * width)[narrow], ((1 - before - after) * width)[narrow]
        which = which[narrow]
    return result


@cache
def _gauss_rules() -> list[tuple[Floats, Floats]]:
    return [legendre.leggauss(size) for size in (48, 64)]


def _log_mean(logs: Floats) -> tuple[Floats, Floats]:
    """Return the log of each density's mean, from its logs at the nodes, and the likely error."""
    series = logs @ _TO_SERIES
    coarse, fine = (
        np.logaddexp.reduce(chebyshev.chebval(nodes, series.T) + np.log(weights / 2), axis=1)
        for nodes, weights in _gauss_rules()
    )
    return fine, np.abs(fine - coarse) + np.abs(series[:, -2:]).max(axis=1)
