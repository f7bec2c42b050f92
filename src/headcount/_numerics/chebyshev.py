"""Chebyshev series on -1..1, one to a row: interpolation, evaluation and inversion."""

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
