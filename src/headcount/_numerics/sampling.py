"""Binomial and hypergeometric log probabilities that keep their digits at any size.

Each is written as the deviance of the observed counts from the expected ones, plus small
remainders of Stirling's formula (Loader 2000), so that no large terms are ever subtracted. The
counts may be real numbers, which makes both smooth functions of the size of a population.
"""

import math

import numpy as np

from headcount._core.arrays import Floats
from headcount._numerics.special import mean_log1p_by_series, stirling_error

_SERIES_BELOW = 0.1
_TINY = 1e-300


def log_binomial(hits: int, misses: int, hit_rate: Floats, miss_rate: Floats) -> Floats:
    """Return the log probability of so many hits and misses. The two rates add up to 1."""
    counts = np.array([[hits], [misses]], dtype=float)
    excess = counts[0] * miss_rate - counts[1] * hit_rate
    expected = counts.sum() * np.array([hit_rate, miss_rate])
    deviance = _deviance(counts, expected, np.array([excess, -excess])).sum(axis=0)
    result: Floats = _remainder(counts.sum(axis=0)) - _remainder(counts).sum() - deviance
    return result


def log_hypergeometric(
    both: Floats | int, first_only: Floats | int, second_only: Floats | int, neither: Floats
) -> Floats:
    """Return the log probability that two random samples of these sizes overlap in `both`.

    Examples
    --------
    Two hands of two cards from a pack of four are the same in one case out of six.

    >>> 1 / np.exp(log_hypergeometric(2, 0, 0, np.array([2.0])))
    array([6.])
    """
    cells = np.array(np.broadcast_arrays(1.0 * both, 1.0 * first_only, 1.0 * second_only, neither))
    table = cells.reshape(2, 2, -1)
    rows, columns, total = table.sum(axis=1), table.sum(axis=0), cells.sum(axis=0)
    excess = cells[0] * (cells[3] / total) - cells[1] * (cells[2] / total)
    expected = (rows[:, None] / total * columns).reshape(cells.shape)
    deviance = _deviance(cells, expected, np.array([excess, -excess, -excess, excess]))
    remainders = _remainder(np.concatenate([rows, columns, cells, [total]]))
    result: Floats = remainders[:4].sum(axis=0) - remainders[4:].sum(axis=0) - deviance.sum(axis=0)
    return result


def _remainder(x: Floats) -> Floats:
    """Return log x! - (x log x - x), which is 0 at 0."""
    x = np.maximum(x, _TINY)
    remainder: Floats = stirling_error(x + 1) + 0.5 * np.log(2 * math.pi * (x + 1))
    remainder += x * np.log1p(1 / x) - 1
    return remainder


def _deviance(count: Floats, expected: Floats, excess: Floats) -> Floats:
    """Return count log(count / expected) - excess, given excess = count - expected."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        ratio = count / expected
        # Where the ratio leaves the range of floats, its logarithm is too large to need digits.
        log_ratio = np.where(ratio < math.inf, np.log(ratio), np.log(count) - np.log(expected))
        direct = np.where(count > 0, count * log_ratio, 0.0) - excess
        series = excess * mean_log1p_by_series(excess / expected)
    return np.where(np.abs(excess) < _SERIES_BELOW * (count + expected), series, direct)
