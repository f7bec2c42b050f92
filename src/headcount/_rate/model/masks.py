"""Masked serials such as 19xxx, each of which is known only to lie in a range."""

import numpy as np

from headcount._core.arrays import Ints


def impute(least: Ints, greatest: Ints) -> tuple[Ints, Ints, Ints]:
    """Return a likely serial for each row, and how far below and above it the true one may lie.

    The rows are in order of date. An exact serial before or after a masked one narrows its range,
    and the rows that share a range are spread over it as sorted uniform draws would be.

    Examples
    --------
    >>> impute(np.array([19000, 19000, 19301]), np.array([19999, 19999, 19301]))[0]
    array([19100, 19200, 19301])
    """
    masked, exact = np.flatnonzero(least < greatest), np.flatnonzero(least == greatest)
    low, high = least[masked], greatest[masked]
    neighbours = np.concatenate([[-1], least[exact], [-1]])
    before, after = (neighbours[np.searchsorted(exact, masked) + side] for side in (0, 1))
    low = np.where((low <= before) & (before < high), before + 1, low)
    high = np.where((low < after) & (after <= high), after - 1, high)

    order = np.lexsort((high, low))
    masked, low, high = masked[order], low[order], high[order]
    new = np.append(True, (low[1:] != low[:-1]) | (high[1:] != high[:-1]))[: masked.size]
    shared = np.cumsum(new) - 1
    rank = np.arange(masked.size) - np.flatnonzero(new)[shared] + 1
    serials, (below, above) = least.copy(), np.zeros((2, least.size), np.int64)
    below[masked] = (high - low) * rank // (np.bincount(shared)[shared] + 1)
    above[masked] = high - low - below[masked]
    serials[masked] = low + below[masked]
    return serials, below, above
