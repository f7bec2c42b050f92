"""Invert a monotone function exactly, for a whole array of targets at once."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from headcount._core.arrays import Bools, Floats, Ints

_MAGNITUDE = np.int64(2**63 - 1)


def _mirrored(bits: Ints) -> Ints:
    """Reverse the bit patterns of negative floats, so that integers order as floats do."""
    return np.where(bits < 0, bits ^ _MAGNITUDE, bits)


def least_float(holds: Callable[[Floats], Bools], low: ArrayLike, high: ArrayLike) -> Floats:
    """Return the least float in low..high from which `holds` is true, or `high` if it never is.

    Each step halves the count of floats that are left, not their range, so 64 steps reach the last
    digit of any root, however large or small. The bounds may be infinite.
    """
    bounds = np.broadcast_arrays(np.array(low, dtype=float), np.array(high, dtype=float))
    first, last = (_mirrored(bound.view(np.int64)) for bound in bounds)
    while (first < last).any():
        middle = (first >> 1) + (last >> 1) + (first & last & 1)
        found = holds(_mirrored(middle).view(float))
        first, last = (
            np.where(found, first, np.minimum(middle + 1, last)),
            np.where(found, middle, last),
        )
    return np.asarray(_mirrored(last).view(float) + 0.0)  # Adding zero turns -0.0 into 0.0.
