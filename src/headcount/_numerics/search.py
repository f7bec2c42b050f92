"""The least number at which a monotone condition holds."""

from collections.abc import Callable
from typing import overload

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Bools, Floats

Ranks = NDArray[np.uint64]
Condition = Callable[[Floats], Bools]

_MOST_PARTS, _POINTS_A_CALL = 64, 512
"""A call costs far more than an element, so a few ranges are each cut into many parts at a time."""
_SIGN = np.uint64(2**63)
_LAST_EXACT = 2.0**53
_SKIPPED = np.array(_LAST_EXACT).view(np.uint64) - np.uint64(_LAST_EXACT)
"""How many floats below `_LAST_EXACT` are not whole numbers."""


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
