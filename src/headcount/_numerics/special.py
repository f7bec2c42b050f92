"""Special functions, above all logarithms of factorial ratios that keep their digits at any size.

``gammaln(n + k) - gammaln(n)`` is off by 1e-3 at n = 1e12 and by 4 at 1e15. Here the large terms
of Stirling's formula are cancelled on paper instead, after Loader (2000). A binomial or
hypergeometric log probability is so the deviance of the counts from the expected ones, plus small
remainders. The counts may be real numbers, which makes both smooth in the size of a population.
"""

import math
from functools import cache
from statistics import NormalDist
from typing import Any

import numpy as np

from headcount._core.arrays import Floats
from headcount._numerics.elementwise import Real, functions_for, piecewise, polynomial

_STIRLING_SERIES = (1 / 156, -691 / 360360, 1 / 1188, -1 / 1680, 1 / 1260, -1 / 360, 1 / 12)
_STIRLING_FROM = 10.0
_ARCTANH_SERIES = tuple(1 / power for power in range(17, 1, -2))
_ARCTANH_BELOW = 0.2
_FEW_FACTORS = 24
"""Up to here, one logarithm for each factor is faster than Stirling's formula."""
_FEW_TERMS = 20_000
"""And up to so many logarithms in all, one call for them is faster than either."""

_SERIES_BELOW, _TINY = 0.1, 1e-300
_BELOW_ROUNDING = 60.0
_LOG_GAMMAS_UP_TO = 1e6
"""Up to here, a difference of log-gammas is right to 1e-9, and faster."""

_log_gamma = np.vectorize(math.lgamma, otypes=[float])
_erfc = np.vectorize(math.erfc, otypes=[float])


def summary_levels(prob: float) -> tuple[float, float, float]:
    """Return the levels of the median, and of the ends of an equal-tailed interval of `prob`."""
    return 0.5, (1 - prob) / 2, (1 + prob) / 2


def normal_reach(prob: float) -> float:
    """Return how many standard deviations to each side of a normal's mean hold `prob`."""
    return NormalDist().inv_cdf((1 + prob) / 2)


def normal_cdf(z: Floats) -> Floats:
    """Return the standard normal CDF. For small arrays that is quicker than importing SciPy."""
    return np.asarray(_erfc(-z / math.sqrt(2)) / 2)


@cache
def normal_scores(size: int) -> Floats:
    """Return the standard normal quantiles in the middle of `size` equally likely strata."""
    return np.array([NormalDist().inv_cdf((i + 0.5) / size) for i in range(size)])


def log_sum_exp(logs: Floats, axis: int = 0) -> Floats:
    """Return log(sum(exp(logs))) for logs below infinity. On large arrays it beats NumPy's own."""
    peak = logs.max(axis=axis, keepdims=True)
    # A term this small adds nothing, and exponentials that underflow are slow.
    terms = np.exp(np.maximum(logs - np.maximum(peak, -1e308), -_BELOW_ROUNDING))
    result: Floats = peak.squeeze(axis) + np.log(terms.sum(axis=axis))
    return result


def _stirling_error_directly(z: Real) -> Real:
    error: Real = _log_gamma(z) - (z - 0.5) * np.log(z) + z - 0.5 * math.log(2 * math.pi)
    return error


def _stirling_error_by_series(z: Real) -> Real:
    inverse = 1 / z
    return inverse * polynomial(_STIRLING_SERIES, inverse * inverse)


def stirling_error(z: Real) -> Real:
    """Return log Gamma(z) less Stirling's formula for it."""
    error: Real = piecewise(z, _STIRLING_FROM, _stirling_error_directly, _stirling_error_by_series)
    return error


def _mean_log1p_by_series(u: Real) -> Real:
    """Return the mean of log1p from 0 to u, (1 + 1/u) log1p(u) - 1, for u near 0."""
    v = u / (2 + u)  # log1p(u) = 2 artanh(v), whose first term cancels exactly.
    return v + (1 + v) * v * v * polynomial(_ARCTANH_SERIES, v * v)


def _mean_log1p_directly(u: Real) -> Real:
    xp = functions_for(u)
    result: Real = (1 + 1 / xp.maximum(u, _ARCTANH_BELOW)) * xp.log1p(u) - 1
    return result


def log_rising_excess(z: Real, length: Real | float) -> Real:
    """Return log(z (z+1) ... (z+length-1) / z**length), for z > 0 and any real length >= 0."""
    u = length / z
    mean_log1p = piecewise(u, _ARCTANH_BELOW, _mean_log1p_by_series, _mean_log1p_directly)
    errors = stirling_error(z + length) - stirling_error(z)
    result: Real = length * mean_log1p - 0.5 * functions_for(u).log1p(u) + errors
    return result


def log_rising(z: Real, length: Real | float) -> Real:
    """Return log Gamma(z + length) - log Gamma(z), for z > 0 and length >= 0."""
    result: Real = length * functions_for(z).log(z) + log_rising_excess(z, length)
    return result


def log_multichoose(z: Floats, count: Floats) -> Floats:
    """Return log Gamma(z + count) / (Gamma(z) count!) on broadcast arrays, for z > 0."""
    from scipy.special import gammaln

    logs: Floats = gammaln(z + count) - gammaln(z) - gammaln(count + 1)
    small, large = np.minimum(z, count + 1), np.maximum(z, count + 1)
    far = large > _LOG_GAMMAS_UP_TO
    small, large = small[far], large[far]
    logs[far] = log_rising(large, small) - gammaln(small) - np.log(large + small - 1)
    return logs


def log_rising_growth(z: Real | float, length: int, shift: Real) -> Any:
    """Return ``log_rising(z + shift, length) - log_rising(z, length)``, for shift >= 0.

    The error is relative to this difference, not to the far larger terms.
    """
    if isinstance(shift, np.ndarray) and 2 < length <= 100 and length * shift.size <= _FEW_TERMS:
        ratios = shift[..., None] / np.add.outer(z, np.arange(length))
        return np.log1p(ratios, out=ratios) @ np.ones(length)
    xp = functions_for(shift)
    total = 0.0 * shift
    if length <= _FEW_FACTORS:
        for factor in range(length):
            total += xp.log1p(shift / (z + factor))
        return total
    # The difference is symmetric in length and shift, and rounding grows with the length.
    short, long = xp.minimum(shift, length), xp.maximum(shift, length)
    total += log_rising_excess(z + long, short) - log_rising_excess(z + 0.0 * shift, short)
    total += short * xp.log1p(long / z)
    return total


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
        series = excess * _mean_log1p_by_series(excess / expected)
    return np.where(np.abs(excess) < _SERIES_BELOW * (count + expected), series, direct)
