"""Searches that narrow a range with one vectorised call a round."""

from collections.abc import Callable

import numpy as np

from headcount._core.arrays import Bools, Floats

POINTS = 65
_FLAT = 1e-8
"""A smooth peak that is this flat across a bracket is better found as the vertex of a parabola."""


def integers_between(low: float, high: float) -> Floats:
    """Return every integer in low..high, or an even spread of them if there are many."""
    return np.unique(np.linspace(low, high, POINTS).round())


def highest_integer(function: Callable[[Floats], Floats], x: Floats, values: Floats) -> float:
    """Maximise `function` over integers, from its `values` at the sorted integers `x`.

    The maximum is sought next to the best of them. Of several that tie, the smallest is returned.
    """
    while True:
        best = int(values.argmax())
        low, high = x[max(best - 1, 0)], x[min(best + 1, x.size - 1)]
        finer = np.union1d(integers_between(low, high), x[best])
        if finer.size <= 3:
            tied = values >= values[best] - 4e-15 * max(1.0, abs(values[best]))
            whole = (np.diff(x[: best + 1]) == 1).all()
            return float(x[tied.argmax() if whole else best])
        x, values = finer, function(finer)
        if high - low > POINTS and np.ptp(values) < _FLAT and 0 < values.argmax() < x.size - 1:
            bend, slope, _ = np.polyfit((x - low) / (high - low), values - values.max(), 2)
            if bend < 0:
                return float(low + np.ceil((high - low) * np.clip(-slope / bend / 2, 0, 1) - 0.5))


def first_true(
    holds: Callable[[Floats], Bools], low: float, high: float, *, whole: bool = False
) -> float:
    """Return the least x in low..high from which `holds` is true, or `high` if it never is.

    The answer is a whole number if `whole`, and otherwise as close as floats allow.
    """
    resolution = (high - low) * 2.0**-60
    while True:
        x = integers_between(low, high) if whole else np.unique(np.linspace(low, high, POINTS))
        first = int(np.append(holds(x)[:-1], True).argmax())
        if first == 0 or x.size < POINTS or high - low <= resolution:
            return float(x[first])
        low, high = x[first - 1], x[first]
