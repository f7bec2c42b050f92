"""Write a formula once and run it on a float or on an array.

A NumPy call on one number costs twenty times its `math` twin, which would be most of the time of
a single estimate. Formulas therefore take their functions from `functions_for`.
"""

import math
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np

from headcount._core.arrays import Floats

Real = TypeVar("Real", float, Floats)

BLOCK = 8192
"""Elements worked on at a time, so that a formula's temporaries stay in the processor's cache."""

_FOR_FLOATS = SimpleNamespace(
    log=math.log,
    log1p=math.log1p,
    exp=math.exp,
    expm1=math.expm1,
    floor=lambda x: x // 1.0,
    # The built-in min and max take twice as long, as they allow for any number of arguments.
    minimum=lambda a, b: b if b < a else a,
    maximum=lambda a, b: b if b > a else a,
    where=lambda condition, yes, no: yes if condition else no,
)


def functions_for(x: float | Floats) -> Any:
    """Return the elementary functions, under NumPy's names, that are fastest for `x`."""
    return np if isinstance(x, np.ndarray) else _FOR_FLOATS


def polynomial(coefficients: tuple[float, ...], x: Real) -> Real:
    """Evaluate a polynomial whose coefficients are given from the highest power down."""
    total = 0.0 * x
    for coefficient in coefficients:
        total *= x
        total += coefficient
    return total


def piecewise(
    x: float | Floats,
    threshold: float,
    below: Callable[[Any], Any],
    otherwise: Callable[[Any], Any],
) -> Any:
    """Return ``below(x)`` where ``x < threshold`` and ``otherwise(x)`` elsewhere.

    `otherwise` must be harmless below the threshold; `below` sees only its own elements.
    """
    if isinstance(x, np.ndarray):
        result = otherwise(x)
        if (low := x < threshold).any():
            result[low] = below(x[low])
    else:
        result = below(x) if x < threshold else otherwise(x)
    return result


def settle(step: Callable[..., tuple[Any, tuple[Any, ...]]], *state: Any) -> Any:
    """Repeat ``done, state = step(*state)`` and return the first member of the final state.

    The state is floats, or one-dimensional arrays whose elements drop out as they finish.
    """
    done, state = step(*state)
    if not isinstance(done, np.ndarray):
        while not done:
            done, state = step(*state)
        return state[0]
    result, unfinished = state[0], np.arange(done.size)
    while (keep := np.flatnonzero(~done)).size:
        unfinished = unfinished[keep]
        done, state = step(*(member[keep] for member in state))
        result[unfinished] = state[0]
    return result


def blockwise(function: Callable[..., Any], *arguments: Any) -> Any:
    """Apply `function` to floats as they are, and to broadcast arrays in flat blocks."""
    if np.ndarray not in map(type, arguments):
        return function(*arguments)
    arrays = np.broadcast_arrays(*arguments)
    flat = [np.asarray(array, dtype=float).ravel() for array in arrays]
    result = np.empty(flat[0].size)
    for start in range(0, result.size, BLOCK):
        block = slice(start, start + BLOCK)
        result[block] = function(*(array[block] for array in flat))
    return result.reshape(arrays[0].shape)


def distinct(*arrays: Floats) -> Floats:
    """Return the sorted union. Without counts NumPy would import its masked arrays, a slow step."""
    return np.unique(np.concatenate(arrays), return_counts=True)[0]
