"""Medians and intervals of many quantities at once, from their draws."""

from typing import Any

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._numerics.special import summary_levels


def summarised(draws: Ints, prob: float) -> tuple[Ints, Ints, Ints]:
    """Return the median and the equal-tailed interval of each row of sorted `draws`.

    Both ends are included, so an interval of a few whole numbers may hold far more than `prob`.
    It then loses an end that it can spare.

    Examples
    --------
    >>> summarised(np.repeat([[1, 2, 3]], [6, 87, 7], axis=1), 0.9)
    (array([2]), array([2]), array([3]))
    """
    size = draws.shape[1]
    median, low, high = (draws[:, _rank(size, level)] for level in summary_levels(prob))
    without_low = ((low[:, None] < draws) & (draws <= high[:, None])).sum(axis=1)
    without_high = ((low[:, None] <= draws) & (draws < high[:, None])).sum(axis=1)
    # A surplus of one draw in a thousand is a matter of chance.
    spare = np.maximum(without_low, without_high) > size * (max(prob, 0.5) + 0.001)
    raised = without_low >= without_high
    return median, low + (spare & raised), high - (spare & ~raised)


def changes(before: Ints, after: Ints, prob: float) -> Floats:
    """Return the median and the interval of each row's growth, where it has anything to grow from.

    A row is NaN if that is so in less than half of its draws.
    """
    some = np.count_nonzero(before > 0, axis=1)
    ratios = np.sort(after / np.where(before > 0, before, np.nan))
    figures = [
        ratios[np.arange(some.size), _rank(some, level)] - 1 for level in summary_levels(prob)
    ]
    return np.where(2 * some >= before.shape[1], figures, np.nan)


def _rank(size: Any, level: float) -> Any:
    return np.int64(size * level - 1e-6)
