"""Longest rising subsequences."""

from bisect import bisect_right

import numpy as np

from headcount._core.arrays import Floats, Ints


def longest_chain(position: Ints, time: Floats) -> Ints:
    """Return the most rows that are in order, preferring those nearest the curve of the rest.

    Examples
    --------
    >>> longest_chain(np.array([10, 99, 35, 28, 40]), np.array([1.0, 2, 2.5, 3, 4]))
    array([0, 3, 4])
    """
    if (np.diff(position) >= 0).all():
        return np.arange(position.size)
    level, after = _patience_sort(position), _patience_sort(-position[::-1])[::-1]
    rows = np.flatnonzero(level + after == level.max() + 1)
    # Rows that share a level are alternatives to one another.
    alone = np.bincount(level[rows])[level[rows]] == 1
    guide = rows[alone] if np.count_nonzero(alone) > 1 else rows
    # Taking the trend out first lets the guide reach beyond its own ends.
    excess = position - time * np.ptp(position[guide]) / (np.ptp(time[guide]) or np.inf)
    miss = np.abs(excess[rows] - np.interp(time[rows], time[guide], excess[guide]))
    rows = rows[np.lexsort((miss, level[rows]))]
    chain: list[int] = []
    last = -1, -np.inf
    for row, place, value in zip(
        *(each.tolist() for each in (rows, level[rows], position[rows])), strict=True
    ):
        if place > len(chain) and row > last[0] and value >= last[1]:
            chain.append(row)
            last = row, value
    return np.array(chain)


def _patience_sort(values: Ints) -> Ints:
    """Return the length of the longest chain that ends at each value."""
    piles: list[int] = []
    lengths = []
    for value in values.tolist():
        pile = bisect_right(piles, value)
        piles[pile : pile + 1] = [value]
        lengths.append(pile + 1)
    return np.array(lengths)
