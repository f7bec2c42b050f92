"""Locate a minimum more closely than comparing values can.

Near a smooth minimum, values that agree to 14 digits lie 7 digits apart. The vertex of a
polynomial through a wider bracket has nearly all of the digits.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy.polynomial import Chebyshev

from headcount._core.arrays import Floats
from headcount._numerics.elementwise import distinct
from headcount._numerics.ties import TIE

_NODES = (1 - np.cos(np.linspace(0, np.pi, 13))) / 2
_DEGREE = 10
"""Two nodes are to spare, so that the fit can be judged."""
_EXACT_FIT, _CLOSE_FIT = 1e-13, 1e-7
"""Misfits, relative to the values, that end the search and that may be mere rounding error."""
_KINKED = 1e-4
"""A kink leaves a misfit above this share of the values' range, however narrow the bracket."""
_MOST_ROUNDS = 40
MIDWAY = 0.501
"""A vertex midway between two values is a tie, which the smaller wins however it was rounded."""

Function = Callable[[Floats], Floats]


def first_lowest(values: Floats) -> int:
    """Return the position of the least value; the first, if several tie."""
    least = values.min()
    return int((values <= (least + TIE * abs(least) if math.isfinite(least) else least)).argmax())


def lowest(function: Function, x: Floats, snap: Function | None = None) -> float:
    """Minimise `function`, next to the best of the sorted points `x`. Kinks and jumps are allowed.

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
