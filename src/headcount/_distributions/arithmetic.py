"""Sums, differences, products and ratios of distributions, each by the most exact route.

Where there is no better one, P(X Y <= z) is the integral of P(X <= z / y) over the distribution of
Y, and so for the others. Both distribution functions are taken as polylines, and the integral is
split at the corners of both, so it does not matter which is the narrower.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple, TypeGuard

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, apply
from headcount._core.errors import InputError
from headcount._core.wording import percent
from headcount._distributions import tabulated
from headcount._distributions.base import Distribution
from headcount._distributions.counts import CountDistribution, Shifted
from headcount._distributions.discrete import Discrete, DiscreteDistribution, Joint
from headcount._distributions.priors import as_prior
from headcount._distributions.sums import MOST_PAIRS, add_counts, combine_lists
from headcount._distributions.tabulated import FARTHEST, TabulatedDensity
from headcount._numerics.convolution import expit

_LOG_ODDS = 3 * np.sinh(np.linspace(-3, 3, 576))
"""Where the corners of an operand's polyline are: out to tails of 1e-13."""
_MOST_JUMPS, _LEAST_JUMP, _NEARLY_ALL = 256, 1e-6, 0.8
"""An operand's most probable values are kept apart, if so many of them hold nearly all of it."""
_WIDEST_WHOLE = 1e9
"""Whole numbers that spread more widely are given a density."""
_DRAWS = 2**16
_SCALING = np.multiply, np.divide
_INVERSE: dict[np.ufunc, np.ufunc] = {
    np.add: np.subtract,
    np.subtract: np.add,
    np.multiply: np.divide,
    np.divide: np.multiply,
}

Operand = Distribution[Any, Any]


def calculate(operation: np.ufunc, left: object, right: object) -> Any:
    """Return the distribution of ``operation(left, right)``, where one may be a number."""
    first, second = _as_operand(left), _as_operand(right)
    if first is None or second is None:
        return NotImplemented
    if operation is np.divide and (chance := second.mass_between(0, 0)):
        raise InputError(
            f"The divisor is 0 with a probability of {percent(chance)}, so there is no ratio. "
            "Compare the two by their difference instead."
        )
    operands = [first, second]
    if operation is np.add:  # A long sum stays one step deep.
        operands = [term for each in operands for term in _terms(each)]
    inputs = [{_key(each): each for each in _inputs(side)} for side in (first, second)]
    shared = [inputs[0][key] for key in inputs[0].keys() & inputs[1].keys()]
    repeated = len(set(map(id, operands))) < len(operands)
    if repeated and not any(isinstance(each, Joint) for each in shared):
        return _independent(operation, first, second)  # Two that are alike, as in a + a.
    result = (_jointly if shared else _independent)(operation, first, second)
    if result is not first and result is not second:
        vars(result)["formula"] = _add if operation is np.add else operation, operands
    return result


def _add(*terms: NDArray[Any]) -> Any:
    return sum(terms)


def _as_operand(given: Any) -> Operand | None:
    if isinstance(given, Distribution):
        given.require_single()
        return given
    if isinstance(given, int | float | np.integer | np.floating):
        return Discrete([given])
    if not hasattr(given, "entropy"):
        return None
    if hasattr(given, "dist") and not hasattr(given, "pdf"):  # One of SciPy's.
        return as_prior(given)
    quantile = given.ppf if hasattr(given, "ppf") else given.icdf
    return TabulatedDensity(quantile(expit(_LOG_ODDS)), _LOG_ODDS, *map(float, given.support()))


def _terms(operand: Operand) -> list[Operand]:
    return operand.formula[1] if operand.formula and operand.formula[0] is _add else [operand]


def _inputs(operand: Operand) -> Iterator[Operand]:
    """Yield the distributions that a formula starts from."""
    if not operand.formula:
        yield operand
    for each in operand.formula[1] if operand.formula else ():
        yield from _inputs(each)


def _key(operand: Operand) -> object:
    """Return what inputs have in common if they vary together."""
    return operand.source if isinstance(operand, Joint) else id(operand)


def _jointly(operation: np.ufunc, first: Operand, second: Operand) -> Operand:
    """Work the whole formula out draw by draw, with the same draws wherever an input recurs."""
    kinds: dict[object, list[Any]] = {}
    for each in (*_inputs(first), *_inputs(second)):
        if len(set(each.support())) > 1 or isinstance(each, Joint):
            kinds.setdefault(_key(each), []).append(each)
    # The multiples of irrational steps fill the unit cube far more evenly than random points.
    steps, draws = np.random.default_rng(0).random(len(kinds)), {}
    for step, alike in zip(steps, kinds.values(), strict=True):
        levels = np.arange(0.5, _DRAWS) * step % 1
        if not isinstance(alike[0], Joint):
            draws[id(alike[0])] = alike[0].ppf(levels)
            continue
        joint = alike[0].source(np.concatenate([each.points for each in alike]))
        if len(kinds) > 1:
            joint = joint[:, (levels * joint.shape[1]).astype(int)]
        ends = pairwise(np.cumsum([0, *(len(each.points) for each in alike)]))
        for each, (start, stop) in zip(alike, ends, strict=True):
            draws[id(each)] = each.function(joint[start:stop])

    def evaluate(operand: Operand) -> Floats:
        if not operand.formula:
            return np.array(draws.get(id(operand), operand.support()[:1]), dtype=float)
        function, operands = operand.formula
        values = list(map(evaluate, operands))
        return function(*values) if values[1:] else apply(function, values[0])

    values = operation(evaluate(first), evaluate(second))
    whole = _are_whole(values) and np.abs(values).max() < 2**53
    return Discrete(values.astype(int) if whole else values)


def _independent(operation: np.ufunc, first: Operand, second: Operand) -> Operand:
    if operation is np.add and _is_count(first) and _is_count(second):
        return add_counts([first, second])
    (a, b), (c, d) = first.support(), second.support()
    if (a == b == 0 and operation in _SCALING) or (c == d == 0 and operation is np.multiply):
        return Discrete([0])
    if c == d and isinstance(first, CountDistribution) and operation is np.subtract and c % 1 == 0:
        return Shifted(first, int(c))
    if c == d and not isinstance(first, Discrete):
        return first.transform(lambda x: operation(x, float(c)))
    if a == b and not isinstance(second, Discrete) and not (operation is np.divide and c < 0 < d):
        return second.transform(lambda y: operation(float(a), y))
    if _size(first) * _size(second) <= MOST_PAIRS:
        return combine_lists(operation, _as_list(first), _as_list(second))
    return _integrate(operation, first, second)


def _is_count(operand: Operand) -> TypeGuard[DiscreteDistribution[Any]]:
    if isinstance(operand, Discrete):
        return _are_whole(operand.values)
    return isinstance(operand, CountDistribution)


def _are_whole(values: NDArray[Any]) -> bool:
    return not (values % 1).any()


def _size(operand: Operand) -> float:
    if isinstance(operand, Discrete):
        return operand.values.size
    low, high = operand.support()
    return float(high - low + 1) if isinstance(operand, CountDistribution) else math.inf


def _as_list(operand: Any) -> Discrete[Any]:
    if isinstance(operand, Discrete):
        return operand
    values = np.arange(operand.lower, operand.upper + 1)
    return Discrete(values, operand.pmf(values))


class _Outline(NamedTuple):
    """A distribution function through corners, with the values and masses of its jumps."""

    x: Floats
    cdf: Floats
    values: Floats
    masses: Floats
    whole: bool


def _outline(operand: Operand) -> _Outline:
    cdf = expit(_LOG_ODDS)
    x = np.asarray(operand.ppf(cdf), dtype=float).clip(-FARTHEST, FARTHEST)
    values, masses, whole = x[:0], x[:0], False
    if isinstance(operand, DiscreteDistribution):
        if operand.pmf(x).max() > _NEARLY_ALL / _MOST_JUMPS:
            x = np.append(x, np.asarray(operand.ppf(np.linspace(0, 1, 4098)[1:-1]), dtype=float))
        x = np.unique(x)
        pmf, cdf, whole = operand.pmf(x), operand.cdf(x), _are_whole(x)
        jumps = np.sort(np.argsort(-pmf)[:_MOST_JUMPS])
        jumps = jumps[(pmf[jumps] > _LEAST_JUMP) & (pmf[jumps].sum() > _NEARLY_ALL)]
        values, masses, cdf = x[jumps], pmf[jumps], cdf - pmf / 2
        cdf[jumps] += masses / 2
        x = np.insert(x, jumps, np.nextafter(values, -np.inf))
        cdf = np.insert(cdf, jumps, cdf[jumps] - masses)
    ends = np.nextafter(x[[0, -1]], [-np.inf, np.inf])
    return _Outline(np.r_[ends[0], x, ends[1]], np.r_[0.0, cdf, 1.0], values, masses, whole)


def _combined_cdf(operation: np.ufunc, a: _Outline, b: _Outline, z: Floats) -> Floats:
    """Return P(operation(X, Y) <= z), for a flat array z without zeros."""
    z, inverse = z[:, None], _INVERSE[operation]
    with np.errstate(all="ignore"):
        crossings = inverse(z, a.x) if operation in (np.add, np.multiply) else operation(a.x, z)
        corners = np.hstack([np.tile(np.append(b.x, 0.0), (z.size, 1)), crossings])
        y = np.sort(corners.clip(b.x[0], b.x[-1]), kind="stable")  # It merges the sorted runs.
        middles = (y[:, 1:] + y[:, :-1]) / 2
        given_y = np.interp(inverse(z, middles), a.x, a.cdf)
    if operation in _SCALING:  # A negative factor turns the inequality round.
        given_y = np.where(np.signbit(middles), 1 - given_y, given_y)
    return np.asarray(np.vecdot(np.diff(np.interp(y, b.x, b.cdf)), given_y))


def _jumps(operation: np.ufunc, a: _Outline, b: _Outline) -> tuple[Floats, Floats]:
    """Return the results, in order, that have a probability of their own, and those."""
    values = operation.outer(a.values, b.values).ravel()
    masses = np.outer(a.masses, b.masses).ravel()
    p, q = (each.masses[each.values == 0].sum() for each in (a, b))
    if operation in _SCALING and p + q:  # Zero times anything is zero, even if that has a density.
        values, masses = np.append(values, 0.0), np.append(masses * (values != 0), p + q - p * q)
    distinct, position = np.unique(values[masses > _LEAST_JUMP], return_inverse=True)
    return distinct, np.bincount(position, masses[masses > _LEAST_JUMP]).astype(float)


def _integrate(operation: np.ufunc, first: Operand, second: Operand) -> Operand:
    """List the pairs of the most probable values, and tabulate the rest, which is smooth."""
    a, b = _outline(first), _outline(second)
    (c, d), levels = map(float, second.support()), np.arange(0.5, 8) / 8
    with np.errstate(all="ignore"):
        ends = operation.outer(np.array(first.support(), dtype=float), [c, d or -0.0])
        body = operation.outer(*(np.interp(levels, each.cdf, each.x) for each in (a, b)))
    if operation is np.divide and c < 0 < d:
        ends = np.array([-np.inf, np.inf])
    low, high = float(np.nanmin(ends)) + 0.0, float(np.nanmax(ends)) + 0.0
    quartiles = np.quantile(body[np.isfinite(body)], [0.25, 0.5, 0.75])
    middle, spread = quartiles[1], np.ptp(quartiles)
    whole = a.whole and b.whole and operation is not np.divide and spread < _WIDEST_WHOLE

    jumps, masses = _jumps(operation, a, b)
    before, after = np.r_[0, masses.cumsum()], np.r_[masses[::-1].cumsum()[::-1], 0]

    def tails(z: Floats) -> Floats:
        cdf, passed = _combined_cdf(operation, a, b, z), np.searchsorted(jumps, z, "right")
        return np.array([cdf - before[passed], 1 - cdf - after[passed]])

    if low >= 0:  # On so small a scale the axis is logarithmic.
        origin, scale = low - whole, max(low * 1e-12, 1 / FARTHEST)
    else:
        origin, scale = middle, spread or 1.0
    z, t = tabulated.tabulate(tails, origin, scale, middle, whole=whole)
    if not z.size:
        return Discrete(jumps, masses)
    if jumps.size:
        knots = np.unique(np.concatenate([z, jumps, np.nextafter(jumps, -np.inf)]))
        t, passed = np.interp(knots, z, t), np.searchsorted(jumps, knots, "right")
        below, above = (1 - after[0]) * expit(np.array([t, -t]))
        z, t = knots, np.log(below + before[passed]) - np.log(above + after[passed])
    kind = tabulated.TabulatedJumps if jumps.size else TabulatedDensity
    return (tabulated.TabulatedIntegers if whole else kind)(z, t, low, high)
