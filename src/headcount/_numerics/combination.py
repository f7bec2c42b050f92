"""The distribution function of X + Y, X - Y, X Y or X / Y, for independent X and Y.

P(X Y <= z) is the integral of P(X <= z / y) over the distribution of Y, and so for the others. Both
distribution functions are taken as polylines, and the integral is split at the corners of both, so
it does not matter which is the narrower. Its values at a few z are joined by a monotone cubic in
log odds against log z, on which a power-law tail is a straight line.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Floats
from headcount._numerics.convolution import TAIL, expit

_TOLERANCE = 2e-4
"""The error of interpolation that halves a cell, over (p (1 - p)) ** 0.75."""
_MOST_ROUNDS, _MANY_KNOTS, _PARTS = 50, 200, 64
_FIRST_KNOTS = np.sinh([-7, *np.linspace(-3.8, 4, 26), 7])
_BEYOND = np.linspace(0, 25, 1001)[1:] ** 2
"""The further log odds at which each tail is continued, nearly as far as floats go."""
_LEVER = 5.0
"""The stretch of log odds over which the power of a tail is measured."""
FARTHEST = 1e150
SCALING = np.multiply, np.divide
_INVERSE: dict[np.ufunc, np.ufunc] = {
    np.add: np.subtract,
    np.subtract: np.add,
    np.multiply: np.divide,
    np.divide: np.multiply,
}


class Polyline(NamedTuple):
    """A distribution function through corners. A jump takes two, at neighbouring floats."""

    x: Floats
    cdf: Floats


def combined_cdf(operation: np.ufunc, first: Polyline, second: Polyline, z: Floats) -> Floats:
    """Return P(operation(X, Y) <= z), for a flat array z without zeros."""
    z, inverse = z[:, None], _INVERSE[operation]
    with np.errstate(all="ignore"):
        commutes = operation in (np.add, np.multiply)
        crossings = inverse(z, first.x) if commutes else operation(first.x, z)
        corners = np.tile(np.append(second.x, 0.0), (z.size, 1))
        y = np.sort(np.hstack([corners, crossings]).clip(*second.x[[0, -1]]))
        middles = (y[:, 1:] + y[:, :-1]) / 2
        given_y = np.interp(inverse(z, middles), *first)
    if operation in SCALING:  # A negative factor turns the inequality round.
        given_y = np.where(np.signbit(middles), 1 - given_y, given_y)
    return np.asarray(np.vecdot(np.diff(np.interp(y, *second)), given_y))


def tabulate(
    tails: Callable[[Floats], Floats], origin: float, scale: float, middle: float, *, whole: bool
) -> tuple[Floats, Floats]:
    """Return close knots of a distribution and its log odds there, or none if it has no mass.

    Parameters
    ----------
    tails
        The mass below and above each z, in two rows, which may add up to less than 1.
    origin, scale
        The axis is arsinh((z - origin) / scale).
    middle
        A value near the median.
    whole
        Whether `tails` is only to be asked midway between whole numbers.
    """
    farthest = np.arcsinh(FARTHEST / scale)

    def evaluate(u: Floats) -> Floats:
        z = origin + scale * np.sinh(u.clip(-farthest, farthest))
        z = np.unique(np.floor(z) + 0.5 if whole else z + (z == 0) / FARTHEST)
        below, above = np.maximum(tails(z), 1e-16)
        return np.array([np.arcsinh((z - origin) / scale), np.log(below / above), below + above])

    u, t, masses = evaluate(np.arcsinh((middle - origin) / scale) + _FIRST_KNOTS)
    mass, pending = masses.max(), (u[1:] + u[:-1]) / 2
    for _ in range(_MOST_ROUNDS):
        new, found, _ = evaluate(pending)
        p = expit(found)
        miss = mass * np.abs(expit(_monotone_cubic(u, t, new)) - p)
        # Countless small steps cannot all be followed, so many knots leave only the large ones.
        tolerance = _TOLERANCE * max(u.size / _MANY_KNOTS, 1) ** 4
        rough = new[miss > tolerance * (mass * p * (1 - p) + TAIL) ** 0.75]
        u, order = np.unique(np.append(u, new), return_index=True)
        t = np.maximum.accumulate(np.append(t, found)[order])
        cells = np.isin(u[1:], rough) | np.isin(u[:-1], rough)
        if not (pending := (u[1:] + u[:-1])[cells] / 2).size:
            break
    fine = np.interp(np.arange(0, u.size - 1, 1 / _PARTS), np.arange(u.size), u)
    u, t = fine, _monotone_cubic(u, t, fine)
    known = mass * expit(-np.abs(t)) > TAIL
    if not known.any():
        return u[known], t[known]
    u, t = u[known], t[known]
    reach = np.abs(np.interp([t[0] + _LEVER, t[-1] - _LEVER], t, u) - u[[0, -1]])
    # The powers are rounded because whole ones decide which moments exist.
    lower, upper = np.maximum(np.round(_LEVER / (reach + 1e-15), 2), 0.01)
    u = np.concatenate([u[0] - _BEYOND[::-1] / lower, u, u[-1] + _BEYOND / upper])
    t = np.concatenate([t[0] - _BEYOND[::-1], t, t[-1] + _BEYOND])
    with np.errstate(over="ignore"):
        z = origin + scale * np.sinh(u)
    return z[np.abs(z) < 1e300], t[np.abs(z) < 1e300]


def _monotone_cubic(x: Floats, y: Floats, at: Floats) -> Floats:
    """Interpolate rising values by Hermite's cubics, with slopes limited as Hyman (1983) does."""
    widths, rises = np.diff(x), np.diff(y)
    limits = np.pad(3 * rises / widths, 1, "edge")
    slopes = np.gradient(y, x).clip(0, np.minimum(limits[1:], limits[:-1]))
    cell = (np.searchsorted(x, at) - 1).clip(0, x.size - 2)
    s = ((at - x[cell]) / widths[cell]).clip(0, 1)
    bend = (slopes[cell] * (1 - s) - slopes[cell + 1] * s) * widths[cell] * s * (1 - s)
    return np.asarray(y[cell] + rises[cell] * s * s * (3 - 2 * s) + bend)
