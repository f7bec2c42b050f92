"""Longest rising subsequences."""

from bisect import bisect_left

import numpy as np

from headcount._core.arrays import Ints


def chain_levels(values: Ints) -> Ints:
    """Return each value's place, from 0, in the longest rising subsequences, or -1 if in none.

    Values that share a place are alternatives to one another.

    Examples
    --------
    >>> chain_levels(np.array([10, 99, 30, 20, 40]))
    array([ 0, -1,  1,  1,  2])
    """
    before, after = _longest_before(values), _longest_before(-values[::-1])[::-1]
    return np.where(before + after == before.max(), before, -1)


def _longest_before(values: Ints) -> Ints:
    """Return the length of the longest rising run-up to each value, by patience sorting."""
    piles: list[int] = []
    lengths = []
    for value in values.tolist():
        pile = bisect_left(piles, value)
        piles[pile : pile + 1] = [value]
        lengths.append(pile)
    return np.array(lengths)
