"""The beta distribution's density, quantiles and shortest interval, on broadcast arrays."""

import math
from typing import Any

import numpy as np

from headcount._core.arrays import Floats
from headcount._numerics.elementwise import settle
from headcount._numerics.search import first_true
from headcount._numerics.special import stirling_error

_LARGE = 1e4
_CHECKED_TO = 1e-12
_SETTLED = 1e-6
"""Newton's method squares the error, so a step this small leaves about 1e-12."""
_MOST_STEPS = 30


def share(a: Floats, b: Floats, x: Floats, *, above: bool = False) -> Floats:
    """Return P(X > x) if `above`, else P(X <= x), for 0 <= x <= 1."""
    from scipy.special import betainc, betaincc

    # For two whole parameters SciPy raises 1 - x to a power, and loses as many digits as b has.
    b = np.where(np.maximum(a, b) > _LARGE, np.nextafter(b, np.inf), b)
    return np.asarray((betaincc if above else betainc)(a, b, x), dtype=float)


def log_density(a: Floats, b: Floats, x: Floats) -> Floats:
    """Return the log density, for flat arrays with 0 <= x <= 1.

    It is taken relative to the mean, with Stirling's large terms cancelled on paper. The plain
    formula loses as many digits as a + b has.
    """
    from scipy.special import xlog1py, xlogy

    total = a + b
    mean = np.minimum(a / total, 1 - 2.0**-53)
    rest = 1 - mean

    def log_power(power: Floats, value: Floats, change: Floats, centre: Floats) -> Floats:
        far = value < centre / 2
        return np.where(far, xlogy(power, value / centre), xlog1py(power, change / centre))

    peak = (np.log(a) + np.log(b / total) - math.log(2 * math.pi)) / 2 - np.log(mean * rest)
    peak += stirling_error(total) - stirling_error(a) - stirling_error(b)
    logs: Floats = peak + log_power(a - 1, x, x - mean, mean)
    return logs + log_power(b - 1, 1 - x, mean - x, rest)


def quantile(a: Floats, b: Floats, tail: Floats, *, above: bool = False) -> Floats:
    """Return the x with the probability `tail` above it, or else below it, for flat arrays.

    SciPy's inverse is fast, but NaN in far tails and plainly wrong at some parameters, such as
    (1000, 1e9). So each of its answers is checked, and bisection replaces those that fail.
    """
    from scipy.special import betainccinv, betaincinv

    x = np.asarray((betainccinv if above else betaincinv)(a, b, tail), dtype=float)
    excess = (share(a, b, x, above=above) - tail) * (-1 if above else 1)
    if (doubted := np.flatnonzero(~(np.abs(excess) <= _CHECKED_TO * tail))).size:
        a, b, tail, guess = a[doubted], b[doubted], tail[doubted], x[doubted]
        with np.errstate(all="ignore"):
            guess -= np.nan_to_num(excess[doubted] / np.exp(log_density(a, b, guess)))
            guess = guess.clip(0, 1)

        def reached(x: Floats) -> Any:
            return share(a, b, x, above=True) <= tail if above else share(a, b, x) >= tail

        # Most fail only in the last digits, which that one Newton step has mended or nearly so.
        mended = np.abs(share(a, b, guess, above=above) - tail) <= _CHECKED_TO * tail
        low, high = np.minimum(guess * (1 + np.outer([-1, 1], ~mended) * 2.0**-48), 1.0)
        near = mended | reached(high) & ~reached(low)
        x[doubted] = first_true(reached, np.where(near, low, 0.0), np.where(near, high, 1.0))
    return x


def shortest_interval(a: Floats, b: Floats, prob: float) -> tuple[Floats, Floats]:
    """Return the interval of probability `prob` with equally dense ends, for flat a, b > 1.

    For any width w in log odds, the equally dense ends have a closed form (`_ends`). That leaves
    one equation in w and no quantiles to find. The normal score of the interval's probability is
    nearly proportional to w, so Newton's method on their logarithms takes two or three steps.
    """
    from scipy.special import erfinv

    mirrored = a > b  # Floats are densest near 0, so work on that side.
    a, b = np.minimum(a, b), np.maximum(a, b)
    score = math.sqrt(2) * erfinv(prob)
    guess = 2 * score * (a + b - 2) / np.sqrt((a - 1) * (b - 1) * (a + b))

    def step(width: Floats, a: Floats, b: Floats, count: Floats) -> tuple[Any, tuple[Any, ...]]:
        low, high, growth = _ends(a, b, width)
        mass = np.clip(share(a, b, high) - share(a, b, low), 1e-300, 1 - 2.0**-53)
        reached = math.sqrt(2) * erfinv(mass)
        normal = math.sqrt(2 / math.pi) * np.exp(-reached * reached / 2)
        slope = width * growth * np.exp(log_density(a, b, high)) / (normal * reached)
        move = np.log(score / reached) / np.clip(slope, 0.1, 2.0)
        done = (np.abs(move) < _SETTLED) | (count >= _MOST_STEPS)
        return done, (width * np.exp(np.clip(move, -2, 2)), a, b, count + 1)

    low, high, _ = _ends(a, b, settle(step, guess, a, b, np.zeros(a.shape)))
    return np.where(mirrored, 1 - high, low), np.where(mirrored, 1 - low, high)


def _ends(a: Floats, b: Floats, width: Floats) -> tuple[Floats, Floats, Floats]:
    """Return equally dense points `width` apart in log odds, and how fast their distance grows.

    The width is log(high / low) + log((1 - low) / (1 - high)), and equal densities divide it
    between these two terms as b - 1 to a - 1.
    """
    mode, rest = (a - 1) / (a + b - 2), (b - 1) / (a + b - 2)
    part, whole = -np.expm1(-mode * width), -np.expm1(-width)
    high = part / whole
    low = high * np.exp(-rest * width)
    rise = mode * (1 - part) / part - (1 - whole) / whole
    return low, high, (high - low) * rise + low * rest
