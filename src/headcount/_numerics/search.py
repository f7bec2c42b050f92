"""Where a monotone condition first holds, and where a function is least, with ties settled."""

import math
from collections.abc import Callable
from typing import overload

import numpy as np
from numpy.polynomial import Chebyshev
from numpy.typing import NDArray

from headcount._core.arrays import Bools, Floats
from headcount._numerics.elementwise import Real, distinct

Ranks = NDArray[np.uint64]
Condition = Callable[[Floats], Bools]
Function = Callable[[Floats], Floats]

TIE = 1e-13
"""Probabilities closer than this, relative to their size, are equal."""
MIDWAY = 0.501
"""A vertex midway between two values is a tie, which the smaller wins however it was rounded."""

_MOST_PARTS, _POINTS_A_CALL = 64, 512
"""A call costs far more than an element, so a few ranges are each cut into many parts at a time."""
_SIGN = np.uint64(2**63)
_LAST_EXACT = 2.0**53
_SKIPPED = np.array(_LAST_EXACT).view(np.uint64) - np.uint64(_LAST_EXACT)
"""How many floats below `_LAST_EXACT` are not whole numbers."""

_NODES = (1 - np.cos(np.linspace(0, np.pi, 13))) / 2
_DEGREE = 10
"""Two nodes are to spare, so that the fit can be judged."""
_EXACT_FIT, _CLOSE_FIT = 1e-13, 1e-7
"""Misfits, relative to the values, that end the search and that may be mere rounding error."""
_KINKED = 1e-4
"""A kink leaves a misfit above this share of the values' range, however narrow the bracket."""
_MOST_ROUNDS = 40


def head_needed(p: Real) -> Real:
    """Return the least P(X <= x) that counts as reaching p."""
    return p * (1 - TIE)


def tail_allowed(p: Real) -> Real:
    """Return the greatest P(X > x) that counts as reaching p, which is itself rounded.

    For a small p the allowance shrinks with p, down to the rounding error of a tail near 1.
    """
    return (1 - p) * (1 + TIE * p + 4e-15) + 2.0**-53


@overload
def first_true(holds: Condition, low: float, high: float, *, whole: bool = False) -> float: ...
@overload
def first_true(
    holds: Condition, low: Floats, high: Floats | float, *, whole: bool = False
) -> Floats: ...
def first_true(
    holds: Condition, low: Floats | float, high: Floats | float, *, whole: bool = False
) -> object:
    """Return the least float in low..high from which `holds` is true, or `high` if it never is.

    Each step divides the count of floats that are left, not their range, so 64 bisections reach
    the last digit of any root, and the bounds may be infinite. Arrays of bounds are searched side
    by side, and `holds` gets one more axis in front. If `whole`, only whole numbers from 0 up
    are tried.
    """
    bounds = np.broadcast_arrays(np.array(low, dtype=float), np.array(high, dtype=float))
    shape = bounds[0].shape
    first, last = (_rank(bound.ravel(), whole) for bound in bounds)
    parts = np.uint64(np.clip(_POINTS_A_CALL // max(first.size, 1), 2, _MOST_PARTS))
    cuts = np.arange(1, parts, dtype=np.uint64)[:, None]
    while (first < last).any():
        step, rest = np.divmod(last - first, parts)
        tried: Ranks = first + step * cuts + rest * cuts // parts
        found = holds(_value(tried, whole).reshape(-1, *shape)).reshape(tried.shape)
        last = np.where(found, tried, last).min(axis=0)
        first = np.where(tried < last, tried + 1, first).max(axis=0)
    return _value(last, whole).reshape(shape)[()] + 0.0  # Adding zero turns -0.0 into 0.0.


def _rank(x: Floats, whole: bool) -> Ranks:
    """Return the position of each x among all floats, or among the whole ones."""
    bits = x.view(np.uint64)
    if whole:
        return np.where(x < _LAST_EXACT, x.clip(0, _LAST_EXACT).astype(np.uint64), bits - _SKIPPED)
    return np.where(bits < _SIGN, bits + _SIGN, ~bits)


def _value(rank: Ranks, whole: bool) -> Floats:
    if whole:
        return np.where(rank < _LAST_EXACT, rank, (rank + _SKIPPED).view(float))
    return np.where(rank < _SIGN, ~rank, rank - _SIGN).view(float)


def first_lowest(values: Floats) -> int:
    """Return the position of the least value; the first, if several tie."""
    least = values.min()
    return int((values <= (least + TIE * abs(least) if math.isfinite(least) else least)).argmax())


def lowest(function: Function, x: Floats, snap: Function | None = None) -> float:
    """Minimise `function`, next to the best of the sorted points `x`. Kinks and jumps are allowed.

    Near a smooth minimum, values that agree to 14 digits lie 7 digits apart. The vertex of a
    polynomial through a wider bracket has nearly all of the digits.

    With `snap`, which rounds down to the points that are allowed, the function is evaluated only
    at those, though the vertex that is returned may lie between two of them.
    """
    values = function(x)
    vertex, doubt = math.nan, math.inf
    for _ in range(_MOST_ROUNDS):
        best = first_lowest(values)
        finer = _around(x, best, snap)
        if distinct(finer, x).size == distinct(x).size:
            break
        x, values = finer, function(finer)
        if x.size < _NODES.size or not np.isfinite(values).all() or not np.ptp(values):
            continue
        scaled = values / np.abs(values).max()
        curve = Chebyshev.fit(x - x[0], scaled, _DEGREE, full=True)[0]
        misfit = np.abs(curve(x - x[0]) - scaled).max()
        if misfit <= _EXACT_FIT:
            return _vertex(curve, x)
        if misfit <= _CLOSE_FIT and not snap:
            # A narrower bracket helps until all that is left of the misfit is rounding error.
            roughness = misfit / np.ptp(scaled)
            if roughness * np.ptp(x) >= doubt:
                return vertex
            if roughness < _KINKED:
                vertex, doubt = _vertex(curve, x), roughness * np.ptp(x)
    return float(x[first_lowest(values)])


def lowest_integer(function: Function, x: Floats) -> float:
    """Minimise `function` over the integers, next to the best of the sorted integers `x`.

    Of several that tie, the smallest is returned.
    """
    vertex = lowest(function, x, np.floor)
    if vertex == math.floor(vertex):
        return vertex
    # Where the two neighbours differ by no more than rounding error, the vertex knows better.
    below, above = function(np.array([np.floor(vertex), np.ceil(vertex)]))
    if abs(below - above) > TIE * max(abs(below), 1):
        return float(np.floor(vertex) + (above < below))
    return float(np.ceil(vertex - MIDWAY))


def _around(x: Floats, best: int, snap: Function | None) -> Floats:
    """Return nodes between the neighbours of ``x[best]``, with that point among them."""
    low, high = x[max(best - 1, 0)], x[min(best + 1, x.size - 1)]
    nodes = np.append(low + (high - low) * _NODES[:-1], high)
    if low < x[best] < high:
        nodes[1 + np.abs(nodes[1:-1] - x[best]).argmin()] = x[best]
    if snap and (nodes := distinct(snap(nodes))).size < _NODES.size:
        nodes = np.append(nodes, snap(np.nextafter(nodes[1:], low)))
    return distinct(nodes)


def _vertex(curve: Chebyshev, x: Floats) -> float:
    roots = curve.trim(_EXACT_FIT / 100).deriv().roots().real
    inside = np.sort(roots[(roots > 0) & (roots < x[-1] - x[0])])
    places = np.concatenate([x[:1], x[0] + inside, x[-1:]])
    heights = curve(places - x[0])
    # A complex root's real part is no vertex, but may be as low as one to within a tie.
    return float(places[0 if first_lowest(heights) == 0 else heights.argmin()])
