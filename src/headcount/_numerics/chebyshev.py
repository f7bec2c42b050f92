"""Chebyshev series on -1..1, one to a row: interpolation, inversion and quadrature."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.polynomial import chebyshev

from headcount._core.arrays import Floats

DEGREE = 24
NODES = -np.cos(np.pi * np.arange(DEGREE + 1) / DEGREE)
TO_SERIES = np.linalg.inv(chebyshev.chebvander(NODES, DEGREE)).T
"""Turns values at the `NODES` into the coefficients of the series through them."""

_CONVERGED = 1e-9
"""Newton's method squares the error, so a step this small leaves none."""
_MOST_STEPS = 8
_AREAS = np.array([0.0 if order % 2 else 1 / (1 - order**2) for order in range(DEGREE + 1)])
"""The mean of each Chebyshev polynomial over its range."""
_TOLERANCE = 1e-14
_MOST_ROUNDS = 26
"""Quartering a panel this often leaves a jump nowhere to hide."""
_MOST_SPLITS = 32
"""If more panels than this will not fit, the cause is rounding error, which splitting keeps."""


def basis(u: Floats, terms: int) -> Floats:
    """Return the first Chebyshev polynomials at each u, as the real parts of powers of e^(it)."""
    return np.vander(u + 1j * np.sqrt((1 - u) * (1 + u)), terms, increasing=True).real


@cache
def _matrices(terms: int) -> tuple[Floats, Floats]:
    """Return the matrices that give a series' values at the nodes, and its derivative."""
    derivative = np.pad(chebyshev.chebder(np.eye(terms), axis=1), ((0, 0), (0, 1)))
    return chebyshev.chebvander(NODES, terms - 1).T.astype(float), derivative.astype(float)


def values_at_nodes(series: Floats) -> Floats:
    """Evaluate each series at the `NODES`."""
    return series @ _matrices(series.shape[1])[0]


def invert(series: Floats, target: Floats) -> Floats:
    """Solve ``series(u) = target`` for rising series, by Newton's method between two nodes."""
    right = (values_at_nodes(series)[:, 1:-1] < target[:, None]).sum(axis=1) + 1
    low, high = NODES[right - 1], NODES[right]
    derivative = series @ _matrices(series.shape[1])[1]
    u: Floats = (low + high) / 2
    for _ in range(_MOST_STEPS):
        terms = basis(u, series.shape[1])
        step = (np.vecdot(series, terms) - target) / np.maximum(
            np.vecdot(derivative, terms), 1e-300
        )
        before, u = u, np.minimum(np.maximum(u - step, low), high)
        if np.abs(u - before).max() < _CONVERGED:
            break
    return u


def integrate(function: Callable[[Floats], Floats], edges: Floats) -> float:
    """Integrate from the first edge to the last, to about 13 digits, across kinks and jumps too."""
    start, width = edges[:-1], np.diff(edges)
    total = size = 0.0
    for _ in range(_MOST_ROUNDS):
        x = start[:, None] + width[:, None] * (NODES + 1) / 2
        values = function(x.ravel()).reshape(x.shape)
        if np.isinf(values).any():
            return math.copysign(math.inf, values[np.isinf(values)].max())
        series = values @ TO_SERIES * width[:, None]
        areas, errors = series @ _AREAS, np.abs(series[:, -3:]).max(axis=1)
        rough = errors > _TOLERANCE * (size + np.abs(areas).sum())
        total, size = total + areas[~rough].sum(), size + np.abs(areas[~rough]).sum()
        if not 0 < rough.sum() <= _MOST_SPLITS:
            break
        start = (start[rough, None] + width[rough, None] * np.arange(4) / 4).ravel()
        width = np.repeat(width[rough] / 4, 4)
    return float(total + areas[rough].sum())


def tail_mean(values: Floats, spacing: float, tolerance: float) -> float:
    """Return the mean of f over a tail, from its values at three depths that lead up to it.

    The depth t is minus the log of the tail's probability. Through the values goes the curve
    A + B exp(s t), which is exact for a power law and, as s goes to 0, for a logarithm. Its mean
    is infinite from s = 1 on.

    Parameters
    ----------
    values, spacing
        f at three equally spaced depths, of which the last is the start of the tail.
    tolerance
        How far from 1 a true s of 1 may come out.
    """
    earlier, later = np.diff(values).tolist()
    if not earlier or (ratio := later / earlier) <= 0:
        return float(values[-1])
    growth = math.log(ratio) / spacing
    if growth >= 1 - tolerance:
        return math.copysign(math.inf, later)
    slope = later * (growth / -math.expm1(-growth * spacing) if growth else 1 / spacing)
    return float(values[-1] + slope / (1 - growth))
