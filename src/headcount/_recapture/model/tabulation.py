"""A spline that stands in for a costly log density."""

from collections.abc import Callable

import numpy as np

from headcount._core.arrays import Floats

_TOLERANCE = 2e-3
"""The miss at which a stretch is halved again. The finished spline is some ten times closer."""
_MOST_HALVINGS = 16


class Spline:
    """The cubic spline through values at rising knots, whose two end pieces are parabolas.

    SciPy's would take several times longer to import than a whole fit takes.
    """

    def __init__(self, knots: Floats, values: Floats) -> None:
        self.knots, self.values, self._widths = knots, values, np.diff(knots)
        system = np.diag(self._widths, 1) + np.diag(self._widths, -1)
        system += np.diag(2 * system.sum(axis=1))
        system[0, :2] = system[-1, -2:] = 1, -1
        bends = np.pad(np.diff(np.diff(values) / self._widths), 1)
        self._curvatures = np.linalg.solve(system, 6 * bends)

    def __call__(self, x: Floats) -> Floats:
        at = np.searchsorted(self.knots[1:-1], x)
        t = (x - self.knots[at]) / self._widths[at]
        line = self.values[at] + t * (self.values[at + 1] - self.values[at])
        sag = (2 - t) * self._curvatures[at] + (1 + t) * self._curvatures[at + 1]
        y: Floats = line - t * (1 - t) * sag * self._widths[at] ** 2 / 6
        return y


def tabulate(log_densities: Callable[[Floats], Floats], knots: Floats) -> list[Spline]:
    """Return splines through the mean of some smooth densities, and then through each, as logs.

    Knots are added until the first fits. The error allowed grows with the depth below the peak, so
    they gather where the mass is.
    """

    def with_mean(x: Floats) -> Floats:
        rows = log_densities(x)
        return np.vstack([np.logaddexp.reduce(rows) - np.log(len(rows)), rows])

    unchecked = (knots[:-1] + knots[1:]) / 2
    rows, found = np.hsplit(with_mean(np.append(knots, unchecked)), [knots.size])
    for _ in range(_MOST_HALVINGS):
        miss = np.abs(Spline(knots, rows[0])(unchecked) - found[0])
        knots, order = np.unique(np.append(knots, unchecked), return_index=True)
        rows = np.hstack([rows, found])[:, order]
        at = np.searchsorted(knots, unchecked)
        depth = rows[0].max() - rows[0, [at - 1, at, at + 1]].max(axis=0)
        if not (at := at[miss > _TOLERANCE * (1 + depth) ** 2]).size:
            break
        unchecked = np.concatenate([knots[at - 1] + knots[at], knots[at] + knots[at + 1]]) / 2
        found = with_mean(unchecked)
    return [Spline(knots, row) for row in (rows if len(rows) > 2 else rows[:1])]
