"""A spline that stands in for a costly log density."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from headcount._core.arrays import Floats

if TYPE_CHECKING:
    from scipy.interpolate import CubicSpline

_TOLERANCE = 2e-3
"""The miss at which a stretch is halved again. The finished spline is some ten times closer."""
_MOST_HALVINGS = 16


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
