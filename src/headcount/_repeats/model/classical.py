"""The classical figures, from a mapping of each count j to the f_j kinds seen j times."""

from collections.abc import Mapping

import numpy as np

from headcount._core.arrays import Floats

_RARE = 10


def chao(frequencies: Mapping[int, int], units: int = 0) -> float:
    """Return Chao1, the lower bound S + f_1**2 / (2 f_2), corrected for bias if f_2 is 0.

    For presence in T `units` it is Chao2, whose second term has the factor (T - 1) / T (Chao 1987).

    >>> chao({1: 60, 2: 20, 3: 6}), chao({1: 60, 2: 20, 3: 6}, units=4)
    (176.0, 153.5)
    """
    once, twice = frequencies.get(1, 0), frequencies.get(2, 0)
    missed = once**2 / (2 * twice) if twice else once * (once - 1) / 2
    return sum(frequencies.values()) + missed * (1 - 1 / units if units else 1)


def ace(frequencies: Mapping[int, int]) -> float | None:
    """Return the abundance-based coverage estimate (Chao and Lee 1992).

    It is None if the rare kinds, those seen up to 10 times, were all seen once.
    """
    rare = {times: kinds for times, kinds in frequencies.items() if times <= _RARE}
    seen, kinds, once = sum(frequencies.values()), sum(rare.values()), rare.get(1, 0)
    draws = sum(j * f for j, f in rare.items())
    if once == draws:
        return None if once else float(seen)
    coverage = 1 - once / draws
    pairs = sum(j * (j - 1) * f for j, f in rare.items()) / (draws * (draws - 1))
    squared_variation = max(kinds / coverage * pairs - 1, 0)
    return seen - kinds + (kinds + once * squared_variation) / coverage


def good_turing(frequencies: Mapping[int, int]) -> float:
    """Return f_1 / n, the estimated chance that the next item is new (Good 1953)."""
    return frequencies.get(1, 0) / sum(j * f for j, f in frequencies.items())


def rarefied(frequencies: Mapping[int, int], shares: Floats) -> Floats:
    """Return the mean number of kinds left if each item is kept with each chance in `shares`."""
    times, kinds = np.array(list(frequencies.items()), dtype=float).T
    means: Floats = (1 - (1 - shares[:, None]) ** times) @ kinds
    return means
