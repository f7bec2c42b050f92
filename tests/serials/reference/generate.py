"""Write posteriors.json: serial-number posteriors in 60-digit arithmetic, without headcount.

With k serials drawn without replacement, 1 / (N (N-1) ... (N-k+1)) is the sum over j of
S(k-1+j, k-1) N^(-k-j), where S is a Stirling number of the second kind. So beyond the first few
counts, which are added one by one, each tail sum is a series of Hurwitz zeta functions.
"""

import itertools
import json
import math
from functools import cache
from pathlib import Path

import mpmath as mp

mp.mp.dps = 60

SAMPLES = [(1, 60), (2, 7), (3, 90), (12, 12), (25, 40_000), (4, 10**12 + 39), (7, 10**18 - 11)]
"""How many serials were seen, and how many numbers they cover."""
PRIORS = [(1, None), (2.5, None), (0.3, None), (0, 50)]
"""The exponent, and the upper bound as a multiple of the numbers covered."""


@cache
def zeta(power, start):
    """Return Hurwitz's zeta function by the Euler-Maclaurin formula, for a start of 200 or more.

    At its pole, the power 1, the infinite constant is left out.
    """
    n = mp.mpf(start)
    total = (-mp.log(n) if power == 1 else n ** (1 - power) / (power - 1)) + n**-power / 2
    factor = power * n ** (-power - 1) / 2
    for j in range(2, 60, 2):
        total += mp.bernoulli(j) * factor
        factor *= (power + j - 1) * (power + j) / ((j + 1) * (j + 2) * n**2)
        if abs(factor) < mp.eps * n**-power:
            break
    return total


def power_sum(power, first, last):
    """Return the sum of N^-power over first..last, where a `last` of None is no bound."""
    if last is None:
        return zeta(power, first) if power > 1 else mp.inf
    return zeta(power, first) - zeta(power, last + 1)


def falling_sum(power, k, first, last):
    """Return the sum of N^-power / (N (N-1) ... (N-k+1)) over first..last."""
    start = max(first, min(200 * k, last + 1 if last else math.inf))
    total = mp.fsum(mp.mpf(n) ** -power / math.perm(n, k) for n in range(first, start))
    for j in range(40):  # Each term is under a hundredth of the one before.
        term = mp.stirling2(k - 1 + j, k - 1, exact=True) * power_sum(power + k + j, start, last)
        total += term
        if term <= mp.eps * total:
            break
    return total


def describe(seen, covered, alpha, upper, replace, unknown_first):
    """Return a case with its moments, and P(N > n) at three counts n and the ones before them."""

    def moment(order, first=covered):
        power, k = mp.mpf(alpha) - order + (seen - 1) * replace, 1 if replace else seen
        if not unknown_first:
            return falling_sum(power, k, first, upper)
        # An unknown first number multiplies the weight by N - covered + 1.
        higher = falling_sum(power - 1, k, first, upper)
        if higher == mp.inf:
            return higher
        return higher - (covered - 1) * falling_sum(power, k, first, upper)

    if (total := moment(0)) == mp.inf:
        return None
    mean, square = moment(1) / total, moment(2) / total
    counts = sorted({covered + 1 + covered * part // (4 * seen) for part in (1, 4, 20)})
    return {
        "case": [seen, covered, alpha, upper, replace, unknown_first],
        "mean": float(mean),
        "std": math.inf if square == mp.inf else float(mp.sqrt(square - mean**2)),
        "sf": [[n, *(float(moment(0, each) / total) for each in (n, n + 1))] for n in counts],
    }


if __name__ == "__main__":
    models = [(False, False), (True, False), (False, True)]
    cases = [
        describe(seen, covered, alpha, times and times * covered, replace, unknown_first)
        for (seen, covered), (alpha, times), (replace, unknown_first) in itertools.product(
            SAMPLES, PRIORS, models
        )
        if seen > unknown_first
    ]
    lines = ",\n".join(json.dumps(case) for case in cases if case)
    Path(__file__).with_name("posteriors.json").write_text(f"[\n{lines}\n]\n")
